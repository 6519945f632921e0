// The viewpoint, in the terms that a person steers it by, and the camera that follows from it.
import { DEGREE, add, axesOf, clamp, scale, turned } from '../vector.js';

/** @import { Vector } from '../vector.js' */
/** @import { Camera } from './camera.js' */

/** @typedef {'orbit' | 'top' | 'fly' | 'follow' | 'seat'} Mode */
/** @type {Mode[]} */
export const MODES = ['orbit', 'top', 'fly', 'follow', 'seat'];

const NEAREST_M = 2;
const HEADROOM_M = 0.5;

export class Rig {
  /** @type {Mode} */
  mode = 'orbit';
  /** What is looked at; in free flight, the eye. @type {Vector} */
  at = [0, 0, 0];
  distance = 100;
  /** In radians; from a seat, against the vehicle's. */
  heading = 0;
  pitch = -35 * DEGREE;
  /** The id of the entity that is followed or ridden. */
  entity = '';
  seat = 0;
  /** Of `at` above the base, which it follows. A crater there thus does not jolt the view. */
  lift = 0;
  /** West, south, east and north. */
  extent = [0, 0, 1, 1];
  #world;
  #camera;

  /** @param {Camera} camera @param {import('../world.js').World} world */
  constructor(camera, world) {
    this.#camera = camera;
    this.#world = world;
  }

  get attached() {
    return this.mode === 'follow' || this.mode === 'seat';
  }

  /** Whether it turns about a point of the ground. */
  get circling() {
    return this.mode === 'orbit' || this.mode === 'top';
  }

  get firstPerson() {
    return this.mode === 'fly' || this.mode === 'seat';
  }

  /** A length that suits a step of the view. */
  get reach() {
    const [x, y, z] = this.#camera.eye;
    return this.firstPerson ? Math.max(z - this.#world.heightAt(x, y), 10) : this.distance;
  }

  /** The point that the view is about. @returns {Vector} */
  get focus() {
    if (!this.firstPerson) return this.at;
    const [x, y] = add(this.#camera.eye, this.#camera.axes.forward, this.reach);
    return [x, y, this.#world.baseAt(x, y)];
  }

  /** @param {string} entity @param {number} heading its own, in degrees @param {number} size in metres */
  follow(entity, heading, size) {
    Object.assign(this, { mode: 'follow', entity, seat: 0, distance: 5 * size, heading: (heading + 25) * DEGREE, pitch: -22 * DEGREE });
  }

  /** Shows the whole of a rectangle, so that a zoom ends at its centre. @param {number[]} area west, south, east and north */
  frame([west, south, east, north]) {
    const { focal, width, height } = this.#camera;
    const distance = 1.4 * focal * Math.max((east - west) / width, (0.8 * (north - south)) / height);
    const at = [(west + east) / 2, (south + north) / 2, 0];
    Object.assign(this, { mode: 'orbit', at, distance, heading: 0, pitch: -42 * DEGREE, lift: 0 });
  }

  /** Changes the way of steering, and keeps as much of the picture as it can. @param {Mode} mode */
  setMode(mode) {
    const { eye, axes } = this.#camera;
    if (this.mode === 'seat' && mode !== 'seat') this.heading = Math.atan2(axes.forward[0], axes.forward[1]);
    if (this.mode === 'fly' && mode !== 'fly') {
      this.distance = this.reach / Math.max(-axes.forward[2], 0.2);
      this.at = add(eye, axes.forward, this.distance);
    }
    if (mode === 'fly') this.at = [...eye];
    else if (mode === 'top') this.heading = 0;
    else if (mode === 'seat') [this.heading, this.pitch] = [0, -5 * DEGREE];
    else if (this.mode === 'top') this.pitch = -42 * DEGREE;
    else if (this.firstPerson) this.pitch = Math.min(this.pitch, -15 * DEGREE);
    this.mode = mode;
    this.holdHeight();
  }

  /** @param {number} heading @param {number} pitch radians to add */
  turn(heading, pitch) {
    this.heading += heading;
    this.pitch += pitch;
  }

  /** Moves the view, which lets go of any entity. @param {Vector} offset */
  shift(offset) {
    if (this.attached) this.setMode(this.mode === 'seat' ? 'fly' : 'orbit');
    this.at = add(this.at, offset);
  }

  /** @param {number} factor under 1 to go nearer @param {Vector} [towards] stays where it is seen */
  zoom(factor, towards = this.at) {
    if (this.mode === 'seat') return;
    if (this.mode === 'fly') return this.shift(scale(this.#camera.axes.forward, this.reach * (1 - factor) * 2));
    const kept = Math.max(factor, NEAREST_M / this.distance);
    this.distance *= kept;
    if (!this.attached) this.at = add(scale(this.at, kept), towards, 1 - kept);
    this.holdHeight();
  }

  /** Turns about this point from now on. It is on the line of sight, so the picture stays.
   * @param {Vector} point */
  pivotOn(point) {
    const { eye } = this.#camera;
    this.at = point;
    this.distance = Math.hypot(point[0] - eye[0], point[1] - eye[1], point[2] - eye[2]);
    this.holdHeight();
  }

  /** Keeps `at` as high as it is now, whatever the ground beneath. */
  holdHeight() {
    this.lift = this.at[2] - this.#world.baseAt(this.at[0], this.at[1]);
  }

  /** Puts the camera where the rig says, within the limits and above the ground. */
  place() {
    const camera = this.#camera;
    const mount = this.attached ? this.#world.entities.mountOf(this.entity, this.seat) : null;
    if (mount) this.at = mount.at;
    this.#limit();
    if (mount && this.mode === 'seat') {
      camera.eye = this.#aboveGround(mount.eye);
      camera.axes = turned(mount.axes, this.heading, this.pitch);
      return;
    }
    if (this.circling) this.at[2] = this.#world.baseAt(this.at[0], this.at[1]) + this.lift;
    camera.axes = axesOf(this.heading, this.pitch);
    camera.eye = this.#aboveGround(add(this.at, camera.axes.forward, this.mode === 'fly' ? 0 : -this.distance));
    if (this.mode === 'fly') this.at[2] = camera.eye[2];
  }

  /** @param {Vector} eye @returns {Vector} */
  #aboveGround([x, y, z]) {
    return [x, y, Math.max(z, this.#world.surfaceAt(x, y) + HEADROOM_M)];
  }

  #limit() {
    const [west, south, east, north] = this.extent;
    const farthest = 5 * Math.max(east - west, north - south, 100);
    this.distance = clamp(this.distance, NEAREST_M, farthest);
    this.heading = ((this.heading % (2 * Math.PI)) + 2 * Math.PI) % (2 * Math.PI);
    this.pitch = this.mode === 'top' ? -90 * DEGREE : clamp(this.pitch, -90 * DEGREE, (this.firstPerson ? 80 : -1) * DEGREE);
    if (this.attached) return;
    const margin = this.mode === 'fly' ? farthest : 0;
    this.at = [clamp(this.at[0], west - margin, east + margin), clamp(this.at[1], south - margin, north + margin), this.at[2]];
  }
}
