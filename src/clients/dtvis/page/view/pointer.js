// Steering by mouse and by touch. A press that does not move is a click, and goes to the tool.
import { add, scale, subtract } from '../vector.js';

/** @import { Shell } from '../shell.js' */
/** @import { Vector } from '../vector.js' */

const CLICK_PIXELS = 4;
const TURN_PER_PIXEL = 0.005;
const ZOOM_PER_PIXEL = 0.0018;
const PIXELS_PER_LINE = 33;

export class Pointer {
  /** Those that are down. @type {Map<number, [number, number]>} */
  #down = new Map();
  #travel = 0;
  #turning = false;
  /** The point of the ground that a drag has hold of. @type {Vector | null} */
  #held = null;
  #shell;

  /** @param {Shell} shell */
  constructor(shell) {
    this.#shell = shell;
    const { canvas, keys } = shell;
    canvas.addEventListener('pointerdown', (event) => this.#press(event));
    canvas.addEventListener('pointermove', (event) => this.#move(event));
    canvas.addEventListener('pointerup', (event) => this.#release(event));
    canvas.addEventListener('pointercancel', (event) => this.#release(event));
    canvas.addEventListener('pointerleave', () => shell.hoverAt(null));
    canvas.addEventListener('contextmenu', (event) => event.preventDefault());
    canvas.addEventListener('wheel', (event) => this.#wheel(event), { passive: false });
    keys.list('Pointer', 'Drag', 'Move; in flight or a seat, look about');
    keys.list('Pointer', 'Right or Shift drag', 'Turn and tilt');
    keys.list('Pointer', 'Wheel or pinch', 'Zoom');
    keys.list('Pointer', 'Click', 'Use the tool, or follow an entity');
  }

  /** @param {PointerEvent} event */
  #press(event) {
    const { canvas, rig } = this.#shell;
    canvas.setPointerCapture(event.pointerId);
    canvas.classList.remove('keyed');
    if (this.#down.size === 0) this.#travel = 0;
    this.#down.set(event.pointerId, [event.offsetX, event.offsetY]);
    this.#turning = event.button !== 0 || event.shiftKey || rig.firstPerson || rig.attached;
    this.#held = this.#shell.pick(event.offsetX, event.offsetY)?.at ?? null;
  }

  /** @param {PointerEvent} event */
  #move(event) {
    /** @type {[number, number]} */
    const now = [event.offsetX, event.offsetY];
    const before = this.#down.get(event.pointerId);
    if (!before) return this.#shell.hoverAt(now);
    this.#down.set(event.pointerId, now);
    const [dx, dy] = [now[0] - before[0], now[1] - before[1]];
    this.#travel += Math.hypot(dx, dy);
    if (this.#travel < CLICK_PIXELS) return;

    const other = [...this.#down].find(([id]) => id !== event.pointerId)?.[1];
    this.#shell.canvas.classList.add('dragging');
    this.#shell.steer((rig) => {
      const rate = rig.firstPerson ? -1 / this.#shell.camera.focal : TURN_PER_PIXEL;
      if (other) this.#pinch(other, before, now);
      else if (this.#turning) rig.turn(dx * rate, -dy * rate);
      else rig.shift(this.#dragged(before, now));
      rig.holdHeight();
    });
  }

  /** @param {number[]} still @param {number[]} before @param {number[]} now */
  #pinch(still, before, now) {
    const [a, b] = [before, now].map(([x, y]) => [x - still[0], y - still[1]]);
    this.#shell.rig.zoom((Math.hypot(...a) + 1) / (Math.hypot(...b) + 1));
    this.#shell.rig.turn(Math.atan2(a[1], a[0]) - Math.atan2(b[1], b[0]), (before[1] - now[1]) * TURN_PER_PIXEL * 0.5);
  }

  /** The level move that keeps the held point under the pointer.
   * @param {[number, number]} before @param {[number, number]} now */
  #dragged(before, now) {
    const { camera, rig } = this.#shell;
    const drop = Math.max(camera.eye[2] - (this.#held ?? rig.at)[2], rig.distance / 50);
    // Near the horizon a pixel is any distance at all.
    const onLevel = (/** @type {Vector} */ ray) => scale(ray, drop / Math.max(-ray[2], 0.08));
    const [x, y] = subtract(onLevel(camera.ray(...before)), onLevel(camera.ray(...now)));
    return /** @type {Vector} */ ([x, y, 0]);
  }

  /** @param {PointerEvent} event */
  #release(event) {
    if (!this.#down.delete(event.pointerId)) return;
    this.#shell.canvas.classList.remove('dragging');
    const clicked = event.type === 'pointerup' && event.button === 0 && this.#travel < CLICK_PIXELS;
    if (clicked) this.#shell.clickAt(event.offsetX, event.offsetY, event.shiftKey);
    else if (!this.#turning) this.#repivot();
  }

  /** Makes the ground at the middle of the picture the point to turn about. */
  #repivot() {
    const { camera, rig } = this.#shell;
    const middle = this.#shell.pick(camera.width / 2, camera.height / 2);
    if (middle && rig.circling) this.#shell.steer(() => rig.pivotOn(middle.at));
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    const { camera } = this.#shell;
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_LINE);
    const picked = this.#shell.pick(event.offsetX, event.offsetY)?.at;
    this.#shell.steer((rig) => {
      rig.zoom(Math.exp(pixels * ZOOM_PER_PIXEL), picked ?? add(camera.eye, camera.axes.forward, rig.distance));
    });
    this.#repivot();
  }
}
