// Muzzle flashes and detonations, for the moments that they last.
import { scatter } from '../ground/noise.js';
import { add, length, subtract } from '../vector.js';

/** @import { BattleEvent } from '../net/protocol.js' */
/** @import { Frame } from '../renderer.js' */
/** @import { Vector } from '../vector.js' */
/** @import { Sprites } from './sprites.js' */

const MOST_EFFECTS = 128;
const FLASH_S = 0.35;
const CLOUD_S = 2.5;
const CLOUD_PUFFS = 9;
/** However far off, a flash is this big. */
const LEAST_FLASH_PIXELS = 9;
/** Detonation results after which nothing is seen: none, and the duds. */
const DUDS = new Set([6, 27, 28, 29, 30]);

export class Effects {
  /** @type {{at: Vector, size: number, cloud: boolean, heardMs: number, startMs: number, seed: number}[]} */
  #live = [];
  #heard = 0;

  /** @param {BattleEvent[]} events @param {import('../net/protocol.js').Munition[]} munitions */
  hear(events, munitions) {
    for (const { kind, x, y, z, munition, result = 0 } of events) {
      if (kind === 'detonation' && DUDS.has(result)) continue;
      const tnt = munitions.find(({ name, type }) => munition === name || munition === type)?.tnt ?? 3;
      const size = kind === 'fire' ? 1.5 : Math.max(1.6 * Math.cbrt(tnt), 0.3);
      this.#live.push({ at: [x, y, z], size, cloud: kind !== 'fire', heardMs: performance.now(), startMs: NaN, seed: this.#heard++ });
    }
    this.#live.splice(0, this.#live.length - MOST_EFFECTS);
  }

  /** @param {Frame} frame @param {Sprites} sprites */
  add({ camera, nowMs, thermal, calm, again }, sprites) {
    // Each starts at the first frame after it, so that slow frames miss none.
    for (const effect of this.#live) effect.startMs ||= nowMs - effect.heardMs < 1000 * CLOUD_S ? nowMs : -Infinity;
    this.#live = this.#live.filter(({ startMs, cloud }) => nowMs - startMs < 1000 * (cloud && !calm ? CLOUD_S : FLASH_S));
    for (const { at, size, cloud, startMs, seed } of this.#live) {
      const [offset, ageS] = [subtract(at, camera.eye), (nowMs - startMs) / 1000];
      if (cloud && !calm) addCloud(sprites, offset, size, ageS / CLOUD_S, seed, thermal);
      if (ageS >= FLASH_S) continue;
      const radius = Math.max(size * (0.8 + ageS / FLASH_S), (LEAST_FLASH_PIXELS * length(offset)) / camera.focal);
      const [middle, strength] = [add(offset, [0, 0, cloud ? radius / 2 : 0]), 1 - (ageS / FLASH_S) ** 2];
      sprites.addPuff(middle, radius, thermal ? [1, 1, 1, strength] : [1, 0.5, 0.12, strength], seed * 0.37, 0.4);
      sprites.addPuff(middle, radius * 0.6, [1, 0.95, thermal ? 1 : 0.7, strength], seed * 0.61, 0.8);
    }
    if (this.#live.length > 0) again(0);
  }
}

/**
 * @param {Sprites} sprites @param {Vector} offset @param {number} size
 * @param {number} age from 0 to 1 @param {number} seed @param {boolean} thermal
 */
function addCloud(sprites, offset, size, age, seed, thermal) {
  const spread = size * (1 - (1 - age) ** 4);
  for (let i = 0; i < CLOUD_PUFFS; i++) {
    const [x, y, z] = [0, 1, 2].map((axis) => scatter(seed, i, axis));
    const shade = 0.8 + 0.5 * z;
    const colour = thermal ? [0.6, 0.6, 0.6] : [0.46 * shade, 0.41 * shade, 0.35 * shade];
    const middle = add(offset, [2 * x, 2 * y, 1.4 + 1.8 * z + age], spread);
    sprites.addPuff(middle, spread * (0.7 + 0.5 * age), [...colour, 0.8 * (1 - age) ** 1.5], x + i);
  }
}
