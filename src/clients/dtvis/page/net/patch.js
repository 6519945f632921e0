import { PATCH_POSTS } from './protocol.js';

const POST_COUNT = PATCH_POSTS * PATCH_POSTS;
const ALL_ZERO = new Float32Array(POST_COUNT);

/** The posts of one field over one square of the quadtree. The link keeps them current. */
export class Patch {
  /** In rows from the south. Read only: patches that are all zero share one array. */
  values = ALL_ZERO;
  /** Whether its posts have come. */
  ready = false;
  /** Rises with each change. */
  version = 0;
  low = 0;
  high = 0;
  /** What dtvis knows it by, on this connection; 0 until it has been asked for. */
  id = 0;

  /** @type {Int32Array | null} the values in steps, as dtvis has them */
  #steps = null;
  #afresh = true;

  /**
   * @param {number} field
   * @param {number} level
   * @param {number} column
   * @param {number} row
   */
  constructor(field, level, column, row) {
    this.field = field;
    this.level = level;
    this.column = column;
    this.row = row;
  }

  /** The next differences will be from zero. Until they come, the old values stand. */
  startAfresh() {
    this.id = 0;
    this.#afresh = true;
  }

  /**
   * @param {import('./protocol.js').PostRect} rect
   * @param {Int32Array} differences
   * @param {number} step
   * @returns {import('./protocol.js').PostRect} the posts that changed
   */
  add(rect, differences, step) {
    const afresh = this.#afresh;
    if (afresh) [this.#steps, this.values, this.low, this.high] = [null, ALL_ZERO, 0, 0];
    if (rect.columns > 0) this.#addWithin(rect, differences, step);
    this.#afresh = false;
    this.ready = true;
    this.version++;
    return afresh ? { column: 0, row: 0, columns: PATCH_POSTS, rows: PATCH_POSTS } : rect;
  }

  /**
   * @param {import('./protocol.js').PostRect} rect
   * @param {Int32Array} differences
   * @param {number} step
   */
  #addWithin({ column, row, columns, rows }, differences, step) {
    if (!this.#steps) this.values = new Float32Array(POST_COUNT);
    const steps = (this.#steps ??= new Int32Array(POST_COUNT));
    const { values } = this;
    for (let r = 0; r < rows; r++) {
      for (let c = 0, post = (row + r) * PATCH_POSTS + column; c < columns; c++, post++) {
        steps[post] += differences[r * columns + c];
        values[post] = steps[post] * step;
      }
    }
    let low = Infinity;
    let high = -Infinity;
    for (let post = 0; post < POST_COUNT; post++) {
      if (values[post] < low) low = values[post];
      if (values[post] > high) high = values[post];
    }
    [this.low, this.high] = [low, high];
  }
}
