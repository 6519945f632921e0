// The ground along a line, as a chart under the picture.
import { element, table } from '../ui/dom.js';
import { brief, lengthText } from '../ui/format.js';
import { drawProfile } from './profile_chart.js';
import { apart } from './segment.js';
import { watchedLine } from './watched_line.js';

/** @import { Shell } from '../shell.js' */
/** @import { Tool } from '../ui/toolbar.js' */
/** @import { Point } from './segment.js' */
/** @typedef {{from: Point, to: Point, ground: number[], change: number[], water: number[]}} Profile */

/** @param {Profile} profile @returns {[string, string][]} */
function figuresOf({ from, to, ground, change, water }) {
  const step = apart(from, to) / (ground.length - 1);
  const grades = ground.slice(1).map((z, i) => Math.abs(z - ground[i]) / (step || 1));
  return [
    ['Length', lengthText(apart(from, to))],
    ['Rise', `${brief(ground[ground.length - 1] - ground[0])} m`],
    ['Steepest', `${brief(Math.round(100 * Math.max(...grades)))}%`],
    ['Deepest cut', `${brief(-Math.min(0, ...change))} m`],
    ['Highest fill', `${brief(Math.max(0, ...change))} m`],
    ['Deepest water', `${brief(Math.max(...water))} m`],
  ];
}

/** @param {Shell} shell @returns {Tool} */
export function profileTool(shell) {
  const figures = element('div', { id: 'profile-figures' });
  const chart = element('canvas', { role: 'img', 'aria-label': 'The ground along the line' });
  const strip = element('div', { id: 'profile', hidden: '' }, chart);
  shell.addStrip(strip);
  /** @type {Profile | null} */
  let shown = null;
  const draw = () => shown && drawProfile(chart, shown);
  new ResizeObserver(draw).observe(chart);

  const show = (/** @type {Profile | null} */ profile) => {
    shown = profile;
    strip.hidden = !profile;
    figures.replaceChildren(profile ? table(figuresOf(profile)) : '');
    shell.overlay.set('profile', !profile ? [] : [
      { kind: 'line', points: [profile.from, profile.to] },
      { kind: 'marker', at: profile.from, label: 'A' },
      { kind: 'marker', at: profile.to, label: 'B' },
    ]);
    draw();
  };
  const measure = async (/** @type {Point} */ from, /** @type {Point} */ to) => ({ ...(await shell.link.ask('profile', { from, to })), from, to });
  const { handlers, clearing } = watchedLine(shell, measure, show);
  return {
    id: 'profile',
    label: 'Profile',
    icon: 'M3 4v16h18M3 14l4-5 4 6 4-8 6 5',
    hint: 'Click the two ends of a line. The chart follows the ground as it changes.',
    options: element('div', {}, figures, element('p', {}, clearing)),
    ...handlers,
  };
}
