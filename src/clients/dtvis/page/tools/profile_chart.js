// The chart of a profile: the ground, the ground as it began, and the water.
import { lengthText, roundDown } from '../ui/format.js';
import { COLOURS } from '../view/overlay.js';
import { apart } from './segment.js';

/** @import { Profile } from './profile.js' */
/** @typedef {{pen: CanvasRenderingContext2D, x: (share: number) => number, y: (z: number) => number}} Plot */

const MARGIN = { left: 56, right: 16, top: 18, bottom: 20 };
const LEAST_RANGE_M = 0.2;
const [QUIET, GRID, EARTH, WATER] = ['#a3aeba', '#39434f', '#3d3628', '#24506b'];

/** Round numbers within a range, about so many. @param {number} low @param {number} high @param {number} count */
function ticks(low, high, count) {
  const step = roundDown((high - low) / count || 1);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => Number(((first + i) * step).toFixed(3)));
}

/** @param {Plot} plot @param {number[]} heights */
function trace({ pen, x, y }, heights) {
  pen.beginPath();
  heights.forEach((z, i) => pen.lineTo(x(i / (heights.length - 1)), y(z)));
}

/** @param {Plot} plot @param {number[]} heights @param {number} floor @param {string} colour */
function fillUnder(plot, heights, floor, colour) {
  const { pen, x, y } = plot;
  trace(plot, heights);
  pen.lineTo(x(1), y(floor));
  pen.lineTo(x(0), y(floor));
  Object.assign(pen, { fillStyle: colour }).fill();
}

/** @param {Plot} plot @param {number[]} heights @param {string} colour @param {number[]} dashes */
function stroke(plot, heights, colour, dashes = []) {
  trace(plot, heights);
  plot.pen.setLineDash(dashes);
  Object.assign(plot.pen, { strokeStyle: colour, lineWidth: 1.5 }).stroke();
}

/** @param {Plot} plot @param {number} low @param {number} high @param {number} length */
function drawAxes({ pen, x, y }, low, high, length) {
  Object.assign(pen, { font: '11px system-ui, sans-serif', textBaseline: 'middle', textAlign: 'right' });
  for (const z of ticks(low, high, 2.5)) {
    Object.assign(pen, { fillStyle: GRID }).fillRect(x(0), Math.round(y(z)), x(1) - x(0), 1);
    Object.assign(pen, { fillStyle: QUIET }).fillText(`${z} m`, x(0) - 6, y(z));
  }
  Object.assign(pen, { fillStyle: QUIET, textAlign: 'center' });
  for (const along of ticks(0, length, 5)) pen.fillText(lengthText(along), x(along / (length || 1)), y(low) + 11);
  pen.fillText('A', x(0), 8);
  pen.fillText('B', x(1), 8);
  pen.fillText('Solid: the ground.  Dashed: as it began.  Blue: water.', x(0.5), 8);
}

/** @param {HTMLCanvasElement} canvas @param {Profile} profile */
export function drawProfile(canvas, { from, to, ground, change, water }) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  pen.scale(devicePixelRatio, devicePixelRatio);

  const began = ground.map((z, i) => z - change[i]);
  const surface = ground.map((z, i) => z + water[i]);
  const [least, most] = [Math.min(...ground, ...began), Math.max(...surface, ...began)];
  const spare = Math.max(most - least, LEAST_RANGE_M) / 10;
  const [low, high] = [least - spare, most + spare];
  /** @type {Plot} */
  const plot = {
    pen,
    x: (share) => MARGIN.left + share * (width - MARGIN.left - MARGIN.right),
    y: (z) => MARGIN.top + ((high - z) / (high - low)) * (height - MARGIN.top - MARGIN.bottom),
  };
  fillUnder(plot, surface, low, WATER);
  fillUnder(plot, ground, low, EARTH);
  drawAxes(plot, low, high, apart(from, to));
  stroke(plot, began, QUIET, [4, 4]);
  stroke(plot, ground, COLOURS.accent);
}
