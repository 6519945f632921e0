// The squares of the quadtree that the page holds: a cache of bounded size, with their patches.
import { clamp } from '../vector.js';
import { CELLS, bilinear } from './grid.js';

/** @import { Patch } from '../net/patch.js' */
/** @import { Ground } from '../net/protocol.js' */
/** @import { Holdings } from './holdings.js' */

/** Each square has a slot in the GPU's atlas. 31 slots of 65 posts fit the least texture size. */
export const SLOTS_ACROSS = 31;
export const MOST_SQUARES = SLOTS_ACROSS * SLOTS_ACROSS;

export class Square {
  /** South-west, south-east, north-west, north-east. @type {(Square | null)[]} */
  children = [null, null, null, null];
  /** The flow, held only where there is water. @type {Patch[]} */
  flow = [];
  /** The field that is draped. @type {Patch | null} */
  drape = null;
  /** When all but its flow had first come; it is not drawn before. */
  readyMs = Infinity;
  /** The last plan that needed it. */
  used = 0;

  /**
   * @param {Square | null} parent
   * @param {{level: number, column: number, row: number}} place
   * @param {number} slot
   * @param {Patch[]} patches
   */
  constructor(parent, place, slot, [elevation, change, depth]) {
    this.parent = parent;
    this.level = place.level;
    this.column = place.column;
    this.row = place.row;
    this.slot = slot;
    this.elevation = elevation;
    this.change = change;
    this.depth = depth;
  }

  get ready() {
    return this.readyMs < Infinity;
  }

  get patches() {
    return [this.elevation, this.change, this.depth, ...this.flow, ...(this.drape ? [this.drape] : [])];
  }
}

export class Tree {
  /** @type {Set<Square>} */
  squares = new Set();
  #drape = -1;
  #freeSlots = Array.from({ length: MOST_SQUARES }, (_, slot) => MOST_SQUARES - 1 - slot);
  #plan = 0;
  #holdings;
  #shapeFields;
  #flowFields;

  /** @param {Ground} ground @param {Holdings} holdings */
  constructor(ground, holdings) {
    const numberOf = (/** @type {string} */ name) => ground.fields.findIndex((field) => field.name === name);
    this.ground = ground;
    this.#holdings = holdings;
    this.#shapeFields = [0, numberOf('change'), numberOf('water_depth')];
    this.#flowFields = [numberOf('water_u'), numberOf('water_v')];
    this.root = this.#make(null, { level: ground.levels - 1, column: 0, row: 0 });
  }

  /** Squares out of view let go of the last one too, or dtvis would keep it current for nothing.
   * @param {number} field its number, or -1 for none */
  drape(field) {
    if (field === this.#drape) return;
    this.#drape = field;
    for (const square of this.squares) {
      this.#holdings.release(square.drape);
      square.drape = null;
    }
  }

  /** Squares that are not used from now until the next call may be evicted. */
  beginPlan() {
    this.#plan++;
  }

  /** Keeps a square, and asks for whatever it lacks.
   * @param {Square} square @param {number} nowMs @returns {boolean} whether it lacks nothing */
  use(square, nowMs) {
    square.used = this.#plan;
    if (this.#drape >= 0) square.drape ??= this.#holdings.take(this.#drape, square);
    if (square.depth.high > 0 && square.flow.length === 0)
      square.flow = this.#flowFields.map((field) => this.#holdings.take(field, square));
    const lacking = square.patches.filter((patch) => !patch.ready);
    if (!square.ready && lacking.every((patch) => square.flow.includes(patch))) square.readyMs = nowMs;
    return lacking.length === 0;
  }

  /** @param {Square} parent @param {number} quarter @returns {Square | null} null if all are in use */
  child(parent, quarter) {
    if (parent.children[quarter]) return parent.children[quarter];
    if (this.#freeSlots.length === 0 && !this.#evict()) return null;
    const place = { level: parent.level - 1, column: 2 * parent.column + (quarter & 1), row: 2 * parent.row + (quarter >> 1) };
    return (parent.children[quarter] = this.#make(parent, place));
  }

  /** The finest that is known of the ground at a place, or at the nearest edge.
   * @param {number} x @param {number} y @param {'elevation' | 'change' | 'depth'} [field] */
  valueAt(x, y, field = 'elevation') {
    const { extent, spacing, low } = this.ground;
    let square = this.root;
    if (!square.ready) return field === 'elevation' ? low : 0;
    const cell = spacing * 2 ** square.level;
    let column = (clamp(x, extent[0], extent[2]) - extent[0]) / cell;
    let row = (clamp(y, extent[1], extent[3]) - extent[1]) / cell;
    for (;;) {
      const [east, north] = [column > CELLS / 2 ? 1 : 0, row > CELLS / 2 ? 1 : 0];
      const child = square.children[east + 2 * north];
      if (!child?.ready) return bilinear(square[field].values, column, row);
      square = child;
      column = 2 * column - east * CELLS;
      row = 2 * row - north * CELLS;
    }
  }

  /** @param {Square | null} parent @param {{level: number, column: number, row: number}} place */
  #make(parent, place) {
    const patches = this.#shapeFields.map((field) => this.#holdings.take(field, place));
    const square = new Square(parent, place, this.#freeSlots.pop() ?? 0, patches);
    this.squares.add(square);
    return square;
  }

  /** Lets go of the leaf that has been out of use for longest. */
  #evict() {
    let oldest = null;
    for (const square of this.squares) {
      const older = square.used < (oldest?.used ?? this.#plan);
      if (older && square.children.every((child) => !child)) oldest = square;
    }
    if (!oldest?.parent) return false;
    oldest.parent.children[oldest.parent.children.indexOf(oldest)] = null;
    for (const patch of oldest.patches) this.#holdings.release(patch);
    this.squares.delete(oldest);
    this.#freeSlots.push(oldest.slot);
    return true;
  }
}
