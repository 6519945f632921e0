// Draws the stack's planes, each from its own band of one texture.
import { Batch, QUAD } from '../gl/batch.js';
import { Program, UNITS } from '../gl/gpu.js';
import { dot, subtract } from '../vector.js';
import { COLOURS } from '../view/overlay.js';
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
  vec4 colour = textureLod(planes, vec2(inset.x, (inset.y + within.z) / ${MOST_PLANES}.0), 0.0);
  vec2 toEdge = (0.5 - abs(within.xy - 0.5)) / fwidth(within.xy);
  pixel = mix(vec4(0.95), vec4(colour.rgb, 1.0) * colour.a, clamp(min(toEdge.x, toEdge.y) - 0.7, 0.0, 1.0));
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
  draw({ planes, camera, uniforms, labels, shapes }) {
    if (planes.length === 0) return;
    const { gpu } = this.#program;
    planes.forEach((plane, band) => {
      gpu.write(UNITS.planes, [0, band * PLANE_TEXELS, PLANE_TEXELS, PLANE_TEXELS], gpu.gl.RGBA, plane.texels);
      this.#batch.add([...subtract(plane.corner, camera.eye), ...plane.size, band]);
      const [x, y] = outlineOf(plane).sort((a, b) => dot([b[0] - a[0], b[1] - a[1], 0], camera.axes.right))[0];
      labels.unshift({ at: [x, y, plane.corner[2]], text: plane.title, beside: true });
    });
    shapes.push({ kind: 'line', points: outlineOf(planes[0]), colour: COLOURS.plain, dashed: true });
    this.#program.use(uniforms);
    this.#batch.flush();
  }
}

/** @param {import('./stack.js').Plane} plane @returns {[number, number][]} */
function outlineOf({ corner: [x, y], size: [width, length] }) {
  return [[x, y], [x + width, y], [x + width, y + length], [x, y + length], [x, y]];
}
