// Every layer's value under the cursor, in the status bar. It stays current while the cursor rests.
import { element } from '../ui/dom.js';
import { brief } from '../ui/format.js';
import { repeat } from '../ui/repeat.js';

/** @import { Field } from '../net/protocol.js' */
/** @typedef {{values: (number | null)[], reason?: string, lat?: number, lon?: number}} Probed */

const PAUSE_MS = 120;

/** The elevation is among the coordinates, and an amount of nothing is left out.
 * @param {Field[]} fields @param {Probed} probed @returns {string[][]} labels and values */
function readingsOf(fields, { values, reason, lat, lon }) {
  const valueOf = (/** @type {string} */ wanted) => values[fields.findIndex(({ name }) => name === wanted)] ?? 0;
  const readings = fields.flatMap(({ name, title, kind, unit, classes }, number) => {
    const value = values[number];
    if (number === 0 || value === null || name === 'water_u' || name === 'water_v') return [];
    if (classes) return [[title, `${classes[value] ?? value}${kind === 'mobility' && reason ? `: ${reason}` : ''}`]];
    return value === 0 && unit === 'm' ? [] : [[title, `${brief(value)} ${unit}`]];
  });
  const flow = Math.hypot(valueOf('water_u'), valueOf('water_v'));
  if (flow > 0) readings.push(['Flow', `${brief(flow)} m/s`]);
  if (lat !== undefined && lon !== undefined) readings.push(['lat', lat.toFixed(6)], ['lon', lon.toFixed(6)]);
  return readings;
}

/** @param {import('../shell.js').Shell} shell */
export function installProbe(shell) {
  /** @type {number[] | null} */
  let at = null;
  /** @type {(() => void) | null} */
  let stop = null;
  const probe = async () => {
    const fields = shell.link.ground?.fields ?? [];
    const shown = fields.findIndex(({ name }) => name === shell.settings.layer);
    const probed = await shell.link.ask('probe', { at, shown }).catch(() => null);
    const readings = at && probed ? readingsOf(fields, probed) : [];
    shell.readout.replaceChildren(...readings.flatMap(([label, value]) => [element('span', { class: 'quiet' }, `${label} `), value]));
  };
  shell.onHover((pick) => {
    at = pick && pick.at.slice(0, 2);
    if (at) return void (stop ??= repeat(probe, PAUSE_MS));
    stop?.();
    stop = null;
    shell.readout.textContent = '';
  });
}
