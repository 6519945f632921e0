// The time slider: the ground at any moment of the site's history.
import { button, element } from '../ui/dom.js';
import { repeat } from '../ui/repeat.js';

/** @import { Moment } from '../net/protocol.js' */
/** @import { Shell } from '../shell.js' */
/** @typedef {{start: number, end: number, changes: number[]}} Span */

const STEPS = 1000;
const PAUSE_MS = 2000;
const DAY_S = 86400;

class Timeline {
  /** @type {Span} */
  #span = { start: 0, end: 0, changes: [] };
  /** @type {Moment} */
  #moment = { seconds: null };
  /** Where the user has gone since the last request; undefined if nowhere. @type {number | null | undefined} */
  #wanted;
  #waiting = false;

  #slider = element('input', { id: 'time-slider', type: 'range', min: '0', max: `${STEPS}`, 'aria-label': 'Time' });
  #bars = element('canvas', { height: '16', 'aria-hidden': 'true' });
  #words = element('span', { id: 'time-words', class: 'quiet' });
  #earlier = button('‹', () => this.#stepBack(), { id: 'time-earlier', title: 'One change back', 'aria-label': 'One change back' });
  #later = button('›', () => this.#go(this.#moment.next ?? null), { id: 'time-later', title: 'One change on', 'aria-label': 'One change on' });
  #live = button('Live', () => this.#go(null), { id: 'time-live' });
  #strip;
  #shell;

  /** @param {Shell} shell */
  constructor(shell) {
    this.#shell = shell;
    const track = element('div', { class: 'track' }, this.#bars, this.#slider);
    this.#strip = element('div', { id: 'timeline', hidden: '' }, this.#earlier, this.#later, track, this.#words, this.#live);
    shell.addStrip(this.#strip);
    this.#slider.addEventListener('input', () => {
      const { start, end } = this.#span;
      const share = this.#slider.valueAsNumber / STEPS;
      this.#go(share < 1 ? start + share * (end - start) : null);
    });
    shell.link.on('time', (moment) => this.#arrive(moment));
    shell.link.on('connection', () => (this.#waiting = false));
    let stop = () => {};
    shell.link.on('ground', () => {
      stop();
      stop = repeat(() => this.#renewSpan(), PAUSE_MS);
    });
  }

  /** While the past is shown the slider keeps its scale, so that it does not move under the hand. */
  async #renewSpan() {
    /** @type {Span} */
    const span = await this.#shell.link.ask('history');
    if (!this.#strip.hidden && (this.#moment.seconds !== null || this.#waiting)) return;
    this.#span = span;
    this.#strip.hidden = false;
    const { changes } = span;
    const pen = /** @type {CanvasRenderingContext2D} */ (Object.assign(this.#bars, { width: 4 * changes.length }).getContext('2d'));
    const most = Math.max(1, ...changes);
    pen.fillStyle = '#6b7785';
    changes.forEach((count, i) => pen.fillRect(4 * i, pen.canvas.height, 3, -pen.canvas.height * Math.sqrt(count / most)));
    this.#show();
  }

  #stepBack() {
    this.#go(this.#moment.seconds === null ? this.#span.end - 1e-6 : this.#moment.previous ?? this.#span.start);
  }

  /** One request is under way at a time, and only the newest wish waits. @param {number | null} seconds */
  #go(seconds) {
    this.#wanted = this.#waiting ? seconds : undefined;
    if (!this.#waiting) this.#shell.link.showTime(seconds);
    this.#waiting = true;
  }

  /** @param {Moment} moment */
  #arrive(moment) {
    this.#moment = moment;
    this.#waiting = false;
    if (moment.error) this.#shell.notify(moment.error, true);
    if (this.#wanted !== undefined) this.#go(this.#wanted);
    this.#show();
  }

  #show() {
    const { start, end, changes } = this.#span;
    const { seconds, previous, program, cause } = this.#moment;
    const count = changes.reduce((sum, each) => sum + each, 0);
    const clock = (/** @type {number} */ time) =>
      new Date(1000 * time).toLocaleString('en-GB', { timeStyle: 'medium', dateStyle: Date.now() / 1000 - start > DAY_S ? 'short' : undefined });
    const words = seconds === null
      ? `${count.toLocaleString('en')} ${count === 1 ? 'change' : 'changes'} since ${clock(start)}`
      : `${clock(seconds)}, ${program ? `after ${program}${cause ? `: ${cause}` : ''}` : 'the start'}`;
    this.#words.textContent = this.#words.title = words;
    this.#slider.setAttribute('aria-valuetext', seconds === null ? 'Live' : words);
    if (!this.#waiting) this.#slider.valueAsNumber = seconds === null ? STEPS : Math.min(STEPS - 1, (STEPS * (seconds - start)) / (end - start || 1));
    this.#slider.disabled = count === 0;
    this.#earlier.disabled = seconds === null ? count === 0 : previous === undefined;
    this.#later.disabled = seconds === null;
    this.#live.setAttribute('aria-pressed', `${seconds === null}`);
  }
}

/** @param {Shell} shell */
export const installTimeline = (shell) => void new Timeline(shell);
