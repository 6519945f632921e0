// The simple models, in metres from the ground under their middles, and which type gets which.
import { PART, Shape } from './shapes.js';

/** @import { Entity } from '../net/protocol.js' */

/** Articulated parameters: a class plus a metric. */
export const PARAMETER = {
  turretAzimuth: 4096 + 11, gunElevation: 4416 + 13, bladeZ: 3424 + 9, bladeTilt: 3424 + 15,
  launcher: 3296 + 13, nearSpan: 3328 + 13, farSpan: 3360 + 13,
};

const [RUBBER, STEEL, GLASS] = [-0.035, -0.3, -0.06];

/** A tracked hull, with a blade that shows only on an entity that has one.
 * @param {number} half its length @param {number} side its half width @param {number} deck its height
 * @param {number} [edge] how far ahead the blade's ends are @param {number} [point] and its middle */
function tracked(half, side, deck, edge = half + 0.8, point = edge) {
  const wing = side + 0.15 + (point - edge) / 4;
  return new Shape()
    .as(RUBBER).pair([0.9 - half, half - 1.0, 0.31, 0], [0.1 - half, half - 0.1, 0.31, 0.75], side - 0.36)
    .as(0.45).wheels([-2, -1, 0, 1, 2].map((i) => (i * (half - 1.05)) / 2), 0.33, side - 0.02, 0.06)
    .as(0.6).slab([0.4 - half, half - 0.8, side - 0.7, 0.45], [-half, half, side - 0.7, 0.75])
    .as(1).slab([-half, half, side, 0.75], [0.15 - half, half - 1.3, side - 0.08, deck])
    .as(STEEL, PART.blade).block(plate([edge, -wing], [point, 0])).block(plate([point, 0], [edge, wing]))
    .pair([half - 0.9, edge - 0.3, 0.1, 0.2], [half - 0.9, edge - 0.3, 0.1, 0.45], 0.8);
}

/** A blade's plate, from the right end of its cutting edge to the left.
 * @param {number[]} right @param {number[]} left @returns {import('../vector.js').Vector[]} */
function plate([x0, y0], [x1, y1]) {
  return [[0, 0], [1.15, 0.28]].flatMap(([z, lean]) => [[x0 - 0.4, y0, z], [x0 - lean, y0, z], [x1 - lean, y1, z], [x1 - 0.4, y1, z]]);
}

/** @typedef {{length: number, height: number, shape: Shape}} Model */

