// Raising and digging the ground, and pouring water on it.
import { element, field, numberInput, select } from '../ui/dom.js';
import { brief } from '../ui/format.js';
import { pointOf } from './segment.js';

/** @import { Shell } from '../shell.js' */
/** @import { Tool } from '../ui/toolbar.js' */

/** @param {Shell} shell @returns {Tool} */
export function shapeTool(shell) {
  const way = select([['1', 'Raise'], ['-1', 'Dig']]);
  const radius = numberInput(4, 0, 10000);
  const height = numberInput(1, 0, 100);
  shell.link.on('ground', ({ spacing }) => (radius.valueAsNumber = Math.max(4, 4 * spacing)));
  return {
    id: 'shape',
    label: 'Raise and dig',
    icon: 'M2 13h1c3 0 3-7 5.5-7S11 13 12 13s1.5 6 4 6 2.5-6 5-6h1',
    hint: 'Click to heap a mound or dig a hollow. Shift does the opposite.',
    changes: true,
    options: element('div', {}, field('Action', way), field('Radius (m)', radius), field('Height (m)', height)),
    click(pick, shift) {
      const signed = Number(way.value) * (shift ? -1 : 1) * height.valueAsNumber;
      return shell.link.ask('shape', { at: pointOf(pick), radius: radius.valueAsNumber, height: signed });
    },
    hover(pick) {
      const size = radius.valueAsNumber;
      shell.overlay.set('brush', pick && size > 0 ? [{ kind: 'circle', at: pointOf(pick), radius: size }] : []);
    },
    dropped: () => shell.overlay.set('brush', []),
  };
}

/** @param {Shell} shell @returns {Tool} */
export function pourTool(shell) {
  const rate = numberInput(5, 0, 1000);
  const seconds = numberInput(10, 1, 3600);
  return {
    id: 'pour',
    label: 'Pour water',
    icon: 'M12 3.5c3 4 6 7 6 11a6 6 0 0 1-12 0c0-4 3-7 6-11z',
    hint: 'Click to start a spring there. With Shift it is a drain.',
    changes: true,
    options: element('div', {}, field('Rate (m³/s)', rate), field('For (s)', seconds)),
    async click(pick, shift) {
      const flow = { rate: (shift ? -1 : 1) * rate.valueAsNumber, seconds: seconds.valueAsNumber };
      const { volume } = await shell.link.ask('pour', { at: pointOf(pick), ...flow });
      shell.notify(`${shift ? 'Draining up to' : 'Pouring'} ${brief(Math.abs(volume))} m³.`);
    },
  };
}
