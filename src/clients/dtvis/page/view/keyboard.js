// Steering by keys that are held down.
import { add, axesOf, scale } from '../vector.js';

/** @import { Shell } from '../shell.js' */

/** @typedef {'ahead' | 'right' | 'turn' | 'tilt' | 'zoom'} Motion */
/** By place on the keyboard, whatever its layout. @type {Record<string, [Motion, number]>} */
const MOTIONS = {
  ArrowUp: ['ahead', 1], ArrowDown: ['ahead', -1], ArrowRight: ['right', 1], ArrowLeft: ['right', -1],
  KeyW: ['ahead', 1], KeyS: ['ahead', -1], KeyD: ['right', 1], KeyA: ['right', -1],
  KeyE: ['turn', 1], KeyQ: ['turn', -1], KeyR: ['tilt', 1], KeyF: ['tilt', -1],
};
/** By meaning. @type {Record<string, [Motion, number]>} */
const ZOOMS = { '+': ['zoom', 1], '=': ['zoom', 1], PageUp: ['zoom', 1], '-': ['zoom', -1], PageDown: ['zoom', -1] };

const REACHES_PER_S = 0.7;
const TURN_PER_S = 1.2;
const ZOOM_PER_S = 1.6;
/** What a press is worth at once, so that a tap counts however slow the frames are. */
const TAP_S = 0.03;
const LONGEST_STEP_S = 0.2;

export class Keyboard {
  /** @type {Map<string, [Motion, number]>} */
  #held = new Map();
  #hurried = false;
  #steppedMs = 0;
  #shell;

  /** @param {Shell} shell */
  constructor(shell) {
    this.#shell = shell;
    const { keys, camera } = shell;
    keys.addFilter((event) => this.#take(event));
    addEventListener('blur', () => this.#held.clear());
    keys.list('Moving', 'Arrows or W A S D', 'Move; with Shift, faster');
    keys.list('Moving', 'Q E', 'Turn');
    keys.list('Moving', 'R F', 'Tilt');
    keys.list('Moving', '+ −', 'Zoom; in flight, go down and up');
    keys.bind('Moving', 'Enter', 'Click at the middle', () => shell.clickAt(camera.width / 2, camera.height / 2, false));
  }

  /** @param {KeyboardEvent} event */
  #take(event) {
    const motion = ZOOMS[event.key] ?? MOTIONS[event.code];
    this.#hurried = event.shiftKey && motion?.[0] !== 'zoom';
    if (event.type === 'keyup') return this.#held.delete(event.code);
    if (motion || event.key === 'Enter') this.#shell.canvas.classList.add('keyed');
    if (!motion || this.#held.has(event.code)) return Boolean(motion);
    this.#held.set(event.code, motion);
    this.#steppedMs = performance.now();
    this.#apply(motion, TAP_S);
    return true;
  }

  /** Call before each frame. @param {number} nowMs */
  step(nowMs) {
    const seconds = Math.min((nowMs - this.#steppedMs) / 1000, LONGEST_STEP_S);
    this.#steppedMs = nowMs;
    for (const motion of this.#held.values()) this.#apply(motion, seconds * (this.#hurried ? 3 : 1));
  }

  /** @param {[Motion, number]} motion @param {number} seconds */
  #apply([motion, sign], seconds) {
    const { camera } = this.#shell;
    const amount = sign * seconds;
    this.#shell.steer((rig) => {
      const axes = rig.mode === 'fly' ? camera.axes : axesOf(rig.heading, 0);
      const metres = amount * rig.reach * REACHES_PER_S * (rig.mode === 'fly' ? 2 : 1);
      if (motion === 'turn' || (motion === 'right' && rig.attached)) rig.turn(amount * TURN_PER_S, 0);
      else if (motion === 'tilt' || (motion === 'ahead' && rig.attached)) rig.turn(0, amount * TURN_PER_S * 0.6);
      else if (motion !== 'zoom') rig.shift(scale(motion === 'ahead' ? axes.forward : axes.right, metres));
      else if (rig.mode === 'fly') rig.at = add(rig.at, [0, 0, -metres]);
      else rig.zoom(Math.exp(-amount * ZOOM_PER_S));
    });
    this.#shell.hoverAt([camera.width / 2, camera.height / 2]);
  }
}
