// Counts the users of each patch, so that one's letting go does not take it from another.

/** @import { Link } from '../net/link.js' */
/** @import { Patch } from '../net/patch.js' */

export class Holdings {
  /** @type {Map<Patch, number>} */
  #users = new Map();
  #link;

  /** @param {Pick<Link, 'want' | 'drop'>} link */
  constructor(link) {
    this.#link = link;
  }

  /** @param {number} field @param {{level: number, column: number, row: number}} square */
  take(field, { level, column, row }) {
    const patch = this.#link.want(field, level, column, row);
    this.#users.set(patch, (this.#users.get(patch) ?? 0) + 1);
    return patch;
  }

  /** @param {Patch | null} patch */
  release(patch) {
    if (!patch) return;
    const users = (this.#users.get(patch) ?? 1) - 1;
    if (users > 0) return void this.#users.set(patch, users);
    this.#users.delete(patch);
    this.#link.drop(patch);
  }
}
