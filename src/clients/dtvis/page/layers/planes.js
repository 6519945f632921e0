// Draws the stack's planes, each from its own band of one texture.
import { Batch, QUAD } from '../gl/batch.js';
import { Program, UNITS } from '../gl/gpu.js';
import { subtract } from '../vector.js';
import { MOST_PLANES, PLANE_TEXELS } from './stack.js';

/** @import { Frame } from '../renderer.js' */

const VERTEX = `
uniform mat4 projection;
in vec2 corner;
in vec3 origin, plane; // the plane's width, length and band
out vec3 within;
void main() {
  within = vec3(corner * 0.5 + 0.5, plane.z);
  gl_Position = projection * vec4(origin + vec3(within.xy * plane.xy, 0.0), 1.0);
}`;

const FRAGMENT = `
uniform sampler2D planes;
in vec3 within;
out vec4 pixel;
void main() {
  vec2 inset = clamp(within.xy, 0.5 / ${PLANE_TEXELS}.0, 1.0 - 0.5 / ${PLANE_TEXELS}.0);
  vec3 colour = textureLod(planes, vec2(inset.x, (inset.y + within.z) / ${MOST_PLANES}.0), 0.0).rgb;
  vec2 toEdge = (0.5 - abs(within.xy - 0.5)) / fwidth(within.xy);
  pixel = vec4(mix(vec3(0.95), colour, clamp(min(toEdge.x, toEdge.y) - 0.7, 0.0, 1.0)), 1.0);
}`;

export class Planes {
  #program;
  #batch;

  /** @param {import('../gl/gpu.js').Gpu} gpu */
  constructor(gpu) {
    this.#program = new Program(gpu, VERTEX, FRAGMENT);
    this.#batch = new Batch(this.#program, { corner: 2 }, { origin: 3, plane: 3 }, MOST_PLANES).setMesh(QUAD);
    gpu.texture(UNITS.planes, gpu.gl.RGBA8, PLANE_TEXELS, PLANE_TEXELS * MOST_PLANES, gpu.gl.LINEAR);
  }

  /** @param {Frame} frame */
  draw({ planes, camera, uniforms, labels }) {
    const { gpu } = this.#program;
    planes.forEach(({ corner, size, texels, title }, band) => {
      gpu.write(UNITS.planes, [0, band * PLANE_TEXELS, PLANE_TEXELS, PLANE_TEXELS], gpu.gl.RGBA, texels);
      this.#batch.add([...subtract(corner, camera.eye), ...size, band]);
      const [east, north] = camera.axes.up[0] ** 2 > camera.axes.up[1] ** 2
        ? [Number(camera.axes.up[0] < 0), 0.5]
        : [0.5, Number(camera.axes.up[1] < 0)];
      // On the edge that is nearest to the eye.
      labels.unshift({ at: [corner[0] + east * size[0], corner[1] + north * size[1], corner[2]], text: title });
    });
    this.#program.use(uniforms);
    this.#batch.flush();
  }
}
