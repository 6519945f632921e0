// A sight line, which is tested again as the ground and the walls change.
import { element, field, numberInput } from '../ui/dom.js';
import { lengthText } from '../ui/format.js';
import { COLOURS } from '../view/overlay.js';
import { watchedLine } from './watched_line.js';

/** @import { Shell } from '../shell.js' */
/** @import { Tool } from '../ui/toolbar.js' */
/** @import { Vector } from '../vector.js' */
/** @import { Shape } from '../view/overlay.js' */
/** @typedef {{blocked: boolean, at: Vector, distance: number, from: Vector, to: Vector}} Sighting */

/** @param {Sighting} sighting */
const verdictOf = ({ blocked, distance }) => `${blocked ? 'Blocked at' : 'Clear for'} ${lengthText(distance)}`;

/** @param {Sighting} sighting @returns {Shape[]} */
function shapesOf(sighting) {
  const { blocked, from, at, to } = sighting;
  /** @type {Shape[]} */
  const hidden = blocked ? [{ kind: 'line', points: [at, to], colour: COLOURS.bad, dashed: true }] : [];
  return [
    { kind: 'line', points: [[from[0], from[1]], from], colour: COLOURS.plain },
    { kind: 'line', points: [[to[0], to[1]], to], colour: COLOURS.plain },
    { kind: 'line', points: [from, at], colour: COLOURS.good },
    ...hidden,
    { kind: 'marker', at: from, colour: COLOURS.good },
    { kind: 'marker', at, label: verdictOf(sighting), colour: blocked ? COLOURS.bad : COLOURS.good },
  ];
}

/** @param {Shell} shell @returns {Tool} */
export function sightTool(shell) {
  const [eye, target] = [numberInput(2, 0, 100000), numberInput(2, 0, 100000)];
  const verdict = element('p', { id: 'sight-verdict', role: 'status' });
  const show = (/** @type {Sighting | null} */ sighting) => {
    verdict.textContent = sighting ? verdictOf(sighting) : '';
    shell.overlay.set('sight', sighting ? shapesOf(sighting) : []);
  };
  const heights = () => ({ eye: eye.valueAsNumber, target: target.valueAsNumber });
  const { handlers, clearing } = watchedLine(shell, (from, to) => shell.link.ask('sight', { from, to, ...heights() }), show);
  return {
    id: 'sight',
    label: 'Sight line',
    icon: 'M2 12s3.5-6 10-6 10 6 10 6-3.5 6-10 6-10-6-10-6zM12 9.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5z',
    hint: 'Click the observer’s place, then the target’s. Heights are above the ground.',
    options: element('div', {}, field('Eye (m)', eye), field('Target (m)', target), verdict, clearing),
    ...handlers,
  };
}
