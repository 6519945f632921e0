// Draws instances of the catalogue's models, with one call for each model.
import { Batch } from '../gl/batch.js';
import { Program } from '../gl/gpu.js';
import { LIGHT } from '../gl/light.js';
import { MODELS } from './catalogue.js';
import { MESH_LAYOUT, PART } from './shapes.js';

/** @import { ModelName } from './catalogue.js' */
/** @import { Axes, Vector } from '../vector.js' */

const MOST_MODELS = 1000;

/**
 * @typedef {object} Joints
 * @property {number[]} angles the turret's azimuth and the gun's elevation, in radians; or how far
 *   a carried bridge has tipped forward and has opened
 * @property {number | null} blade the height of its edge; null for none
 * @property {number} tilt of the blade, right side down
 * @property {boolean} loaded with a bridge
 */
/** @type {Joints} */
export const AT_REST = { angles: [0, 0], blade: null, tilt: 0, loaded: false };
const NO_BLADE = -1000;

const VERTEX = `${LIGHT}
uniform mat4 projection;
in vec3 position, normal;
in vec2 finishing;
in vec3 origin, forward, up;
in float loaded;
in vec4 joints, paint; // the paint's fourth part is how hot it looks
out vec4 colour;

vec2 turn(vec2 v, float angle) { return mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * v; }

vec3 place, facing;

void raise(vec2 hinge, float angle) {
  place.xz = hinge + turn(place.xz - hinge, angle);
  facing.xz = turn(facing.xz, angle);
}

void main() {
  place = position;
  facing = normal;
  int part = int(finishing.y);
  if (part == ${PART.gun}) raise(vec2(0.9, 1.9), joints.y);
  if (part == ${PART.gun} || part == ${PART.turret}) {
    place.xy = turn(place.xy, -joints.x);
    facing.xy = turn(facing.xy, -joints.x);
  }
  if (part == ${PART.blade}) place = joints.z == ${NO_BLADE}.0 ? vec3(0.0) : vec3(place.x, turn(place.yz, joints.w) + vec2(0.0, joints.z));
  if (part == ${PART.farSpan}) raise(vec2(-5.6, 2.42), joints.y);
  if (part >= ${PART.nearSpan}) {
    raise(vec2(4.0, 1.45), joints.x);
    place *= loaded;
  }

  mat3 axes = mat3(forward, cross(up, forward), up);
  vec3 offset = origin + axes * place, light = lightOn(axes * facing, 1.0);
  vec3 own = finishing.x > 0.0 ? linear(paint.rgb) * finishing.x : vec3(-finishing.x);
  colour = finish(thermal ? vec3(paint.a * (0.6 + 0.4 * light.g)) : own * light, length(offset));
  gl_Position = projection * vec4(offset, 1.0);
}`;

export const PLAIN_FRAGMENT = `
in vec4 colour;
out vec4 pixel;
void main() { pixel = colour; }`;

export class Models {
  /** @type {Record<string, Batch>} */
  #batches = {};
  #count = 0;
  #program;

  /** @param {import('../gl/gpu.js').Gpu} gpu */
  constructor(gpu) {
    this.#program = new Program(gpu, VERTEX, PLAIN_FRAGMENT);
    const layout = { origin: 3, forward: 3, up: 3, joints: 4, loaded: 1, paint: 4 };
    for (const [name, { shape }] of Object.entries(MODELS))
      this.#batches[name] = new Batch(this.#program, MESH_LAYOUT, layout, MOST_MODELS).setMesh(shape.vertices);
  }

  /**
   * @param {ModelName} model @param {Vector} offset from the eye @param {Axes} axes
   * @param {Joints} joints @param {number[]} paint red, green, blue and heat
   */
  add(model, offset, { forward, up }, { angles, blade, tilt, loaded }, paint) {
    this.#count++;
    this.#batches[model].add([...offset, ...forward, ...up, ...angles, blade ?? NO_BLADE, tilt, Number(loaded), ...paint]);
  }

  /** Whether the budget is spent. */
  get full() {
    return this.#count >= MOST_MODELS;
  }

  get empty() {
    return this.#count === 0;
  }

  clear() {
    for (const batch of Object.values(this.#batches)) batch.count = 0;
    this.#count = 0;
  }

  /** @param {import('../gl/gpu.js').Uniforms} uniforms */
  draw(uniforms) {
    this.#program.use(uniforms);
    for (const batch of Object.values(this.#batches)) batch.draw();
  }
}
