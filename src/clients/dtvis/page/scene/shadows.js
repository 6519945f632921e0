// The shadows that models and solids cast on the ground near the middle of the view. They are what
// shows a vehicle to be standing on it.
import { UNITS } from '../gl/gpu.js';
import { SUN } from '../gl/light.js';
import { clamp, cross, dot, scale, unit } from '../vector.js';

/** @import { Uniforms } from '../gl/gpu.js' */
/** @import { Frame } from '../renderer.js' */

const TEXELS = 2048;
const [LEAST_RADIUS_M, MOST_RADIUS_M] = [32, 1024];
/** Towards the sun and away from it, the map takes in this many radii. */
const DEPTH = 4;

export class Shadows {
  #gl;
  #framebuffer;

  /** @param {import('../gl/gpu.js').Gpu} gpu */
  constructor(gpu) {
    const gl = (this.#gl = gpu.gl);
    const texture = gpu.texture(UNITS.shadows, gl.DEPTH_COMPONENT16, TEXELS, TEXELS, gl.LINEAR);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    this.#framebuffer = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#framebuffer);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, texture, 0);
    gl.drawBuffers([gl.NONE]);
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
  }

  /**
   * Draws the casters as the sun sees them. The caller must then set its viewport again.
   * @param {Frame} frame
   * @param {{draw: (uniforms: Uniforms) => void}[]} casters
   * @returns {Float32Array} from offsets from the eye to the map's clip space
   */
  cast(frame, casters) {
    const gl = this.#gl;
    const projection = sunMatrix(frame);
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#framebuffer);
    gl.viewport(0, 0, TEXELS, TEXELS);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    for (const caster of casters) caster.draw({ projection });
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    return projection;
  }
}

/** The map moves by whole texels and grows by doubling, so that shadows' edges do not crawl.
 * @param {Frame} frame */
function sunMatrix({ camera, focus, viewSize }) {
  const radius = clamp(2 ** Math.ceil(Math.log2(1.2 * viewSize)), LEAST_RADIUS_M, MOST_RADIUS_M);
  const right = unit(cross([0, 0, 1], SUN));
  const rows = [scale(right, 1 / radius), scale(cross(SUN, right), 1 / radius), scale(SUN, -1 / (DEPTH * radius))];
  const shifts = rows.map((row) => dot(row, camera.eye) - Math.round((dot(row, focus) * TEXELS) / 2) * (2 / TEXELS));
  return new Float32Array([...[0, 1, 2].flatMap((axis) => [...rows.map((row) => row[axis]), 0]), ...shifts, 1]);
}
