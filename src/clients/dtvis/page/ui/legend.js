// The key to the draped field's colours.
import { RAMP_SIZE } from '../layers/scale.js';
import { byId, element } from './dom.js';
import { brief } from './format.js';

/** @import { Scale } from '../layers/scale.js' */

/** @param {Scale} scale @param {string[]} classes */
function swatches(scale, classes) {
  const entries = classes.map((name, value) => {
    const swatch = element('i');
    swatch.style.background = `rgb(${scale.colour(value).subarray(0, 3).join(' ')})`;
    return name && classes.indexOf(name) === value ? element('span', {}, swatch, name) : '';
  });
  return [element('div', { class: 'classes' }, ...entries)];
}

/** @param {Scale} scale */
function ramp({ ramp: colours, low, high }) {
  const bar = element('canvas', { width: `${RAMP_SIZE}`, height: '1' });
  bar.getContext('2d')?.putImageData(new ImageData(new Uint8ClampedArray(colours), RAMP_SIZE), 0, 0);
  const ticks = [low, (low + high) / 2, high].map((value) => element('span', {}, brief(value)));
  return [bar, element('div', { class: 'ticks' }, ...ticks)];
}

/** @param {import('../shell.js').Shell} shell */
export function installLegend(shell) {
  const show = () => {
    const { scale } = shell.world;
    byId('legend').hidden = !scale;
    if (!scale) return;
    const { title, unit, classes } = scale.field;
    const heading = element('h2', {}, title, element('span', { class: 'quiet' }, unit ? ` (${unit})` : ''));
    byId('legend').replaceChildren(heading, ...(classes ? swatches(scale, classes) : ramp(scale)));
  };
  shell.on('settings', show);
  shell.link.on('ground', show);
}
