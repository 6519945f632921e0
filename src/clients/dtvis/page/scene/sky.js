// What is behind everything.
import { Batch, QUAD } from '../gl/batch.js';
import { Program } from '../gl/gpu.js';
import { LIGHT } from '../gl/light.js';
import { scale } from '../vector.js';

/** @import { Frame } from '../renderer.js' */

const VERTEX = `
in vec2 corner;
in vec3 forward, right, up;
out vec3 ray;
void main() {
  ray = forward + corner.x * right + corner.y * up;
  gl_Position = vec4(corner, 1.0, 1.0);
}`;

const FRAGMENT = `${LIGHT}
in vec3 ray;
out vec4 pixel;
void main() {
  vec3 direction = normalize(ray);
  vec3 sky = skyTowards(direction) * (1.0 - 0.5 * smoothstep(0.0, 0.7, -direction.z));
  pixel = finish(mix(TABLE, sky, thermal ? 0.0 : outdoors * outdoors), 0.0);
}`;

export class Sky {
  #program;
  #batch;

  /** @param {import('../gl/gpu.js').Gpu} gpu */
  constructor(gpu) {
    this.#program = new Program(gpu, VERTEX, FRAGMENT);
    this.#batch = new Batch(this.#program, { corner: 2 }, { forward: 3, right: 3, up: 3 }, 1).setMesh(QUAD);
  }

  /** @param {Frame} frame */
  draw({ camera, uniforms }) {
    const { axes, width, height, focal } = camera;
    this.#program.use(uniforms);
    this.#batch.add([...axes.forward, ...scale(axes.right, width / 2 / focal), ...scale(axes.up, height / 2 / focal)]);
    this.#batch.flush();
  }
}
