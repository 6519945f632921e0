// Where the eye is for one frame, and the way between the world and the screen.
import { DEGREE, add, axesOf, dot, subtract, unit } from '../vector.js';

/** @import { Axes, Vector } from '../vector.js' */

/** The field of view across the shorter side of the picture. */
const FIELD = 45 * DEGREE;
/** A very wide window sees less from top to bottom, so that the budgets hold in any. */
const WIDEST_FIELD = 90 * DEGREE;

export class Camera {
  /** @type {Vector} */
  eye = [0, 0, 0];
  /** @type {Axes} */
  axes = axesOf(0, 0);
  /** The distance to the nearest plane that is drawn. */
  near = 1;
  /** Of the picture, in CSS pixels. */
  width = 1;
  height = 1;

  /** The pixels that a metre covers, a metre away. */
  get focal() {
    const { width, height } = this;
    return Math.max(Math.min(width, height) / Math.tan(FIELD / 2), Math.max(width, height) / Math.tan(WIDEST_FIELD / 2)) / 2;
  }

  /** @param {Vector} point @returns {[number, number] | null} null if it is behind the eye */
  project(point) {
    const offset = subtract(point, this.eye);
    const depth = dot(offset, this.axes.forward);
    if (depth <= 0.01) return null;
    const pixels = this.focal / depth;
    return [this.width / 2 + dot(offset, this.axes.right) * pixels, this.height / 2 - dot(offset, this.axes.up) * pixels];
  }

  /** The direction from the eye through a pixel. @param {number} x @param {number} y */
  ray(x, y) {
    const { forward, right, up } = this.axes;
    return unit(add(add(forward, right, (x - this.width / 2) / this.focal), up, (this.height / 2 - y) / this.focal));
  }

  /** The inward unit normals of the four planes through the eye that bound the view. */
  sides() {
    const { forward, right, up } = this.axes;
    const [across, down] = [(2 * this.focal) / this.width, (2 * this.focal) / this.height];
    return [-1, 1].flatMap((sign) => [unit(add(forward, right, sign * across)), unit(add(forward, up, sign * down))]);
  }

  /** From offsets from the eye to clip space, with no far plane. The GPU never sees a world
   * coordinate, whose millimetres a float would lose. */
  matrix() {
    const { forward, right, up } = this.axes;
    const [across, down] = [(2 * this.focal) / this.width, (2 * this.focal) / this.height];
    const shortOfFar = 1 - 2 ** -20;
    const columns = [0, 1, 2].flatMap((i) => [right[i] * across, up[i] * down, forward[i] * shortOfFar, forward[i]]);
    return new Float32Array([...columns, 0, 0, -2 * this.near, 0]);
  }
}
