// Flat things that face the eye: symbols, which keep their size and show through hills, and puffs
// of fire and smoke, which do neither.
import { Batch, QUAD } from '../gl/batch.js';
import { Program } from '../gl/gpu.js';

/** @import { Vector } from '../vector.js' */

const MOST_SYMBOLS = 32768;
const MOST_PUFFS = 2048;

/** Each force has its own outline as well as its own colour, as on a military map. */
export const OUTLINE = { round: 0, oblong: 1, diamond: 2, square: 3, triangle: 4 };
export const MARK = { none: 0, cross: 1, wings: 2 };

const VERTEX = `
uniform mat4 projection;
uniform vec2 pixelSize; // in clip space
uniform float focal;
uniform bool puffs;
in vec2 corner;
in vec4 place, tint;    // the place's fourth part is the radius
in vec2 form;
out vec2 within;
flat out vec4 colour;
flat out vec2 style;
void main() {
  within = corner;
  colour = tint;
  style = form;
  gl_Position = projection * vec4(place.xyz, 1.0);
  gl_Position.xy += corner * place.w * pixelSize * (puffs ? focal : gl_Position.w);
}`;

const FRAGMENT = `
uniform sampler2D noise;
uniform bool puffs;
in vec2 within;
flat in vec4 colour;
flat in vec2 style;
out vec4 pixel;

vec4 puff() {
  float lumps = textureLod(noise, within * 0.12 + style.x, 1.0).b;
  float density = 1.0 - smoothstep(0.15, 0.9, length(within) + 0.5 * (lumps - 0.5));
  density *= 1.0 - smoothstep(0.8, 1.0, length(within));
  return vec4(colour.rgb * (1.0 + 0.2 * within.y), 1.0 - style.y) * colour.a * density;
}

vec4 symbol() {
  vec2 p = abs(within);
  int outline = int(style.x), mark = int(style.y);
  float inside = outline == ${OUTLINE.oblong} ? min(0.92 - p.x, 0.68 - p.y)
               : outline == ${OUTLINE.diamond} ? (1.0 - p.x - p.y) * 0.707
               : outline == ${OUTLINE.square} ? 0.72 - max(p.x, p.y)
               : outline == ${OUTLINE.triangle} ? min(0.7 - within.y, (within.y + 1.0) * 0.5 - p.x * 0.866)
               : 0.8 - length(p);
  float stroke = mark == ${MARK.cross} ? abs(p.x - p.y) * 0.707
               : mark == ${MARK.wings} ? abs(within.y - 0.25 + p.x) * 0.707 : 1.0;
  float pixels = 1.0 / fwidth(within.x);
  float fill = clamp(min(inside - 0.16, stroke - 0.09) * pixels + 0.5, 0.0, 1.0);
  return vec4(mix(vec3(0.06), colour.rgb, fill), 1.0) * clamp(inside * pixels + 0.5, 0.0, 1.0);
}

void main() { pixel = puffs ? puff() : symbol(); }`;

export class Sprites {
  #program;
  #symbols;
  #puffs;

  /** @param {import('../gl/gpu.js').Gpu} gpu */
  constructor(gpu) {
    this.#program = new Program(gpu, VERTEX, FRAGMENT);
    const batch = (/** @type {number} */ most) =>
      new Batch(this.#program, { corner: 2 }, { place: 4, tint: 4, form: 2 }, most).setMesh(QUAD);
    this.#symbols = batch(MOST_SYMBOLS);
    this.#puffs = batch(MOST_PUFFS);
  }

  /**
   * @param {Vector} offset from the eye @param {number} radius in pixels
   * @param {number[]} colour @param {number} outline @param {number} [mark]
   */
  addSymbol([x, y, z], radius, [red, green, blue], outline, mark = MARK.none) {
    this.#symbols.add([x, y, z, radius, red, green, blue, 1, outline, mark]);
  }

  /**
   * @param {Vector} offset from the eye @param {number} radius in metres
   * @param {number[]} colour with its opacity @param {number} seed of its lumps
   * @param {number} [glow] 0 hides what is behind, and 1 only adds light
   */
  addPuff(offset, radius, colour, seed, glow = 0) {
    this.#puffs.add([...offset, radius, ...colour, seed, glow]);
  }

  /** @param {import('../renderer.js').Frame} frame */
  draw({ uniforms, camera }) {
    const { gl } = this.#program.gpu;
    this.#program.use({ ...uniforms, pixelSize: [2 / camera.width, 2 / camera.height], focal: camera.focal, puffs: 1 });
    this.#puffs.flush();
    gl.disable(gl.DEPTH_TEST);
    this.#program.use({ puffs: 0 });
    this.#symbols.flush();
  }
}
