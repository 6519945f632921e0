// What is under a pixel.
import { MODELS, modelOf } from '../scene/catalogue.js';
import { hitSolid } from '../scene/solids.js';
import { add, length, subtract } from '../vector.js';

/** @import { Entity, Solid } from '../net/protocol.js' */
/** @import { Shell } from '../shell.js' */
/** @import { Vector } from '../vector.js' */
/** @import { World } from '../world.js' */

/**
 * @typedef {object} Pick
 * @property {Vector} at on the ground, under any water; or on the solid; failing both, the entity
 * @property {Vector} ray the direction from the eye, of length 1
 * @property {Solid | null} solid the wall or bridge that `at` is on
 * @property {Entity | null} entity one that is drawn at the pixel
 */

const SYMBOL_PIXELS = 10;
const HALVINGS = 24;

/** The stretch of a ray that is over the extent.
 * @param {number[]} extent @param {Vector} origin @param {Vector} ray */
function overExtent(extent, origin, ray) {
  let [enter, leave] = [0, Infinity];
  for (const axis of [0, 1]) {
    const ends = [extent[axis], extent[axis + 2]].map((edge) => (edge - origin[axis]) / (ray[axis] || 1e-12));
    [enter, leave] = [Math.max(enter, Math.min(...ends)), Math.min(leave, Math.max(...ends))];
  }
  return [enter, leave];
}

/** Steps along a ray by about what a few pixels cover there. Infinity if it misses.
 * @param {World} world @param {number[]} extent @param {Vector} origin @param {Vector} ray */
function distanceToGround(world, extent, origin, ray) {
  const isUnder = (/** @type {number} */ distance) => {
    const [x, y, z] = add(origin, ray, distance);
    return z < world.surfaceAt(x, y);
  };
  const [enter, leave] = overExtent(extent, origin, ray);
  if (enter >= leave || isUnder(enter)) return Infinity;
  let [before, after] = [enter, enter];
  while (!isUnder(after)) {
    if (after >= leave) return Infinity;
    [before, after] = [after, Math.min(after * 1.005 + 0.05, leave)];
  }
  for (let i = 0; i < HALVINGS; i++) {
    const middle = (before + after) / 2;
    [before, after] = isUnder(middle) ? [before, middle] : [middle, after];
  }
  return after;
}

/** @param {Shell} shell @param {number} x @param {number} y */
function entityAt({ world: { entities }, camera, rig }, x, y) {
  let [nearest, least] = [/** @type {Entity | null} */ (null), Infinity];
  for (const entity of entities.shown) {
    const model = MODELS[modelOf(entity)];
    const middle = add(entities.positionOf(entity), [0, 0, model.height / 2]);
    const pixel = camera.project(middle);
    if (!pixel || (rig.mode === 'seat' && entity.id === rig.entity)) continue;
    const radius = Math.max((0.35 * model.length * camera.focal) / length(subtract(middle, camera.eye)), SYMBOL_PIXELS);
    const apart = Math.hypot(pixel[0] - x, pixel[1] - y);
    if (apart < Math.min(radius, least)) [nearest, least] = [entity, apart];
  }
  return nearest;
}

/** @param {Shell} shell @param {number} x @param {number} y in the canvas @returns {Pick | null} */
export function pick(shell, x, y) {
  const { world, camera, link } = shell;
  if (!world.tree?.root.ready) return null;
  const ray = camera.ray(x, y);
  const toGround = distanceToGround(world, world.tree.ground.extent, camera.eye, ray);
  const { solid, distance } = hitSolid(link.features.values(), camera.eye, ray);
  const entity = entityAt(shell, x, y);
  if (distance < toGround) return { at: add(camera.eye, ray, distance), ray, solid, entity };
  if (toGround === Infinity) return entity && { at: world.entities.positionOf(entity), ray, solid: null, entity };
  const [east, north] = add(camera.eye, ray, toGround);
  return { at: [east, north, world.heightAt(east, north)], ray, solid: null, entity };
}
