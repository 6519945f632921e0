// Vectors of three doubles: x east, y north, z up.

/** @typedef {[number, number, number]} Vector */
/** A body's axes in the world's. @typedef {{forward: Vector, right: Vector, up: Vector}} Axes */

export const DEGREE = Math.PI / 180;

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @param {Vector} a @param {Vector} b */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** a + b times a factor. @param {Vector} a @param {Vector} b @returns {Vector} */
export const add = (a, b, factor = 1) => [a[0] + b[0] * factor, a[1] + b[1] * factor, a[2] + b[2] * factor];

/** @param {Vector} a @param {Vector} b */
export const subtract = (a, b) => add(a, b, -1);

/** @param {Vector} a @param {number} factor */
export const scale = (a, factor) => add([0, 0, 0], a, factor);

/** @param {Vector} a */
export const length = (a) => Math.sqrt(dot(a, a));

/** @param {Vector} a */
export const unit = (a) => scale(a, 1 / (length(a) || 1));

/** @param {Vector} a @param {Vector} b @returns {Vector} */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/**
 * @param {number} heading radians, clockwise from north
 * @param {number} pitch nose up
 * @param {number} roll right side down
 * @returns {Axes}
 */
export function axesOf(heading, pitch, roll = 0) {
  const [east, north, level] = [Math.sin(heading), Math.cos(heading), Math.cos(pitch)];
  /** @type {Vector} */
  const forward = [east * level, north * level, Math.sin(pitch)];
  /** @type {Vector} */
  const flat = [north, -east, 0];
  const right = add(scale(flat, Math.cos(roll)), cross(flat, forward), -Math.sin(roll));
  return { forward, right, up: cross(right, forward) };
}

/** A vector given as forward, left and up of a body, in the world's axes.
 * @param {Axes} axes @param {Vector} local */
export function fromBody(axes, local) {
  return add(add(scale(axes.forward, local[0]), axes.right, -local[1]), axes.up, local[2]);
}

/** Axes that are turned against a body's by a heading and a pitch.
 * @param {Axes} axes @param {number} heading @param {number} pitch @returns {Axes} */
export function turned(axes, heading, pitch) {
  const local = axesOf(heading, pitch);
  const world = (/** @type {Vector} */ v) => fromBody(axes, [v[1], -v[0], v[2]]);
  return { forward: world(local.forward), right: world(local.right), up: world(local.up) };
}
