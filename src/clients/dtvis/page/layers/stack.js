// The report's Visualizer: each attribute as a plane of colour, one above another, over the ground
// at the middle of the view.
import { CELLS, bilinear, postIndex } from '../ground/grid.js';
import { brief } from '../ui/format.js';
import { clamp } from '../vector.js';
import { Scale } from './scale.js';

/** @import { Holdings } from '../ground/holdings.js' */
/** @import { Patch } from '../net/patch.js' */
/** @import { Ground } from '../net/protocol.js' */
/** @import { Vector } from '../vector.js' */

export const MOST_PLANES = 8;
export const PLANE_TEXELS = 128;

/** @typedef {{corner: Vector, size: number[], texels: Uint8Array, title: string}} Plane */

export class Stack {
  /** @type {Patch[]} */
  #held = [];
  #ground;
  #holdings;
  #layers;

  /** @param {Ground} ground @param {Holdings} holdings */
  constructor(ground, holdings) {
    this.#ground = ground;
    this.#holdings = holdings;
    this.#layers = ground.fields
      .map((field, number) => ({ number, scale: new Scale(field) }))
      .filter(({ number, scale }) => number > 0 && scale.field.kind === 'layer')
      .slice(0, MOST_PLANES);
  }

  get waiting() {
    return this.#held.some((patch) => !patch.ready);
  }

  clear() {
    for (const patch of this.#held.splice(0)) this.#holdings.release(patch);
  }

  /** @param {Vector} middle @param {number} side @returns {Plane[]} from the lowest up */
  planes(middle, side) {
    const { extent, spacing, levels } = this.#ground;
    const whole = [extent[2] - extent[0], extent[3] - extent[1]];
    const size = whole.map((length) => Math.min(length, side));
    const start = [0, 1].map((axis) => clamp(middle[axis] - extent[axis] - size[axis] / 2, 0, whole[axis] - size[axis]));
    const level = clamp(Math.ceil(Math.log2(Math.max(...size) / (2 * CELLS * spacing))), 0, levels - 1);
    const cell = spacing * 2 ** level;
    const [columns, rows] = [0, 1].map((axis) =>
      Array.from({ length: PLANE_TEXELS }, (_, i) => (start[axis] + ((i + 0.5) / PLANE_TEXELS) * size[axis]) / cell),
    );

    const before = this.#held.splice(0);
    const gap = (1.15 * Math.max(...size)) / Math.max(this.#layers.length, 3);
    const planes = this.#layers.map(({ number, scale }, storey) => ({
      corner: /** @type {Vector} */ ([extent[0] + start[0], extent[1] + start[1], middle[2] + gap * (storey + 1)]),
      size,
      texels: this.#paint(number, scale, level, columns, rows),
      title: titleOf(scale),
    }));
    for (const patch of before) this.#holdings.release(patch);
    return planes;
  }

  /**
   * @param {number} field @param {Scale} scale @param {number} level
   * @param {number[]} columns of the texels, in the level's cells
   * @param {number[]} rows
   */
  #paint(field, scale, level, columns, rows) {
    const texels = new Uint8Array(4 * PLANE_TEXELS * PLANE_TEXELS);
    /** @type {Patch[]} */
    const patches = [];
    const [west, south] = [Math.floor(columns[0] / CELLS), Math.floor(rows[0] / CELLS)];
    rows.forEach((y, j) => columns.forEach((x, i) => {
      const [column, row] = [Math.floor(x / CELLS), Math.floor(y / CELLS)];
      const { values, ready } = (patches[4 * (row - south) + column - west] ??= this.#take(field, level, column, row));
      const [s, t] = [x % CELLS, y % CELLS];
      const value = scale.field.classes ? values[postIndex(Math.round(s), Math.round(t))] : bilinear(values, s, t);
      const first = 4 * (j * PLANE_TEXELS + i);
      if (ready) texels.set(scale.colour(value), first);
      // Low values are faint, so that the planes beneath show through.
      texels[first + 3] = 255 * (scale.field.classes ? 0.5 : Math.min(0.4 + 1.5 * scale.position(value), 1));
    }));
    return texels;
  }

  /** @param {number} field @param {number} level @param {number} column @param {number} row */
  #take(field, level, column, row) {
    const patch = this.#holdings.take(field, { level, column, row });
    this.#held.push(patch);
    return patch;
  }
}

/** @param {Scale} scale */
function titleOf({ field, low, high }) {
  return field.classes ? field.title : `${field.title}, ${brief(low)} to ${brief(high)} ${field.unit}`.trim();
}
