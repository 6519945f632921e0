// Decides how each entity, mine and source looks in a frame: a model if it is near, else a symbol.
import { add, axesOf, dot, length, subtract } from '../vector.js';
import { MODELS, PARAMETER, modelOf } from './catalogue.js';
import { damageOf, labelOf, sideOf } from './entities.js';
import { AT_REST } from './models.js';
import { MARK, OUTLINE } from './sprites.js';

/** @import { Entity } from '../net/protocol.js' */
/** @import { Frame } from '../renderer.js' */
/** @import { Vector } from '../vector.js' */
/** @import { ModelName } from './catalogue.js' */
/** @import { Models } from './models.js' */
/** @import { Sprites } from './sprites.js' */

/** By side: other, friendly, opposing, neutral. */
const SIDES = [
  { outline: OUTLINE.round, symbol: [0.95, 0.9, 0.35], paint: [0.66, 0.62, 0.4] },
  { outline: OUTLINE.oblong, symbol: [0.4, 0.74, 0.96], paint: [0.36, 0.5, 0.64] },
  { outline: OUTLINE.diamond, symbol: [0.94, 0.4, 0.16], paint: [0.7, 0.38, 0.24] },
  { outline: OUTLINE.square, symbol: [0.85, 0.96, 0.88], paint: [0.7, 0.76, 0.72] },
];
/** What is left of the paint's brightness at each degree of damage. */
const SOOT = [1, 0.85, 0.65, 0.3];
const MINE = [1, 0.72, 0.25];
const SOURCE = [0.55, 0.88, 1];

const LEAST_MODEL_PIXELS = 16;
const MOST_LABELS = 40;
const [AIR, SMOKING, FLAMING] = [2, 1 << 5, 1 << 15];
/** No model reaches further than this from its origin, with its smoke. */
const BOUND_M = 20;

/** @typedef {{entity: Entity, at: Vector, offset: Vector, distance: number}} Figure */

export class Figures {
  #models;
  #sprites;

  /** @param {Models} models @param {Sprites} sprites */
  constructor(models, sprites) {
    this.#models = models;
    this.#sprites = sprites;
  }

  /** @param {Frame} frame */
  add(frame) {
    const { camera, entities, settings } = frame;
    const sides = camera.sides();
    const inView = (/** @type {Vector} */ offset) => sides.every((side) => dot(side, offset) > -BOUND_M);
    /** @type {Figure[]} */
    const figures = [];
    for (const entity of entities.shown) {
      const at = entities.positionOf(entity);
      const offset = subtract(at, camera.eye);
      if (inView(offset)) figures.push({ entity, at, offset, distance: length(offset) });
    }
    figures.sort((a, b) => a.distance - b.distance);
    figures.forEach((figure, rank) => this.#addEntity(frame, figure, settings.labels && rank < MOST_LABELS, figures.length));
    if (figures.some(({ entity }) => entities.isCoasting(entity))) frame.again(0);
    this.#addFeatures(frame, inView);
  }

  /** @param {Frame} frame @param {Figure} figure @param {boolean} labelled @param {number} crowd */
  #addEntity({ camera, entities, labels, thermal, ridden }, { entity, at, offset, distance }, labelled, crowd) {
    const [model, side, damage] = [modelOf(entity), SIDES[sideOf(entity)], damageOf(entity)];
    const near = (MODELS[model].length * camera.focal) / distance >= LEAST_MODEL_PIXELS;
    if (near && !this.#models.full) {
      const paint = [...side.paint.map((part) => part * SOOT[damage]), 0.9];
      this.#models.add(model, offset, entities.axesOf(entity), jointsOf(entity, model), paint);
      if (entity.appearance & (SMOKING | FLAMING)) this.#addSmoke(offset, (entity.appearance & FLAMING) !== 0, thermal);
    } else {
      const mark = damage === 3 ? MARK.cross : entity.type[1] === AIR ? MARK.wings : MARK.none;
      this.#sprites.addSymbol(offset, crowd > 500 ? 5 : 8, side.symbol, side.outline, mark);
    }
    if (labelled && entity.id !== ridden) labels.push({ at: add(at, [0, 0, MODELS[model].height]), text: labelOf(entity) });
  }

  /** A column that stands still, so that a wreck does not keep the page drawing.
   * @param {Vector} offset @param {boolean} flaming @param {boolean} thermal */
  #addSmoke(offset, flaming, thermal) {
    for (let i = 7; i >= 0 && !thermal; i--)
      this.#sprites.addPuff(add(offset, [0.09 * i * i, 0, 2.6 + 1.5 * i]), 1.4 + 0.4 * i, [0.13, 0.13, 0.13, 0.7 - 0.075 * i], i * 0.37);
    if (flaming) this.#sprites.addPuff(add(offset, [0, 0, 2.6]), 1.5, thermal ? [1, 1, 1, 1] : [1, 0.55, 0.15, 1], 0.2, 0.6);
  }

  /** They lie on the ground as it is now, which may have changed since they were sent.
   * @param {Frame} frame @param {(offset: Vector) => boolean} inView */
  #addFeatures({ camera, features, heightAt }, inView) {
    const level = axesOf(0, 0);
    for (const feature of features.values()) {
      if (feature.kind !== 'mine' && feature.kind !== 'source') continue;
      const offset = subtract([feature.x, feature.y, heightAt(feature.x, feature.y)], camera.eye);
      if (!inView(offset)) continue;
      const pixels = (MODELS.mine.length * camera.focal) / length(offset);
      if (feature.kind === 'source') this.#sprites.addSymbol(offset, 5, SOURCE, OUTLINE.round);
      else if (pixels >= 8 && !this.#models.full) this.#models.add('mine', offset, level, AT_REST, [...MINE, 0.3]);
      else this.#sprites.addSymbol(offset, pixels < 1 ? 3.5 : 5.5, MINE, OUTLINE.triangle);
    }
  }
}

/** @param {Entity} entity @param {ModelName} model @returns {import('./models.js').Joints} */
function jointsOf({ parts }, model) {
  const value = (/** @type {number} */ parameter) => parts.get(parameter) ?? 0;
  const bladeZ = parts.get(PARAMETER.bladeZ);
  return {
    angles: model === 'bridgelayer'
      ? [value(PARAMETER.launcher) + value(PARAMETER.nearSpan), value(PARAMETER.farSpan)]
      : [value(PARAMETER.turretAzimuth), value(PARAMETER.gunElevation)],
    blade: bladeZ === undefined ? (model === 'dozer' ? 0.6 : null) : -bladeZ, // DIS's z is down
    tilt: value(PARAMETER.bladeTilt),
    loaded: parts.has(PARAMETER.nearSpan) || !parts.has(PARAMETER.launcher),
  };
}
