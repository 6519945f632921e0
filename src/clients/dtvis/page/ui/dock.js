// The panels at the right, of which at most one is open.
import { button, byId, element } from './dom.js';

/**
 * @typedef {object} Panel
 * @property {string} id the section is #panel-ID and its tab #tab-ID
 * @property {string} label
 * @property {string} key a letter that opens and closes it
 * @property {HTMLElement} content
 * @property {() => void} [opened]
 * @property {() => void} [closed]
 */

export class Dock {
  /** @type {Panel | null} */
  #open = null;
  #keys;

  /** @param {import('./keys.js').Keys} keys */
  constructor(keys) {
    this.#keys = keys;
  }

  /** @param {Panel} panel */
  add(panel) {
    const toggle = () => this.#show(this.#open === panel ? null : panel);
    const id = `panel-${panel.id}`;
    const title = `${panel.label} (${panel.key.toUpperCase()})`;
    byId('tabs').append(
      button(panel.label, toggle, { id: `tab-${panel.id}`, title, 'aria-expanded': 'false', 'aria-controls': id }),
    );
    const attributes = { id, class: 'card', hidden: '', tabindex: '-1', 'aria-label': panel.label };
    byId('panels').append(element('section', attributes, panel.content));
    this.#keys.bind('Panels', panel.key, panel.label, () => {
      toggle();
      byId(this.#open ? id : 'picture').focus();
    });
  }

  /** @param {Panel | null} panel */
  #show(panel) {
    if (this.#open) this.#mark(this.#open, false);
    this.#open = panel;
    if (panel) this.#mark(panel, true);
  }

  /** @param {Panel} panel @param {boolean} open */
  #mark(panel, open) {
    byId(`tab-${panel.id}`).setAttribute('aria-expanded', `${open}`);
    byId(`panel-${panel.id}`).hidden = !open;
    (open ? panel.opened : panel.closed)?.call(panel);
  }
}
