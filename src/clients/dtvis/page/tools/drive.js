// Driving a vehicle of `simHost --remote` by the keyboard.
import { PARAMETER } from '../scene/catalogue.js';
import { button, checkbox, element, field, numberInput, select, setChoices } from '../ui/dom.js';
import { repeat } from '../ui/repeat.js';
import { DEGREE } from '../vector.js';

/** @import { Entity } from '../net/protocol.js' */
/** @import { Shell } from '../shell.js' */
/** @import { Tool } from '../ui/toolbar.js' */

const CONTROLS_MS = 100;
const LISTING_MS = 2000;
const AT_REST_M_S = 0.5;
const NONE = 'There is nothing to drive. Start: simHost --site DIR --vehicle m1a1 --remote';

/** @type {Record<string, string>} */
const KEYS = {
  KeyW: 'ahead', ArrowUp: 'ahead', KeyS: 'back', ArrowDown: 'back',
  KeyA: 'left', ArrowLeft: 'left', KeyD: 'right', ArrowRight: 'right',
};

/** Along the hull; negative is backwards. @param {Entity} entity */
const speedOf = ({ velocity, heading }) => velocity[0] * Math.sin(heading * DEGREE) + velocity[1] * Math.cos(heading * DEGREE);

/** It brakes before it changes direction, and when no key is held. At rest, steering pivots it.
 * @param {Set<string>} held @param {number} speed */
function controlsOf(held, speed) {
  const way = Number(held.has('ahead')) - Number(held.has('back'));
  const steer = Number(held.has('right')) - Number(held.has('left'));
  const rolling = Math.abs(speed) > AT_REST_M_S;
  if (way === 0 && steer !== 0 && !rolling) return { range: 'pivot', throttle: 1, brake: 0, steer };
  const braking = way === 0 || (rolling && way * speed < 0);
  const range = (braking ? speed : way) < 0 ? 'reverse' : 'drive';
  return { range, throttle: Number(!braking), brake: braking ? 0.6 : 0, steer };
}

/** @implements {Tool} */
class Drive {
  id = 'drive';
  label = 'Drive';
  icon = 'M6 14h12a2.5 2.5 0 0 1 0 5H6a2.5 2.5 0 0 1 0-5zM7 14l1.5-4h6l1.5 4M15 11h7';
  hint = 'Hold W A S D, or the arrows, to drive. It brakes when you let go.';
  changes = true;

  /** @type {Set<string>} */
  #held = new Set();
  /** @type {(() => void)[]} */
  #stops = [];
  #vehicle = select([], () => this.#board());
  #blade = checkbox();
  #depth = numberInput(0.2, -2, 2);
  #state = element('p', { id: 'drive-state' });
  #bladeControls = element('div', { hidden: '' }, field('Blade down', this.#blade), field('Depth (m)', this.#depth));
  #bridgeControls = element('div', { class: 'row', hidden: '' });
  #controls = element('div', { hidden: '' });
  #shell;

  /** @param {Shell} shell */
  constructor(shell) {
    this.#shell = shell;
    this.#vehicle.className = 'wide';
    const order = (/** @type {string} */ name) => () => this.#send(name);
    this.#bridgeControls.append(button('Launch bridge', order('launch')), button('Recover', order('recover')));
    this.#controls.append(field('Vehicle', this.#vehicle), this.#bladeControls, this.#bridgeControls);
    this.options = element('div', {}, this.#controls, this.#state);
    addEventListener('blur', () => this.#held.clear());
  }

  taken() {
    this.#stops = [repeat(() => this.#list(), LISTING_MS), repeat(() => this.#send('none'), CONTROLS_MS)];
  }

  dropped() {
    for (const stop of this.#stops.splice(0)) stop();
    this.#held.clear();
    setChoices(this.#vehicle, []);
  }

  /** @param {KeyboardEvent} event */
  key(event) {
    const meaning = KEYS[event.code];
    if (!meaning || !this.#vehicle.value) return false;
    if (event.type === 'keydown') this.#held.add(meaning);
    else this.#held.delete(meaning);
    return true;
  }

  #board() {
    this.#shell.follow(this.#vehicle.value);
    this.#shell.canvas.focus();
  }

  async #list() {
    const { link } = this.#shell;
    /** @type {{ids: string[]}} */
    const { ids } = await link.ask('drivable');
    if (this.#stops.length === 0) return; // it was put down meanwhile
    const before = this.#vehicle.value;
    const vehicles = link.entities.filter(({ id }) => ids.includes(id));
    if (`${vehicles.map(({ id }) => id)}` !== `${[...this.#vehicle.options].map(({ value }) => value)}`)
      setChoices(this.#vehicle, vehicles.map(({ id, marking }) => [id, `${marking}, ${id}`]));
    this.#controls.hidden = vehicles.length === 0;
    if (vehicles.length === 0) this.#state.textContent = NONE;
    else if (this.#vehicle.value !== before) this.#board();
  }

  /** @param {string} order */
  async #send(order) {
    const { link } = this.#shell;
    const entity = link.entities.find(({ id }) => id === this.#vehicle.value);
    if (!entity) return;
    this.#bladeControls.hidden = !entity.parts.has(PARAMETER.bladeZ);
    this.#bridgeControls.hidden = !entity.parts.has(PARAMETER.launcher);
    const speed = speedOf(entity);
    const heading = Math.round(entity.heading + 360) % 360;
    const blade = this.#blade.checked ? { blade: this.#depth.valueAsNumber } : {};
    this.#state.textContent = await link.ask('drive', { id: entity.id, ...controlsOf(this.#held, speed), ...blade, order }).then(
      () => `${Math.round(Math.abs(speed) * 3.6)} km/h, heading ${heading}°`,
      ({ message }) => `Not driving: ${message}.`,
    );
  }
}

/** @param {Shell} shell @returns {Tool} */
export const driveTool = (shell) => new Drive(shell);
