// Draws one frame. It owns everything that lives on the GPU, and nothing else, so after a lost
// context a new one takes its place.
import { Gpu } from './gl/gpu.js';
import { Surface } from './ground/surface.js';
import { Planes } from './layers/planes.js';
import { Figures } from './scene/figures.js';
import { Models } from './scene/models.js';
import { Shadows } from './scene/shadows.js';
import { Sky } from './scene/sky.js';
import { Solids } from './scene/solids.js';
import { Sprites } from './scene/sprites.js';

/**
 * All that a frame is drawn from.
 * @typedef {object} Frame
 * @property {import('./view/camera.js').Camera} camera
 * @property {import('./gl/gpu.js').Uniforms} uniforms those that every shader may use
 * @property {import('./settings.js').Settings} settings
 * @property {import('./net/protocol.js').Ground} ground
 * @property {import('./ground/plan.js').Plan} plan
 * @property {import('./layers/scale.js').Scale | null} scale of the draped field
 * @property {import('./layers/stack.js').Plane[]} planes
 * @property {import('./scene/entities.js').Entities} entities
 * @property {import('./scene/effects.js').Effects} effects
 * @property {Map<string, import('./net/protocol.js').Feature>} features
 * @property {number} featuresVersion
 * @property {(x: number, y: number) => number} heightAt of the ground
 * @property {string} ridden the entity whose seat this is
 * @property {import('./vector.js').Vector} focus the point that the view is about
 * @property {number} viewSize about how far off the things in view are
 * @property {number} nowMs
 * @property {boolean} thermal
 * @property {boolean} calm the user has asked for no animation
 * @property {import('./view/overlay.js').Label[]} labels to be added to
 * @property {import('./view/overlay.js').Shape[]} shapes likewise
 * @property {(delayMs: number) => void} again asks for another frame
 */

/** More pixels than this cost time and add little. */
const MOST_PIXELS = 4e6;

export class Renderer {
  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gpu = new Gpu(gl);
    this.surface = new Surface(this.gpu);
    this.solids = new Solids(this.gpu);
    this.models = new Models(this.gpu);
    this.planes = new Planes(this.gpu);
    this.shadows = new Shadows(this.gpu);
    this.sky = new Sky(this.gpu);
    this.sprites = new Sprites(this.gpu);
    this.figures = new Figures(this.models, this.sprites);
  }

  /** @param {Frame} frame */
  draw(frame) {
    const { gl } = this.gpu;
    this.gpu.triangles = this.gpu.drawCalls = 0;
    this.models.clear();
    this.figures.add(frame);
    frame.effects.add(frame, this.sprites);
    this.solids.prepare(frame);

    gl.enable(gl.DEPTH_TEST);
    gl.depthFunc(gl.LEQUAL);
    gl.enable(gl.CULL_FACE);
    const bodies = [this.models, this.solids].filter(({ empty }) => !empty);
    const sunView = bodies.length > 0 && !frame.thermal ? this.shadows.cast(frame, bodies) : null;
    this.#fit(frame.camera);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    for (const each of bodies) each.draw(frame.uniforms);
    this.surface.draw(frame, sunView);
    gl.disable(gl.CULL_FACE);
    this.sky.draw(frame);

    // What is left lets light through, and its colours are multiplied by their opacity.
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    gl.depthMask(false);
    this.planes.draw(frame);
    this.sprites.draw(frame);
    gl.depthMask(true);
    gl.disable(gl.BLEND);
  }

  /** @param {import('./view/camera.js').Camera} camera */
  #fit(camera) {
    const { gl } = this.gpu;
    const ratio = Math.min(devicePixelRatio, Math.sqrt(MOST_PIXELS / (camera.width * camera.height)));
    const [width, height] = [Math.ceil(camera.width * ratio), Math.ceil(camera.height * ratio)];
    if (gl.canvas.width !== width || gl.canvas.height !== height) Object.assign(gl.canvas, { width, height });
    gl.viewport(0, 0, width, height);
  }
}
