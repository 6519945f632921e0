// The bar at the foot: whether the site is there, the place under the cursor, the scale and north.
import { describe, labelOf } from '../scene/entities.js';
import { byId, element, icon } from './dom.js';
import { lengthText, roundDown } from './format.js';
import { showState } from './notices.js';

/** @import { Link } from '../net/link.js' */
/** @import { Shell } from '../shell.js' */

const SCALE_BAR_PIXELS = 90;

/** @param {Link} link */
function showConnection({ connected, farewell, ended, services, hello, seconds }) {
  const retry = 'This page will reconnect by itself.';
  const anew = 'If it starts again, open the new address that it prints.';
  if (ended) showState('Stopped', `dtvis has stopped. ${anew}`);
  else if (!connected) showState('Disconnected', farewell ? `dtvis says: ${farewell}. ${retry}` : `dtvis does not answer, and this page keeps trying. ${anew}`);
  else if (!services.terrain) showState('Site down', `The site is down: its Terrain Service is not running. ${retry}`);
  else if (seconds !== null) showState('Past');
  else showState(`Live${services.entity ? '' : ', without entities'}${hello?.readOnly ? ', read only' : ''}`);
}

/** @param {import('../view/picking.js').Pick | null} pick */
function showPlace(pick) {
  const parts = pick?.at.flatMap((value, axis) => [element('span', { class: 'quiet' }, `${'xyz'[axis]} `), value.toFixed(2)]) ?? [];
  if (pick?.entity) parts.push(element('span', { class: 'quiet' }, `${describe(pick.entity)} `), labelOf(pick.entity));
  else if (pick?.solid) parts.push(element('span', { class: 'quiet' }, `${pick.solid.kind} `), pick.solid.material);
  byId('place').replaceChildren(...parts);
}

/** @param {Shell} shell @param {SVGElement} needle */
function showBearings({ camera, rig }, needle) {
  const { right } = camera.axes;
  needle.style.rotate = `${Math.atan2(right[1], right[0]).toFixed(3)}rad`;
  const [text, bar] = /** @type {HTMLElement[]} */ ([...byId('scale').children]);
  const metresPerPixel = rig.distance / camera.focal;
  const metres = roundDown(SCALE_BAR_PIXELS * metresPerPixel);
  byId('scale').hidden = rig.firstPerson;
  text.textContent = lengthText(metres);
  bar.style.width = `${Math.round(metres / metresPerPixel)}px`;
}

/** @param {Shell} shell */
export function installStatusBar(shell) {
  const { link } = shell;
  link.on('connection', (connected) => connected || showConnection(link));
  link.on('services', () => showConnection(link));
  link.on('time', () => showConnection(link));
  link.on('hello', ({ site }) => (document.title = site ? `${site} · Dynamic Terrain` : 'Dynamic Terrain'));
  shell.onHover(showPlace);

  const needle = byId('north').appendChild(icon('M12 3l5.5 17-5.5-4-5.5 4z'));
  byId('north').addEventListener('click', () => shell.steer((rig) => (rig.heading = 0)));
  shell.on('frame', () => showBearings(shell, needle));
}
