// Chooses what colours the ground.
import { THERMAL } from '../settings.js';
import { button, element, field, numberInput, select, setChoices } from './dom.js';
import { settingSwitch } from './switches.js';

/** @import { Field } from '../net/protocol.js' */
/** @import { Shell } from '../shell.js' */

/** @param {Shell} shell @param {string} layer */
const choose = (shell, layer) => shell.set({ layer, low: NaN, high: NaN });

/** @param {Shell} shell @param {string} layer @param {string} title @param {string} [unit] */
function choice(shell, layer, title, unit = '') {
  const made = button(element('span', {}, title), () => choose(shell, layer), { value: layer });
  made.append(element('span', { class: 'quiet' }, unit));
  return made;
}

/** @param {Shell} shell @param {Field[]} fields */
function choices(shell, fields) {
  const draped = fields.filter(({ kind }) => kind !== 'mobility').sort((a, b) => Number(b.kind === 'change') - Number(a.kind === 'change'));
  return [
    choice(shell, '', 'Natural colours'),
    ...(fields.some(({ name }) => name === 'temperature') ? [choice(shell, THERMAL, 'Thermal view')] : []),
    ...draped.map(({ name, title, unit }) => choice(shell, name, title, unit)),
  ];
}

/** The two ends of the legend. @param {Shell} shell */
function rangeControls(shell) {
  const [low, high] = [numberInput(0, -1e9, 1e9), numberInput(0, -1e9, 1e9)];
  low.addEventListener('change', () => shell.set({ low: low.valueAsNumber }));
  high.addEventListener('change', () => shell.set({ high: high.valueAsNumber }));
  const controls = element('div', {}, element('h3', {}, 'Colour range'), field('From', low), field('To', high));
  shell.on('settings', () => {
    const { scale } = shell.world;
    controls.hidden = !scale || scale.field.classes !== undefined;
    if (scale) [low.value, high.value] = [scale.low, scale.high].map((end) => `${Number(end.toPrecision(6))}`);
  });
  return controls;
}

/** @param {Shell} shell */
export function installLayersPanel(shell) {
  const list = element('div', { class: 'list' });
  const vehicles = select([], (layer) => choose(shell, layer));
  const mobility = field('Mobility of', vehicles);
  const stacked = settingSwitch(shell, 'stacked', 'Stack the attributes as planes', 'k');
  shell.addPanel({ id: 'layers', label: 'Layers', key: 'l', content: element('div', {}, list, mobility, stacked, rangeControls(shell)) });

  shell.link.on('ground', ({ fields }) => {
    const maps = fields.filter(({ kind }) => kind === 'mobility');
    list.replaceChildren(...choices(shell, fields));
    setChoices(vehicles, [['', 'No vehicle'], ...maps.map(({ name }) => /** @type {[string, string]} */ ([name, name.replace('mobility:', '')]))]);
    mobility.hidden = maps.length === 0;
    shell.tell('settings');
  });
  shell.on('settings', () => {
    const { layer } = shell.settings;
    for (const each of list.querySelectorAll('button')) each.setAttribute('aria-pressed', `${each.value === layer}`);
    vehicles.value = layer.startsWith('mobility:') ? layer : '';
  });
  const toggle = (/** @type {string} */ layer) => () => choose(shell, shell.settings.layer === layer ? '' : layer);
  shell.keys.bind('Showing', 'c', 'The change since the start', toggle('change'));
  shell.keys.bind('Showing', 'h', 'Thermal view', toggle(THERMAL));
}