/** @satisfies {Record<string, Model>} */
export const MODELS = {
  tank: {
    length: 7.8, height: 2.6,
    shape: tracked(3.8, 1.8, 1.4)
      .as(1.15, PART.turret).slab([-2.2, 1.7, 1.4, 1.42], [-2.1, 0.9, 1.1, 2.2])
      .as(0.7, PART.turret).tube([-0.5, -0.5, 2.2], [-0.5, -0.5, 2.42], 0.38)
      .as(0.7, PART.gun).tube([1.0, 0, 1.8], [5.8, 0, 1.8], 0.15, 0.09),
  },
  carrier: {
    length: 6.6, height: 2.7,
    shape: tracked(3.3, 1.6, 1.75)
      .as(1.15, PART.turret).slab([-1.0, 1.1, 0.9, 1.75], [-0.9, 0.6, 0.7, 2.35])
      .as(0.7, PART.gun).tube([0.7, 0, 2.05], [3.1, 0, 2.05], 0.07, 0.05),
  },
  dozer: {
    length: 5.5, height: 2.9,
    shape: tracked(2.1, 1.45, 1.1, 2.9)
      .as(1).slab([-1.9, 1.8, 0.7, 1], [-1.9, 1.7, 0.6, 1.85])
      .as(GLASS).slab([-1.7, -0.1, 0.8, 1.8], [-1.6, -0.25, 0.7, 2.7]).tube([1, 0.3, 1.8], [1, 0.3, 2.6], 0.07)
      .as(1.15).slab([-1.75, -0.1, 0.82, 2.7], [-1.7, -0.2, 0.76, 2.85]),
  },
  breacher: {
    length: 9, height: 2.4,
    shape: tracked(3.9, 1.8, 1.45, 5.25, 6.55)
      .as(1.15).slab([-1.8, 2.2, 1.3, 1.45], [-1.7, 1.5, 1.1, 2.15])
      .as(0.7).tube([0.7, 0.5, 2.15], [0.7, 0.5, 2.35], 0.36),
  },
  bridgelayer: {
    length: 9, height: 3.4,
    shape: tracked(3.6, 1.8, 1.5)
      .as(0.7).slab([1, 3.2, 0.5, 1.2], [2.8, 4, 0.4, 1.9])
      .as(1.15, PART.nearSpan).pair([-5.6, 1, 0.7, 1.7], [-5.6, 4, 0.7, 2.4], 1.3)
      .as(1.15, PART.farSpan).pair([-5.6, 4, 0.7, 2.45], [-5.6, 1, 0.7, 3.1], 1.3),
  },
  truck: {
    length: 7.6, height: 3.2,
    shape: new Shape()
      .as(RUBBER).wheels([-2.6, -1.2, 2.5], 0.58, 1.22)
      .as(0.8).slab([-3.7, 3.7, 1.1, 0.8], [-3.7, 3.7, 1.1, 1.8])
      .as(GLASS).slab([1.5, 3.1, 1.1, 1.8], [1.5, 2.8, 1.05, 2.5])
      .as(1).slab([1.5, 2.8, 1.05, 2.5], [1.5, 2.7, 1, 2.65])
      .as(1.15).slab([-3.8, 1.3, 1.25, 1.3], [-3.8, 1.3, 1.1, 3]),
  },
  car: {
    length: 4.6, height: 2,
    shape: new Shape()
      .as(RUBBER).wheels([-1.6, 1.6], 0.46, 1.09)
      .as(1).slab([-2.3, 2.3, 1.04, 0.5], [-2.3, 2.2, 1.04, 1.2])
      .as(GLASS).slab([-1.9, 0.9, 1, 1.2], [-1.2, 0.7, 0.95, 1.7])
      .as(1.15).slab([-1.2, 0.7, 0.95, 1.7], [-1.1, 0.65, 0.9, 1.82]),
  },
  plane: {
    length: 15, height: 3,
    shape: new Shape()
      .as(1).tube([-7, 0, 0], [3, 0, 0], 0.6, 0.9).tube([3, 0, 0], [8, 0, 0], 0.9, 0.05)
      .as(1.15).slab([-3.4, -1.2, 5, -0.1], [-3.5, 1.2, 0.6, 0.25]).slab([-7.2, -6, 2.8, -0.05], [-7, -4.8, 0.4, 0.2])
      .slab([-6.8, -3.6, 0.1, 0.4], [-7.4, -6.4, 0.05, 3.2])
      .as(GLASS).slab([1.6, 5.2, 0.45, 0.5], [2.6, 3.8, 0.25, 1.3]),
  },
  helicopter: {
    length: 15, height: 3,
    shape: new Shape()
      .as(1).tube([-2.5, 0, 0], [2.5, 0, 0], 1.0, 1.2).tube([-9, 0, 0.6], [-2.5, 0, 0.2], 0.2, 0.6)
      .slab([-9.2, -8, 0.08, 0.5], [-9.8, -9.2, 0.05, 2.4]).tube([0, 0, 1], [0, 0, 1.9], 0.4, 0.15)
      .as(GLASS).tube([2.5, 0, 0], [4.6, 0, -0.4], 1.2, 0.4)
      .as(RUBBER).tube([-5, -5, 1.9], [5, 5, 1.9], 0.13).tube([-5, 5, 1.9], [5, -5, 1.9], 0.13),
  },
  boat: {
    length: 14, height: 3.5,
    shape: new Shape()
      .as(0.8).slab([-6.5, 4, 1.4, -0.6], [-7, 4, 2.1, 1.2]).tube([4, 0, 0], [7.5, 0, 1], 1.5, 0.1, 4)
      .as(1.15).slab([-3, 2, 1.4, 1.2], [-2.8, 1.2, 1.2, 3]),
  },
  person: {
    length: 1.8, height: 1.9,
    shape: new Shape()
      .as(0.6).pair([-0.1, 0.12, 0.08, 0], [-0.1, 0.1, 0.1, 0.9], 0.11)
      .as(1).slab([-0.12, 0.12, 0.21, 0.9], [-0.16, 0.14, 0.28, 1.5])
      .as(1.2).tube([0, 0, 1.53], [0, 0, 1.8], 0.13, 0.1),
  },
  missile: {
    length: 2, height: 0.3,
    shape: new Shape().tube([-1, 0, 0], [0.6, 0, 0], 0.1).tube([0.6, 0, 0], [1, 0, 0], 0.1, 0.01),
  },
  box: { length: 2, height: 1.5, shape: new Shape().slab([-1, 1, 1, 0], [-1, 1, 1, 1.5]) },
  mine: {
    length: 0.35, height: 0.1,
    shape: new Shape().tube([0, 0, -0.05], [0, 0, 0.09], 0.17, 0.17, 8).as(RUBBER).tube([0, 0, 0.09], [0, 0, 0.12], 0.06),
  },
};

/** @typedef {keyof typeof MODELS} ModelName */

/** The first row that starts an entity's type counts; null matches any number.
 * @type {[(number | null)[], ModelName][]} */
const BY_TYPE = [
  [[1, 1, null, 1], 'tank'],
  [[1, 1, null, 2], 'carrier'],
  [[1, 1, 225, 3, 4], 'bridgelayer'],
  [[1, 1, null, 3], 'breacher'],
  [[1, 1, null, 4], 'tank'],
  [[1, 1, null, 6], 'car'],
  [[1, 1, null, 8], 'carrier'],
  [[1, 1, null, 9], 'carrier'],
  [[1, 1, null, 87], 'dozer'],
  [[1, 1], 'truck'],
  [[1, 2, null, 20], 'helicopter'],
  [[1, 2, null, 21], 'helicopter'],
  [[1, 2, null, 22], 'helicopter'],
  [[1, 2, null, 23], 'helicopter'],
  [[1, 2, null, 24], 'helicopter'],
  [[1, 2, null, 25], 'helicopter'],
  [[1, 2], 'plane'],
  [[1, 3], 'boat'],
  [[1, 4], 'boat'],
  [[2], 'missile'],
  [[3], 'person'],
];

/** @type {WeakMap<number[], ModelName>} */
const known = new WeakMap();

/** A symbol in vis.cfg that is a model's name chooses that model.
 * @param {Entity} entity @returns {ModelName} */
export function modelOf({ symbol, type, parts }) {
  if (parts.has(PARAMETER.launcher)) return 'bridgelayer';
  if (symbol && Object.hasOwn(MODELS, symbol)) return /** @type {ModelName} */ (symbol);
  let model = known.get(type);
  if (!model) {
    model = BY_TYPE.find(([start]) => start.every((number, i) => number === null || number === type[i]))?.[1] ?? 'box';
    known.set(type, model);
  }
  return model;
}
