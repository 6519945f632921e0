// Builds elements. Strings become text nodes and never markup, so users' text stays text.

/** @typedef {Node | string} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} [attributes]
 * @param {...Child} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** An element of index.html. @param {string} id */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/** @param {string} path SVG path data, to be stroked in a square of 24 */
export function icon(path) {
  const namespace = 'http://www.w3.org/2000/svg';
  const svg = document.createElementNS(namespace, 'svg');
  svg.setAttribute('class', 'icon');
  svg.setAttribute('viewBox', '0 0 24 24');
  svg.appendChild(document.createElementNS(namespace, 'path')).setAttribute('d', path);
  return svg;
}

/**
 * @param {Child} label
 * @param {() => void} action
 * @param {Record<string, string>} [attributes]
 */
export function button(label, action, attributes = {}) {
  const made = element('button', { type: 'button', ...attributes }, label);
  made.addEventListener('click', action);
  return made;
}

/** A control with its label beside it. @param {string} label @param {HTMLElement} control */
export function field(label, control) {
  return element('label', { class: 'field' }, element('span', {}, label), control);
}

/**
 * @param {[value: string, label: string][]} choices
 * @param {(value: string) => void} [changed]
 */
export function select(choices, changed) {
  const made = element('select');
  setChoices(made, choices);
  made.addEventListener('change', () => changed?.(made.value));
  return made;
}

/**
 * Keeps the choice that was made, if it is still on offer.
 * @param {HTMLSelectElement} control
 * @param {[value: string, label: string][]} choices
 */
export function setChoices(control, choices) {
  const chosen = control.value;
  control.replaceChildren(...choices.map(([value, label]) => element('option', { value }, label)));
  if (choices.some(([value]) => value === chosen)) control.value = chosen;
}

/** Read it with `valueAsNumber`. @param {number} value @param {number} min @param {number} max */
export function numberInput(value, min, max) {
  return element('input', { type: 'number', step: 'any', value: `${value}`, min: `${min}`, max: `${max}` });
}

/** @param {(checked: boolean) => void} [changed] */
export function checkbox(changed) {
  const made = element('input', { type: 'checkbox' });
  made.addEventListener('change', () => changed?.(made.checked));
  return made;
}

/** The first cell of each row is its heading. @param {Child[][]} rows */
export function table(rows) {
  const lines = rows.map(([heading, ...cells]) =>
    element('tr', {}, element('th', { scope: 'row' }, heading), ...cells.map((cell) => element('td', {}, cell))),
  );
  return element('table', {}, ...lines);
}
