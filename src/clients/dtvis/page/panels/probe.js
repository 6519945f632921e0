// Every layer's value under the cursor, in the status bar. It stays current while the cursor rests.
import { brief } from '../ui/format.js';
import { repeat } from '../ui/repeat.js';

/** @import { Field } from '../net/protocol.js' */
/** @typedef {{values: (number | null)[], lat?: number, lon?: number}} Probed */

const PAUSE_MS = 120;

/** The elevation is among the coordinates, and an amount of nothing is left out.
 * @param {Field[]} fields @param {Probed} probed */
function wordsOf(fields, { values, lat, lon }) {
  const valueOf = (/** @type {string} */ wanted) => values[fields.findIndex(({ name }) => name === wanted)] ?? 0;
  const words = fields.flatMap(({ name, title, unit, classes }, number) => {
    const value = values[number];
    if (number === 0 || value === null || name === 'water_u' || name === 'water_v') return [];
    if (classes) return [`${title} ${classes[value] ?? value}`];
    return value === 0 && unit === 'm' ? [] : [`${title} ${brief(value)} ${unit}`.trim()];
  });
  const flow = Math.hypot(valueOf('water_u'), valueOf('water_v'));
  if (flow > 0) words.push(`Flow ${brief(flow)} m/s`);
  if (lat !== undefined && lon !== undefined) words.push(`${lat.toFixed(6)}°, ${lon.toFixed(6)}°`);
  return words;
}

/** @param {import('../shell.js').Shell} shell */
export function installProbe(shell) {
  /** @type {number[] | null} */
  let at = null;
  /** @type {(() => void) | null} */
  let stop = null;
  const probe = async () => {
    const probed = await shell.link.ask('probe', { at }).catch(() => null);
    const fields = shell.link.ground?.fields;
    shell.readout.textContent = at && fields && probed ? wordsOf(fields, probed).join(' · ') : '';
  };
  shell.onHover((pick) => {
    at = pick && pick.at.slice(0, 2);
    if (at) return void (stop ??= repeat(probe, PAUSE_MS));
    stop?.();
    stop = null;
    shell.readout.textContent = '';
  });
}
