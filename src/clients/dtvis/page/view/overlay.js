// Lines, markers and labels over the picture. They are placed in the world, and never hidden by it.
import { add, dot, length, subtract } from '../vector.js';

/** @import { Vector } from '../vector.js' */
/** @import { Camera } from './camera.js' */

/**
 * A point without a z lies on the ground, and a line between two such points follows it.
 * @typedef {[number, number] | Vector} Place
 * @typedef {{kind: 'line', points: Place[], colour?: string, dashed?: boolean}} Line
 * @typedef {{kind: 'circle', at: Place, radius: number, colour?: string, dashed?: boolean}} Circle
 * @typedef {{kind: 'marker', at: Place, label?: string, colour?: string}} Marker
 * @typedef {Line | Circle | Marker} Shape
 * @typedef {{at: Vector, text: string, beside?: boolean}} Label above its point, or to the right
 */

/** These stay apart under every common kind of colour blindness. */
export const COLOURS = { accent: '#f0b44c', good: '#6cc3f0', bad: '#f0622d', plain: '#ffffff' };

const OUTLINE = 'rgb(16 20 25 / 80%)';
const STEPS = 48;
const LABEL_HEIGHT = 16;

export class Overlay {
  /** @type {Map<string, Shape[]>} */
  #groups = new Map();
  #pen;
  #heightAt;
  #changed;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {(x: number, y: number) => number} heightAt
   * @param {() => void} changed
   */
  constructor(canvas, heightAt, changed) {
    this.#pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
    this.#heightAt = heightAt;
    this.#changed = changed;
  }

  /** Replaces the shapes of that name. @param {string} name @param {Shape[]} shapes */
  set(name, shapes) {
    if (shapes.length > 0) this.#groups.set(name, shapes);
    else if (!this.#groups.delete(name)) return;
    this.#changed();
  }

  /** @param {Camera} camera @param {Label[]} labels the most important first
   * @param {Shape[]} shapes of this frame alone */
  draw(camera, labels, shapes) {
    const pen = this.#pen;
    const [width, height] = [camera.width, camera.height].map((size) => Math.round(size * devicePixelRatio));
    if (pen.canvas.width !== width || pen.canvas.height !== height) Object.assign(pen.canvas, { width, height });
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, camera.width, camera.height);
    Object.assign(pen, { font: '12px system-ui, sans-serif', textAlign: 'center', lineJoin: 'round' });
    this.#drawLabels(camera, labels);
    for (const shape of [shapes, ...this.#groups.values()].flat()) {
      if (shape.kind === 'marker') this.#drawMarker(camera, shape);
      else this.#drawLine(camera, shape);
    }
  }

  /** @param {Place} place @returns {Vector} */
  #point(place) {
    return [place[0], place[1], place[2] ?? this.#heightAt(place[0], place[1])];
  }

  /** @param {Line | Circle} shape @returns {Place[]} */
  #course(shape) {
    const steps = Array.from({ length: STEPS + 1 }, (_, step) => step / STEPS);
    if (shape.kind === 'circle') {
      const { at, radius } = shape;
      return steps.map((t) => [at[0] + radius * Math.cos(2 * Math.PI * t), at[1] + radius * Math.sin(2 * Math.PI * t)]);
    }
    return shape.points.flatMap((to, index) => {
      const from = shape.points[index - 1];
      if (from?.length !== 2 || to.length !== 2) return [to];
      return steps.map((t) => /** @type {Place} */ ([from[0] + (to[0] - from[0]) * t, from[1] + (to[1] - from[1]) * t]));
    });
  }

  /** @param {Camera} camera @param {Line | Circle} shape */
  #drawLine(camera, shape) {
    const pen = this.#pen;
    const points = this.#course(shape).map((place) => this.#point(place));
    pen.beginPath();
    let joined = false;
    for (let i = 1; i < points.length; i++) {
      const ends = visiblePart(camera, points[i - 1], points[i]);
      if (ends && !joined) pen.moveTo(...ends[0]);
      if (ends) pen.lineTo(...ends[1]);
      joined = ends !== null && camera.project(points[i]) !== null;
    }
    pen.setLineDash(shape.dashed ? [7, 6] : []);
    Object.assign(pen, { strokeStyle: OUTLINE, lineWidth: 4 }).stroke();
    Object.assign(pen, { strokeStyle: shape.colour ?? COLOURS.accent, lineWidth: 2 }).stroke();
    pen.setLineDash([]);
  }

  /** @param {Camera} camera @param {Marker} marker */
  #drawMarker(camera, marker) {
    const pen = this.#pen;
    const at = camera.project(this.#point(marker.at));
    if (!at) return;
    pen.beginPath();
    pen.arc(...at, 4.5, 0, 2 * Math.PI);
    Object.assign(pen, { strokeStyle: OUTLINE, lineWidth: 3 }).stroke();
    Object.assign(pen, { fillStyle: marker.colour ?? COLOURS.accent }).fill();
    if (marker.label) this.#write(marker.label, at[0], at[1] - 11);
  }

  /** Leaves out a label that would cover an earlier one.
   * @param {Camera} camera @param {Label[]} labels */
  #drawLabels(camera, labels) {
    /** @type {{x: number, y: number, half: number}[]} */
    const placed = [];
    for (const label of labels) {
      const at = camera.project(label.at);
      if (!at) continue;
      const half = this.#pen.measureText(label.text).width / 2 + 4;
      const [x, y] = label.beside ? [at[0] + half + 3, at[1] + 4] : [at[0], at[1] - 12];
      const covers = placed.some((box) => Math.abs(box.x - x) < box.half + half && Math.abs(box.y - y) < LABEL_HEIGHT);
      if (covers) continue;
      placed.push({ x, y, half });
      this.#write(label.text, x, y);
    }
  }

  /** @param {string} text @param {number} x @param {number} y */
  #write(text, x, y) {
    Object.assign(this.#pen, { strokeStyle: OUTLINE, lineWidth: 3 }).strokeText(text, x, y);
    Object.assign(this.#pen, { fillStyle: COLOURS.plain }).fillText(text, x, y);
  }
}

/** The ends on the screen of the part of a segment that is before the eye.
 * @param {Camera} camera @param {Vector} from @param {Vector} to */
function visiblePart(camera, from, to) {
  const along = subtract(to, from);
  const margin = 0.05 + length(along) / 1000;
  const [a, b] = [from, to].map((end) => dot(subtract(end, camera.eye), camera.axes.forward) - margin);
  if (a < 0 && b < 0) return null;
  const cut = add(from, along, a / (a - b));
  const [start, end] = [camera.project(a < 0 ? cut : from), camera.project(b < 0 ? cut : to)];
  return start && end ? [start, end] : null;
}
