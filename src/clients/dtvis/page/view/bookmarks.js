// The view in the address's fragment, so that a link or a reload restores it; and the starting view.
import { DEFAULTS } from '../settings.js';
import { DEGREE } from '../vector.js';
import { MODES } from './rig.js';

/** @import { Shell } from '../shell.js' */

const QUIET_MS = 400;

/** @param {Shell} shell */
export function linkOf({ rig, settings }) {
  const round = (/** @type {number} */ value) => Number(value.toFixed(2));
  const at = [rig.at[0], rig.at[1], rig.circling ? rig.lift : rig.at[2]].map(round);
  const members = Object.entries({
    view: rig.mode, at, distance: round(rig.distance), heading: round(rig.heading / DEGREE), pitch: round(rig.pitch / DEGREE),
    ...(rig.attached && { entity: rig.entity, seat: rig.seat }),
    ...Object.fromEntries(Object.entries(settings).filter(([name, value]) => !Object.is(value, Reflect.get(DEFAULTS, name)))),
  });
  return `#${members.map(([name, value]) => `${name}=${encodeURIComponent(`${value}`).replace(/%2C|%3A/g, decodeURIComponent)}`).join('&')}`;
}

/** The view that vis.cfg gives, or else the whole terrain. @param {Shell} shell */
export function goHome(shell) {
  const ground = shell.link.ground;
  if (!ground) return;
  shell.steer((rig) => {
    rig.extent = ground.extent;
    rig.frame(ground.view?.area ?? ground.extent);
    if (!ground.view?.eye) return;
    // With no rotation the report's eye looks straight down, with north at the top.
    const [[x, y, z], [tilt, , turn]] = [ground.view.eye, ground.view.rotation];
    Object.assign(rig, { mode: 'fly', at: [x, y, z], heading: turn * DEGREE, pitch: (Math.abs(tilt) - 90) * DEGREE });
  });
}

/** Whatever is missing from the fragment, or makes no sense, is as it would be without one.
 * @param {Shell} shell @param {string} address */
function restore(shell, address) {
  const members = new URLSearchParams(new URL(address).hash.slice(1));
  const number = (/** @type {string | null | undefined} */ text, /** @type {number} */ otherwise) =>
    text && Math.abs(Number(text)) < 1e9 ? Number(text) : otherwise;

  const settings = Object.entries(DEFAULTS).map(([name, usual]) => {
    const text = members.get(name);
    if (typeof usual === 'number') return [name, number(text, usual)];
    return [name, text === null ? usual : typeof usual === 'boolean' ? text === 'true' : text];
  });
  shell.set(Object.fromEntries(settings));

  goHome(shell);
  shell.steer((rig) => {
    const at = members.get('at')?.split(',');
    rig.mode = MODES.find((mode) => mode === members.get('view')) ?? (at ? 'orbit' : rig.mode);
    if (at) rig.at = [number(at[0], rig.at[0]), number(at[1], rig.at[1]), (rig.lift = number(at[2], 0))];
    rig.distance = number(members.get('distance'), rig.distance);
    rig.heading = number(members.get('heading'), rig.heading / DEGREE) * DEGREE;
    rig.pitch = number(members.get('pitch'), rig.pitch / DEGREE) * DEGREE;
    rig.entity = members.get('entity') ?? '';
    rig.seat = number(members.get('seat'), 0);
  });
}

/** @param {Shell} shell */
export function installBookmarks(shell) {
  let timer = 0;
  const keep = () => {
    clearTimeout(timer);
    timer = setTimeout(() => history.replaceState(null, '', linkOf(shell)), QUIET_MS);
  };
  const arrive = (/** @type {string} */ address) => {
    restore(shell, address);
    clearTimeout(timer);
    history.replaceState(null, '', address);
  };
  shell.link.on('ground', () => arrive(location.href));
  // By now the timer may have written the old view over the new address.
  addEventListener('hashchange', ({ newURL }) => arrive(newURL));
  shell.on('steered', keep);
  shell.on('settings', keep);
}
