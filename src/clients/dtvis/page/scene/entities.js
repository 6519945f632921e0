// What the entities are, where they are at a moment between two reports, and which are shown.
import { DEGREE, add, axesOf, clamp, fromBody, turned } from '../vector.js';
import { MODELS, PARAMETER, modelOf } from './catalogue.js';
import { seatsOf } from './seats.js';

/** @import { Link } from '../net/link.js' */
/** @import { Entity } from '../net/protocol.js' */
/** @import { Settings } from '../settings.js' */
/** @import { Vector } from '../vector.js' */

const FORCES = ['other', 'friendly', 'opposing', 'neutral'];
const DOMAINS = ['', 'land', 'air', 'surface', 'subsurface', 'space'];
const DAMAGE = ['', 'slightly damaged', 'damaged', 'destroyed'];
const [LAND, AIR] = [1, 2];
const MUNITION = 2;

/** An entity is carried on by its velocity for this long after a report, and no further. */
const COASTING_S = 0.25;
/** With no report for this long it is not moving, whatever its velocity: the exercise is frozen. */
const STALE_S = 1;
const LEAST_INTERVAL_S = 0.08;
const MOST_TURN_DEG_S = 90;

/** 0 other, 1 friendly, 2 opposing, 3 neutral; DIS numbers further forces in the same turn.
 * @param {Entity} entity */
export const sideOf = ({ force }) => (force === 0 ? 0 : ((force - 1) % 3) + 1);

/** From 0, none, to 3, destroyed. @param {Entity} entity */
export const damageOf = ({ appearance }) => (appearance >> 3) & 3;

/** @param {Entity} entity */
export const labelOf = ({ marking, name, id }) => marking.trim() || name || id;

/** @param {Entity} entity */
export function describe(entity) {
  return [FORCES[sideOf(entity)], entity.name || modelOf(entity), DAMAGE[damageOf(entity)]].join(' ').trim();
}

/** Whether it has every word of a filter, and none of those that start with a minus.
 * @param {Entity} entity @param {string[]} words in lower case */
function passes(entity, words) {
  const { marking, id, type } = entity;
  const text = [marking, id, type.join('.'), DOMAINS[type[1]], modelOf(entity), describe(entity)].join(' ').toLowerCase();
  return words.every((word) => (word.length > 1 && word[0] === '-' ? !text.includes(word.slice(1)) : text.includes(word)));
}

export class Entities {
  /** @type {Entity[] | null} */
  #shown = null;
  #filter = '';
  #reportedMs = -Infinity;
  /** @type {WeakMap<Entity, {heading: number, rate: number}>} */
  #turns = new WeakMap();
  #aheadS = 0;
  #link;
  #settings;
  #heightAt;

  /** @param {Link} link @param {Settings} settings @param {(x: number, y: number) => number} heightAt */
  constructor(link, settings, heightAt) {
    this.#heightAt = heightAt;
    this.#link = link;
    this.#settings = settings;
    link.on('entities', () => {
      this.#shown = null;
      this.#noteTurns(performance.now());
    });
  }

  /** A report has no rate of turn, so it is taken from the last two. @param {number} nowMs */
  #noteTurns(nowMs) {
    const seconds = Math.max((nowMs - this.#reportedMs) / 1000, LEAST_INTERVAL_S);
    this.#reportedMs = nowMs;
    for (const entity of this.#link.entities) {
      const { heading } = entity;
      const change = ((heading - (this.#turns.get(entity)?.heading ?? heading) + 540) % 360) - 180;
      this.#turns.set(entity, { heading, rate: clamp(change / seconds, -MOST_TURN_DEG_S, MOST_TURN_DEG_S) });
    }
  }

  /** Those that pass the filter. */
  get shown() {
    const { filter } = this.#settings;
    if (this.#shown && filter === this.#filter) return this.#shown;
    const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
    const all = this.#link.entities;
    this.#filter = filter;
    return (this.#shown = words.length > 0 ? all.filter((entity) => passes(entity, words)) : all);
  }

  /** Whether it is being carried on from its report, and so needs another frame.
   * @param {Entity} entity */
  isCoasting(entity) {
    return this.#aheadS > 0 && (entity.velocity.some(Boolean) || Boolean(this.#turns.get(entity)?.rate));
  }

  /** Sets the moment that positions are for. @param {number | null} nowMs null for the report's own */
  advance(nowMs) {
    const ageS = nowMs === null ? Infinity : (nowMs - this.#reportedMs) / 1000;
    this.#aheadS = ageS < STALE_S ? Math.min(ageS, COASTING_S) : 0;
  }

  /** @param {string} id */
  find(id) {
    return this.#link.entities.find((entity) => entity.id === id);
  }

  /** Another simulator's terrain may lie far below ours, so what flies is kept from going under it.
   * @param {Entity} entity */
  #clampedZ({ x, y, z, groundZ, type: [kind, domain] }) {
    if (kind === MUNITION || domain === AIR) return Math.max(z, this.#heightAt(x, y));
    return domain === LAND ? groundZ : z;
  }

  /** @param {Entity} entity @returns {Vector} */
  positionOf(entity) {
    const { x, y, z, velocity } = entity;
    return add([x, y, this.#settings.clamped ? this.#clampedZ(entity) : z], [velocity[0], velocity[1], velocity[2]], this.#aheadS);
  }

  /** @param {Entity} entity */
  axesOf(entity) {
    const heading = entity.heading + (this.#turns.get(entity)?.rate ?? 0) * this.#aheadS;
    return axesOf(heading * DEGREE, entity.pitch * DEGREE, entity.roll * DEGREE);
  }

  /** Its middle, and the eye and the axes of one of its seats.
   * @param {string} id @param {number} seatNumber */
  mountOf(id, seatNumber) {
    const entity = this.find(id);
    if (!entity) return null;
    const model = modelOf(entity);
    const seats = seatsOf(model);
    const { eye, part } = seats[seatNumber] ?? seats[0];
    const hull = this.axesOf(entity);
    const azimuth = part ? (entity.parts.get(PARAMETER.turretAzimuth) ?? 0) : 0;
    const elevation = part === 'gun' ? (entity.parts.get(PARAMETER.gunElevation) ?? 0) : 0;
    const foot = this.positionOf(entity);
    return {
      at: add(foot, [0, 0, MODELS[model].height / 2]),
      eye: add(foot, fromBody(turned(hull, azimuth, 0), eye)),
      axes: turned(hull, azimuth, elevation),
    };
  }
}
