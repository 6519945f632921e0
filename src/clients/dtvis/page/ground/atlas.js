// The squares' posts on the GPU, in three textures with a slot for each square:
//   heights  the surface: the ground, or the water on it
//   relief   the ground's slope east and north, how hollow it is, and its change
//   cover    the water's depth, its flow east and north, and the draped field
import { UNITS } from '../gl/gpu.js';
import { CELLS, POSTS, bilinear, postIndex } from './grid.js';
import { SLOTS_ACROSS } from './tree.js';

/** @import { Gpu } from '../gl/gpu.js' */
/** @import { Scale } from '../layers/scale.js' */
/** @import { Ground } from '../net/protocol.js' */
/** @import { Square } from './tree.js' */

const SLOT_POSTS = CELLS + 1;
export const ATLAS_POSTS = SLOTS_ACROSS * SLOT_POSTS;
const NOT_KNOWN = -1;
const WORKED_M = 0.2;

/** @param {Square} square @returns {[number, number]} */
export function slotCorner({ slot }) {
  return [(slot % SLOTS_ACROSS) * SLOT_POSTS, Math.floor(slot / SLOTS_ACROSS) * SLOT_POSTS];
}

export class Atlas {
  /** What each square's slot was last filled from.
   * @type {WeakMap<Square, {shape: number, cover: number, drape: unknown, scale: unknown}>} */
  #filled = new WeakMap();
  #texels = new Float32Array(SLOT_POSTS * SLOT_POSTS * 4);
  #slopes = new Float32Array(POSTS * POSTS);
  #gpu;

  /** @param {Gpu} gpu */
  constructor(gpu) {
    const { gl } = (this.#gpu = gpu);
    gpu.texture(UNITS.heights, gl.R32F, ATLAS_POSTS, ATLAS_POSTS, gl.NEAREST);
    gpu.texture(UNITS.relief, gl.RGBA16F, ATLAS_POSTS, ATLAS_POSTS, gl.LINEAR);
    gpu.texture(UNITS.cover, gl.RGBA16F, ATLAS_POSTS, ATLAS_POSTS, gl.LINEAR);
  }

  /** Brings a square's slot up to date.
   * @param {Square} square @param {Ground} ground @param {Scale | null} scale of the draped field */
  refresh(square, ground, scale) {
    const { gl } = this.#gpu;
    const { drape } = square;
    const shape = square.elevation.version + square.change.version;
    const cover = square.patches.reduce((sum, patch) => sum + patch.version, 0);
    const before = this.#filled.get(square);
    if (before?.cover === cover && before.drape === drape && before.scale === scale) return;
    this.#filled.set(square, { shape, cover, drape, scale });

    const rect = [...slotCorner(square), SLOT_POSTS, SLOT_POSTS];
    this.#gpu.write(UNITS.heights, rect, gl.RED, this.#heights(square));
    this.#gpu.write(UNITS.cover, rect, gl.RGBA, this.#cover(square, scale));
    if (before?.shape !== shape) this.#gpu.write(UNITS.relief, rect, gl.RGBA, this.#relief(square, ground));
  }

  /** @param {Square} square */
  #heights({ elevation, depth }) {
    const texels = this.#texels;
    for (let row = 0, out = 0; row < SLOT_POSTS; row++)
      for (let i = postIndex(0, row), end = i + SLOT_POSTS; i < end; i++) texels[out++] = elevation.values[i] + depth.values[i];
    return texels;
  }

  /** @param {Square} square @param {Ground} ground */
  #relief(square, { spacing, baseSpacing }) {
    const texels = this.#texels;
    const cell = spacing * 2 ** square.level;
    const [z, change] = [square.elevation.values, square.change.values];
    let coarse = square;
    while (coarse.parent && spacing * 2 ** coarse.level < 0.7 * baseSpacing) coarse = coarse.parent;
    // Between the base's posts, its only curvature is the creases that join them.
    const curved = coarse === square ? z : change;
    for (let row = 0, out = 0; row < SLOT_POSTS; row++) {
      for (let i = postIndex(0, row), end = i + SLOT_POSTS; i < end; i++) {
        texels[out++] = (z[i + 1] - z[i - 1]) / (2 * cell);
        texels[out++] = (z[i + POSTS] - z[i - POSTS]) / (2 * cell);
        texels[out++] = (curved[i - 1] + curved[i + 1] + curved[i - POSTS] + curved[i + POSTS] - 4 * curved[i]) / cell;
        texels[out++] = change[i];
      }
    }
    if (coarse !== square) for (const axis of [0, 1]) this.#roundOffFacets(square, coarse, axis, spacing);
    return texels;
  }

  /** Lights the base by slopes that are interpolated between its posts. Ground that has been worked
   * keeps its true slope, so that a level pad looks level.
   * @param {Square} square @param {Square} coarse its ancestor with about the base's spacing
   * @param {number} axis @param {number} spacing */
  #roundOffFacets(square, coarse, axis, spacing) {
    const [texels, slopes, next] = [this.#texels, this.#slopes, axis === 0 ? 1 : POSTS];
    const [z, coarseChange, change] = [coarse.elevation.values, coarse.change.values, square.change.values];
    const [run, coarseRun] = [square, coarse].map(({ level }) => 2 * spacing * 2 ** level);
    for (let i = POSTS; i < slopes.length - POSTS; i++)
      slopes[i] = (z[i + next] - coarseChange[i + next] - z[i - next] + coarseChange[i - next]) / coarseRun;

    const ratio = run / coarseRun;
    const [west, south] = [(square.column * ratio - coarse.column) * CELLS, (square.row * ratio - coarse.row) * CELLS];
    for (let row = 0, out = axis; row < SLOT_POSTS; row++) {
      for (let column = 0, i = postIndex(0, row); column < SLOT_POSTS; column++, i++, out += 4) {
        const rounded = bilinear(slopes, west + column * ratio, south + row * ratio) + (change[i + next] - change[i - next]) / run;
        texels[out] += (rounded - texels[out]) * Math.max(1 - Math.abs(change[i]) / WORKED_M, 0);
      }
    }
  }

  /** @param {Square} square @param {Scale | null} scale */
  #cover({ depth, flow, drape }, scale) {
    const texels = this.#texels;
    const [east, north] = flow.map((patch) => patch.values);
    for (let row = 0, out = 0; row < SLOT_POSTS; row++) {
      for (let i = postIndex(0, row), end = i + SLOT_POSTS; i < end; i++) {
        texels[out++] = depth.values[i];
        texels[out++] = east ? east[i] : 0;
        texels[out++] = north ? north[i] : 0;
        texels[out++] = scale && drape?.ready ? scale.position(drape.values[i]) : NOT_KNOWN;
      }
    }
    return texels;
  }
}
