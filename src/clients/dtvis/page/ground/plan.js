// Chooses what to draw of the ground from a viewpoint: continuous level of detail, by distance.
//
// The ground is drawn in chunks of 16 by 16 cells. A chunk of grade g has cells of 2^g detail
// posts, and is a quarter of a square of level g - 1, whose finer posts light it. Grade 0 is a
// sixteenth of a square of level 0.
//
// A chunk of side c is split in four when it is nearer than `reach` * c. Its vertices slide into
// its parent's surface between 1.4 and 2 times that distance, so a split changes nothing that can
// be seen. Its children end within (reach + sqrt 2) * c, where it has not begun to slide if `reach`
// is at least 4, so the two meet exactly. Distance is taken to the level plane `clearance` below
// the eye. That depends on no heights, so neither the proof nor the budget does.
import { clamp } from '../vector.js';
import { CELLS } from './grid.js';

/** @import { Vector } from '../vector.js' */
/** @import { Camera } from '../view/camera.js' */
/** @import { Square, Tree } from './tree.js' */

export const CHUNK_CELLS = 16;
export const MOST_CHUNKS = 3072;
/** A square that comes late grows out of its parent's surface in this time. */
export const GROWING_MS = 250;

const LEAST_REACH = 4;
const MOST_REACH = 10;
/** A split's chunks, and the unsplit ones that may remain on the way back to the root. */
const CHUNKS_IN_HAND = 128;

/**
 * @typedef {object} Chunk
 * @property {Square} square
 * @property {number} grade
 * @property {number} column of its south-west corner, in detail posts
 * @property {number} row
 * @property {number} distance
 */

/** A larger picture gets more detail. Each level in view costs the square of the reach, so the more
 * there are from the eye to the far edge, the less each gets. It changes smoothly with the eye.
 * @param {Camera} camera @param {import('../net/protocol.js').Ground} ground @param {number} clearance */
function reachFor(camera, { extent, levels }, clearance) {
  const span = Math.hypot(extent[2] - extent[0], extent[3] - extent[1]);
  const levelsInView = clamp(Math.log2(span / clearance) + 1, 1, levels);
  return clamp(Math.min(camera.focal / 85, 21 / Math.sqrt(levelsInView)), LEAST_REACH, MOST_REACH);
}

export class Plan {
  /** The nearest first. @type {Chunk[]} */
  chunks = [];
  /** The squares that the chunks are of, and their ancestors. @type {Square[]} */
  squares = [];
  /** How many squares are still to come, in whole or in part. */
  awaited = 0;
  /** Whether the budget kept any chunk from being split. */
  stinted = false;
  #tree;
  #sides;
  #nowMs;

  /** @param {Tree} tree @param {Camera} camera @param {number} clearance @param {number} nowMs */
  constructor(tree, camera, clearance, nowMs) {
    const { extent } = tree.ground;
    this.#tree = tree;
    this.#sides = camera.sides();
    this.#nowMs = nowMs;
    this.clearance = clearance;
    this.reach = reachFor(camera, tree.ground, clearance);
    /** From the extent's south-west corner. @type {Vector} */
    this.eye = [camera.eye[0] - extent[0], camera.eye[1] - extent[1], camera.eye[2]];
    /** The base stands on a plinth that goes down to here. */
    this.floor = tree.ground.low - 0.015 * Math.max(extent[2] - extent[0], extent[3] - extent[1]);
    tree.beginPlan();
    if (this.#use(tree.root)) this.#visit(tree.root, true);
    this.chunks.sort((a, b) => a.distance - b.distance);
  }

  /** @param {Square} square @returns {boolean} whether it can be drawn */
  #use(square) {
    if (!this.#tree.use(square, this.#nowMs)) this.awaited++;
    return square.ready;
  }

  /** @param {Square} square @param {boolean} seen false where it is held only for the eye's height */
  #visit(square, seen) {
    if (seen) this.squares.push(square);
    const posts = CELLS * 2 ** square.level;
    for (const chunk of this.#quarters(square, square.level + 1, square.column * posts, square.row * posts)) {
      const visible = seen && this.#inView(chunk);
      const underfoot = chunk.distance === this.clearance;
      const split = (visible || underfoot) && this.#split(chunk, visible);
      if (visible && !split) this.chunks.push(chunk);
    }
  }

  /** Plans its quarters in its place, if it is near enough and they are here.
   * @param {Chunk & {quarter: number}} chunk @param {boolean} visible */
  #split({ square, grade, column, row, distance, quarter }, visible) {
    if (distance >= this.reach * this.#side(grade)) return false;
    const affordable = this.chunks.length < MOST_CHUNKS - CHUNKS_IN_HAND;
    if (affordable && square.level === 0) {
      if (visible) this.chunks.push(...this.#quarters(square, 0, column, row).filter((chunk) => this.#inView(chunk)));
      return true;
    }
    const child = affordable ? this.#tree.child(square, quarter) : null;
    if (!child) this.stinted = true;
    if (!child || !this.#use(child)) return false;
    this.#visit(child, visible);
    return true;
  }

  /** In metres. @param {number} grade */
  #side(grade) {
    return CHUNK_CELLS * 2 ** grade * this.#tree.ground.spacing;
  }

  /** Those of two by two chunks that are on the terrain, the nearest first.
   * @param {Square} square @param {number} grade @param {number} west @param {number} south */
  #quarters(square, grade, west, south) {
    const { extent, spacing } = this.#tree.ground;
    const [posts, side] = [CHUNK_CELLS * 2 ** grade, this.#side(grade)];
    const chunks = [];
    for (let quarter = 0; quarter < 4; quarter++) {
      const [column, row] = [west + (quarter & 1) * posts, south + (quarter >> 1) * posts];
      const [x, y] = [column * spacing, row * spacing];
      if (x >= extent[2] - extent[0] || y >= extent[3] - extent[1]) continue;
      const apart = Math.hypot(this.eye[0] - clamp(this.eye[0], x, x + side), this.eye[1] - clamp(this.eye[1], y, y + side));
      chunks.push({ square, grade, column, row, quarter, distance: apart ? Math.hypot(apart, this.clearance) : this.clearance });
    }
    return chunks.sort((a, b) => a.distance - b.distance);
  }

  /** @param {Chunk} chunk */
  #inView({ square, grade, column, row }) {
    const { extent, spacing } = this.#tree.ground;
    const side = this.#side(grade);
    const [x, y] = [column * spacing, row * spacing];
    const atEdge = x === 0 || y === 0 || x + side >= extent[2] - extent[0] || y + side >= extent[3] - extent[1];
    // Finer posts may lie outside the range of these.
    const margin = side / 8;
    const low = atEdge ? this.floor : square.elevation.low - margin;
    const high = square.elevation.high + square.depth.high + margin;
    const [eyeX, eyeY, eyeZ] = this.eye;
    return this.#sides.every(([a, b, c]) => {
      return a * (x + (a > 0 ? side : 0) - eyeX) + b * (y + (b > 0 ? side : 0) - eyeY) + c * ((c > 0 ? high : low) - eyeZ) >= 0;
    });
  }
}
