// The geometry of patches, as docs/formats/viewer.md gives it.
import { PATCH_CELLS as CELLS, PATCH_POSTS as POSTS } from '../net/protocol.js';

export { CELLS, POSTS };

/** Where a post is among a patch's values. @param {number} column @param {number} row */
export const postIndex = (column, row) => (row + 1) * POSTS + column + 1;

/** @param {Float32Array} values @param {number} column @param {number} row from 0 to CELLS */
export function bilinear(values, column, row) {
  const [west, south] = [Math.floor(column), Math.floor(row)];
  const [s, t, i] = [column - west, row - south, postIndex(west, south)];
  const lower = values[i] + (values[i + 1] - values[i]) * s;
  const upper = values[i + POSTS] + (values[i + POSTS + 1] - values[i + POSTS]) * s;
  return lower + (upper - lower) * t;
}
