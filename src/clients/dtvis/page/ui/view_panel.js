// Chooses the kind of view, and keeps one as a link or a picture.
import { goHome, linkOf } from '../view/bookmarks.js';
import { savePicture } from '../view/picture.js';
import { button, byId, element } from './dom.js';
import { settingSwitch } from './switches.js';

/** @import { Shell } from '../shell.js' */

/** @type {[import('../view/rig.js').Mode, string, string][]} */
const MODES = [['orbit', 'Orbit', 'o'], ['top', 'Top-down', 't'], ['fly', 'Free flight', 'g']];

/** @param {Shell} shell */
function modeButtons(shell) {
  const buttons = MODES.map(([mode, label, key]) => {
    const choose = () => shell.steer((rig) => rig.setMode(mode));
    shell.keys.bind('Views', key, label, choose);
    return button(label, choose);
  });
  shell.on('steered', () => buttons.forEach((each, i) => each.setAttribute('aria-pressed', `${MODES[i][0] === shell.rig.mode}`)));
  return element('div', { class: 'row' }, ...buttons);
}

/** @param {Shell} shell */
async function copyLink(shell) {
  history.replaceState(null, '', linkOf(shell));
  try {
    await navigator.clipboard.writeText(location.href);
    shell.notify('Copied. Whoever has the link can do all that you can here.');
  } catch {
    shell.notify('The address bar holds the link to this view.');
  }
}

/** @param {Shell} shell */
function showStatistics({ settings, painter, link }) {
  byId('statistics').hidden = !settings.statistics;
  if (!settings.statistics) return;
  const { frames, triangles, drawCalls, chunks, squares, milliseconds } = painter.statistics;
  const rows = {
    'frames drawn': frames, 'ms of script': milliseconds.toFixed(1), triangles, 'draw calls': drawCalls, chunks,
    'squares held': squares, entities: link.entities.length, 'kB received': Math.round(link.bytesReceived / 1000),
  };
  byId('statistics').textContent = Object.entries(rows).map(([name, value]) => `${`${value}`.padStart(8)} ${name}`).join('\n');
}

/** @param {Shell} shell */
export function installViewPanel(shell) {
  const [home, save] = [() => goHome(shell), () => savePicture(shell)];
  const content = element(
    'div', {},
    modeButtons(shell),
    element('div', { class: 'row' }, button('Back to the starting view', home)),
    settingSwitch(shell, 'wireframe', 'Wireframe', 'x'),
    settingSwitch(shell, 'statistics', 'Frame statistics', 'z'),
    element('div', { class: 'row' }, button('Copy a link', () => copyLink(shell)), button('Save a picture', save)),
  );
  shell.addPanel({ id: 'view', label: 'View', key: 'v', content });
  shell.keys.bind('Views', 'Home', 'The starting view', home);
  shell.keys.bind('Views', 'p', 'Save a picture', save);
  shell.on('frame', () => showStatistics(shell));
}
