// The tools at the left. One is in hand at a time; the first only looks.
import { button, byId, element, icon } from './dom.js';

/** @import { Pick } from '../view/picking.js' */

/**
 * A drag always moves the view, so a tool works by clicks. Enter clicks at the middle of the view.
 * @typedef {object} Tool
 * @property {string} id its button is #tool-ID
 * @property {string} label
 * @property {string} icon SVG path data, stroked in a square of 24
 * @property {string} hint a sentence on how to use it
 * @property {boolean} [changes] it changes the site, so observers do not get it
 * @property {HTMLElement} [options] shown while it is in hand
 * @property {() => void} [taken]
 * @property {() => void} [dropped]
 * @property {(pick: Pick, shift: boolean) => void | Promise<unknown>} [click] a rejection is shown
 * @property {(pick: Pick | null) => void} [hover]
 * @property {(event: KeyboardEvent) => boolean} [key] sees keydown and keyup first; true takes it
 */

export class Toolbar {
  /** @type {Tool[]} */
  #tools = [];
  /** @type {Tool | null} */
  inHand = null;
  #readOnly = false;
  #keys;

  /** @param {import('./keys.js').Keys} keys */
  constructor(keys) {
    this.#keys = keys;
    keys.addFilter((event) => this.inHand?.key?.(event) ?? false);
  }

  /** The first tool's key is Escape, and the next ones' are the digits. @param {Tool} tool */
  add(tool) {
    const key = this.#tools.length === 0 ? 'Escape' : `${this.#tools.length % 10}`;
    const take = () => {
      this.take(tool);
      byId('picture').focus();
    };
    const attributes = { id: `tool-${tool.id}`, title: `${tool.label} (${key})`, 'aria-label': tool.label };
    byId('toolbar').append(button(icon(tool.icon), take, { ...attributes, 'aria-pressed': 'false' }));
    this.#keys.bind('Tools', key, tool.label, take);
    this.#tools.push(tool);
    if (!this.inHand) this.take(tool);
  }

  /** @param {Tool} tool */
  take(tool) {
    if (tool === this.inHand || (tool.changes && this.#readOnly)) return;
    this.inHand?.dropped?.();
    this.inHand = tool;
    for (const each of this.#tools) byId(`tool-${each.id}`).setAttribute('aria-pressed', `${each === tool}`);
    const looking = tool === this.#tools[0];
    const card = byId('tool');
    card.replaceChildren(element('h2', {}, tool.label), element('p', { class: 'quiet' }, tool.hint), tool.options ?? '');
    card.hidden = looking;
    byId('picture').classList.toggle('aiming', !looking);
    tool.taken?.();
  }

  /** @param {boolean} readOnly */
  setReadOnly(readOnly) {
    this.#readOnly = readOnly;
    for (const tool of this.#tools) byId(`tool-${tool.id}`).hidden = readOnly && tool.changes === true;
    if (readOnly && this.inHand?.changes) this.take(this.#tools[0]);
  }
}
