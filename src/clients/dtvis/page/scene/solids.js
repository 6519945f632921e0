// Walls, bridges and the dings in them: their triangles, for drawing and for picking.
import { Batch } from '../gl/batch.js';
import { Program } from '../gl/gpu.js';
import { LIGHT } from '../gl/light.js';
import { add, cross, dot, length, subtract, unit } from '../vector.js';
import { PLAIN_FRAGMENT } from './models.js';
import { BLOCK_FACES, normalOf } from './shapes.js';

/** @import { Ding, Feature, Solid } from '../net/protocol.js' */
/** @import { Vector } from '../vector.js' */

const MOST_SOLID_TRIANGLES = 200000;

/** @type {Record<string, number[]>} */
const PAINTS = {
  concrete: [0.72, 0.71, 0.68], reinforced: [0.64, 0.65, 0.65], brick: [0.68, 0.43, 0.33],
  block: [0.7, 0.68, 0.62], stone: [0.64, 0.61, 0.55], adobe: [0.78, 0.66, 0.5],
  wood: [0.58, 0.44, 0.29], metal: [0.46, 0.5, 0.47], glass: [0.58, 0.72, 0.78],
};
const DING_PAINT = [0.22, 0.21, 0.2];
const DING_SIDES = 7;
/** A ding stands this far off its wall, to be drawn in front of it. */
const DING_LIFT_M = 0.01;

const VERTEX = `${LIGHT}
uniform mat4 projection;
in vec3 position, normal, paint, origin;
out vec4 colour;
void main() {
  vec3 offset = origin + position, light = lightOn(normal, 1.0);
  colour = finish(thermal ? 0.03 + 0.08 * light.ggg : linear(paint) * light, length(offset));
  gl_Position = projection * vec4(offset, 1.0);
}`;

/** @param {Solid} solid @returns {Vector[]} */
function cornersOfSolid({ ends: [from, to], width, triangles }) {
  if (triangles) {
    return Array.from({ length: triangles.length / 3 }, (_, i) =>
      [from[0] + triangles[3 * i], from[1] + triangles[3 * i + 1], triangles[3 * i + 2]]);
  }
  const left = unit([from[1] - to[1], to[0] - from[0], 0]);
  const corners = [2, 3].flatMap((z) => [from, to, to, from].map((end, i) => add([end[0], end[1], end[z]], left, i < 2 ? -width / 2 : width / 2)));
  return BLOCK_FACES.flatMap(([a, b, c, d]) => [a, b, c, a, c, d].map((i) => corners[i]));
}

/** @param {Ding} ding @returns {Vector[]} */
function cornersOfDing({ x, y, z, normal, radius }) {
  const out = unit([normal[0], normal[1], normal[2]]);
  const u = unit(cross(out, Math.abs(out[2]) < 0.9 ? [0, 0, 1] : [1, 0, 0]));
  const [v, middle] = [cross(out, u), add([x, y, z], out, DING_LIFT_M)];
  const rim = (/** @type {number} */ i) => {
    const angle = (2 * Math.PI * i) / DING_SIDES;
    return add(add(middle, u, radius * Math.cos(angle)), v, radius * Math.sin(angle));
  };
  return Array.from({ length: DING_SIDES }, (_, i) => [middle, rim(i), rim(i + 1)]).flat();
}

/** A feature that changes is a new object. @type {WeakMap<Feature, Vector[]>} */
const meshes = new WeakMap();

/** Three for each triangle, anticlockwise from outside. @param {Feature} feature */
function cornersOf(feature) {
  let corners = meshes.get(feature);
  if (corners) return corners;
  corners = 'ends' in feature ? cornersOfSolid(feature) : feature.kind === 'ding' ? cornersOfDing(feature) : [];
  meshes.set(feature, corners);
  return corners;
}

/** How far along a ray it meets a triangle, by Möller and Trumbore's method; Infinity if never.
 * @param {Vector} origin @param {Vector} ray @param {Vector} a @param {Vector} b @param {Vector} c */
function distanceToTriangle(origin, ray, a, b, c) {
  const [ab, ac, start] = [subtract(b, a), subtract(c, a), subtract(origin, a)];
  const [p, q] = [cross(ray, ac), cross(start, ab)];
  const area = dot(ab, p);
  const [u, v, distance] = [dot(start, p) / area, dot(ray, q) / area, dot(ac, q) / area];
  return u >= 0 && v >= 0 && u + v <= 1 && distance > 0 ? distance : Infinity;
}

/** The first solid that a ray meets; it passes through holes.
 * @param {Iterable<Feature>} features @param {Vector} origin @param {Vector} ray */
export function hitSolid(features, origin, ray) {
  /** @type {{solid: Solid | null, distance: number}} */
  let first = { solid: null, distance: Infinity };
  for (const solid of features) {
    if (!('ends' in solid)) continue;
    const [left, right] = solid.ends.map(([x, y]) => (x - origin[0]) * ray[1] - (y - origin[1]) * ray[0]);
    if (Math.min(left, right) > solid.width || Math.max(left, right) < -solid.width) continue;
    const corners = cornersOf(solid);
    for (let i = 0; i < corners.length; i += 3) {
      const distance = distanceToTriangle(origin, ray, corners[i], corners[i + 1], corners[i + 2]);
      if (distance < first.distance) first = { solid, distance };
    }
  }
  return first;
}

export class Solids {
  /** The mesh is in offsets from here, which floats can hold. @type {Vector} */
  #anchor = [0, 0, 0];
  #version = -1;
  #program;
  #batch;

  /** @param {import('../gl/gpu.js').Gpu} gpu */
  constructor(gpu) {
    this.#program = new Program(gpu, VERTEX, PLAIN_FRAGMENT);
    this.#batch = new Batch(this.#program, { position: 3, normal: 3, paint: 3 }, { origin: 3 }, 1);
  }

  /** @param {import('../renderer.js').Frame} frame */
  prepare({ features, featuresVersion, camera }) {
    if (featuresVersion !== this.#version) this.#build([...features.values()], camera.eye);
    this.#version = featuresVersion;
    this.#batch.count = 0;
    this.#batch.add(subtract(this.#anchor, camera.eye));
  }

  get empty() {
    return this.#batch.empty;
  }

  /** @param {import('../gl/gpu.js').Uniforms} uniforms */
  draw(uniforms) {
    this.#program.use(uniforms);
    this.#batch.draw();
  }

  /** @param {Feature[]} features @param {Vector} eye */
  #build(features, eye) {
    const pieces = features
      .map((feature) => ({ feature, corners: cornersOf(feature) }))
      .filter(({ corners }) => corners.length > 0)
      .map((piece) => ({ ...piece, distance: length(subtract(piece.corners[0], eye)) }))
      .sort((a, b) => a.distance - b.distance);
    this.#anchor = pieces[0]?.corners[0] ?? eye;
    const vertices = [];
    let triangles = 0;
    for (const { feature, corners } of pieces) {
      if ((triangles += corners.length / 3) > MOST_SOLID_TRIANGLES) break;
      const paint = 'material' in feature ? (PAINTS[feature.material] ?? PAINTS.concrete) : DING_PAINT;
      for (let i = 0; i < corners.length; i += 3) {
        const normal = normalOf(corners[i], corners[i + 1], corners[i + 2]);
        for (let k = i; k < i + 3; k++) vertices.push(...subtract(corners[k], this.#anchor), ...normal, ...paint);
      }
    }
    this.#batch.setMesh(vertices);
  }
}
