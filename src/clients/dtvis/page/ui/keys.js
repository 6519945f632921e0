// The page's shortcuts, and the dialog that lists them.
import { button, byId, element, table } from './dom.js';

/** Whether the key belongs to the control that has the focus, or to the browser.
 * @param {KeyboardEvent} event */
function isSpokenFor(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return true;
  const { target, key } = event;
  if (!(target instanceof HTMLElement)) return false;
  if (target.closest('dialog')) return true;
  if (target.matches('button, input[type=checkbox], summary')) return key === 'Enter' || key === ' ';
  return target.matches('input, select, textarea') && key !== 'Escape';
}

export class Keys {
  /** @type {Map<string, () => void>} */
  #actions = new Map();
  /** @type {Map<string, [string, string][]>} */
  #listed = new Map();
  /** @type {((event: KeyboardEvent) => boolean)[]} */
  #filters = [];

  constructor() {
    addEventListener('keydown', (event) => {
      if (!isSpokenFor(event) && (this.#filter(event) || this.#act(event))) event.preventDefault();
    });
    // A release always gets through, or a key would stick when the focus moves.
    addEventListener('keyup', (event) => this.#filters.forEach((filter) => filter(event)));
    byId('help').addEventListener('click', () => this.#showList());
    this.#actions.set('?', () => this.#showList());
  }

  /** @param {string} group @param {string} key @param {string} meaning @param {() => void} action */
  bind(group, key, meaning, action) {
    this.#actions.set(key.toLowerCase(), action);
    this.list(group, key.length === 1 ? key.toUpperCase() : key, meaning);
  }

  /** Lists keys that are handled elsewhere.
   * @param {string} group @param {string} keys @param {string} meaning */
  list(group, keys, meaning) {
    this.#listed.set(group, [...(this.#listed.get(group) ?? []), [keys, meaning]]);
  }

  /** Filters see presses and releases before the shortcuts do, in the order of their adding.
   * @param {(event: KeyboardEvent) => boolean} filter true if it took the key */
  addFilter(filter) {
    this.#filters.push(filter);
  }

  /** @param {KeyboardEvent} event */
  #filter(event) {
    return this.#filters.some((filter) => filter(event));
  }

  /** @param {KeyboardEvent} event */
  #act(event) {
    const action = this.#actions.get(event.key.toLowerCase());
    if (!event.repeat) action?.();
    return action !== undefined;
  }

  #showList() {
    const dialog = /** @type {HTMLDialogElement} */ (byId('keys'));
    const groups = [...this.#listed].map(([group, rows]) => {
      const lines = table(rows.map(([keys, meaning]) => [element('kbd', {}, keys), meaning]));
      return element('section', {}, element('h3', {}, group), lines);
    });
    const close = element('p', {}, button('Close', () => dialog.close()));
    dialog.replaceChildren(element('h2', {}, 'Keys and pointer'), element('div', {}, ...groups), close);
    dialog.showModal();
  }
}
