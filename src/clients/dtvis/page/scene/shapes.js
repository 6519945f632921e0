// Builds flat-shaded meshes from slabs and tubes. A body's x is forward, its y left and its z up.
import { cross, subtract, unit } from '../vector.js';

/** @import { Vector } from '../vector.js' */

/** What moves a vertex. The models' shader knows these numbers. */
export const PART = { body: 0, turret: 1, gun: 2, blade: 3, nearSpan: 4, farSpan: 5 };

/** A paint over 0 is a shade of the instance's colour, and one under 0 a grey. */
export const MESH_LAYOUT = { position: 3, normal: 3, finishing: 2 };

/** The faces of a block whose corners are its bottom and then its top, each anticlockwise. */
export const BLOCK_FACES = [[3, 2, 1, 0], [4, 5, 6, 7], [0, 1, 5, 4], [1, 2, 6, 5], [2, 3, 7, 6], [3, 0, 4, 7]];

/** @param {Vector} a @param {Vector} b @param {Vector} c */
export const normalOf = (a, b, c) => unit(cross(subtract(b, a), subtract(c, a)));

export class Shape {
  /** @type {number[]} */
  vertices = [];
  #part = PART.body;
  #paint = 1;

  /** Sets what the next pieces are. @param {number} paint @param {number} [part] */
  as(paint, part = PART.body) {
    [this.#paint, this.#part] = [paint, part];
    return this;
  }

  /**
   * A block between two level rectangles, each given as its back, front, half width and height.
   * @param {number[]} bottom @param {number[]} top @param {number} [y] of its middle
   */
  slab(bottom, top, y = 0) {
    /** @type {Vector[]} */
    const corners = [bottom, top].flatMap(([back, front, half, z]) => [
      [back, y - half, z], [front, y - half, z], [front, y + half, z], [back, y + half, z],
    ]);
    return this.block(corners);
  }

  /** @param {Vector[]} corners as BLOCK_FACES has them */
  block(corners) {
    for (const face of BLOCK_FACES) this.#face(face.map((i) => corners[i]));
    return this;
  }

  /** The same slab on either side. @param {number[]} bottom @param {number[]} top @param {number} y */
  pair(bottom, top, y) {
    return this.slab(bottom, top, y).slab(bottom, top, -y);
  }

  /** @param {Vector} from @param {Vector} to @param {number} radius @param {number} [endRadius] */
  tube(from, to, radius, endRadius = radius, sides = 6) {
    const along = unit(subtract(to, from));
    const u = unit(cross(along, Math.abs(along[2]) < 0.9 ? [0, 0, 1] : [1, 0, 0]));
    const v = cross(along, u);
    const ring = (/** @type {Vector} */ middle, /** @type {number} */ size) =>
      Array.from({ length: sides }, (_, i) => {
        const [c, s] = [Math.cos, Math.sin].map((f) => size * f((2 * Math.PI * i) / sides));
        return /** @type {Vector} */ (middle.map((part, axis) => part + c * u[axis] + s * v[axis]));
      });
    const [start, end] = [ring(from, radius), ring(to, endRadius)];
    start.forEach((_, i) => this.#face([start[i], start[(i + 1) % sides], end[(i + 1) % sides], end[i]]));
    this.#face(end);
    this.#face(start.reverse());
    return this;
  }

  /** @param {number[]} axles the x of each @param {number} radius @param {number} halfWidth */
  wheels(axles, radius, halfWidth, lift = 0) {
    for (const x of axles) this.tube([x, -halfWidth, radius + lift], [x, halfWidth, radius + lift], radius, radius, 8);
    return this;
  }

  /** @param {Vector[]} corners anticlockwise from outside */
  #face(corners) {
    const normal = normalOf(corners[0], corners[1], corners[2]);
    for (let i = 2; i < corners.length; i++)
      for (const corner of [corners[0], corners[i - 1], corners[i]]) this.vertices.push(...corner, ...normal, this.#paint, this.#part);
  }
}
