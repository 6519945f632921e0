// Decides when to draw: once for any number of changes, and never while nothing changes.
import { Renderer } from './renderer.js';
import { THERMAL } from './settings.js';
import { byId } from './ui/dom.js';
import { clamp } from './vector.js';

/** @import { Plan } from './ground/plan.js' */
/** @import { Tree } from './ground/tree.js' */
/** @import { Shell } from './shell.js' */

/** While the eye is still and patches are streaming in, the picture is renewed this seldom. */
const LOADING_FRAME_MS = 400;
const SLOW_FRAME_MS = 100;
const SLOWEST_FRAME_MS = 10000;
const LOOK_STEP_M = 50;

export class Painter {
  /** Of the last frame. */
  statistics = { frames: 0, triangles: 0, drawCalls: 0, chunks: 0, squares: 0, milliseconds: 0 };
  /** @type {Pick<import('./renderer.js').Frame, 'labels' | 'shapes'>} */
  #last = { labels: [], shapes: [] };
  /** @type {Renderer | null} */
  #renderer;
  #requested = false;
  #stale = true;
  #loading = true;
  #planDue = false;
  #timer = 0;
  #tookMs = 0;
  #restsUntilMs = 0;
  #lookedAt = [Infinity, Infinity];
  #calm = matchMedia('(prefers-reduced-motion: reduce)');
  #shell;

  /** @param {Shell} shell */
  constructor(shell) {
    const { canvas, camera, link } = (this.#shell = shell);
    const gl = canvas.getContext('webgl2', { alpha: false, powerPreference: 'high-performance' });
    if (!gl) throw new Error('this browser has no WebGL 2. Turn on its graphics acceleration, or use another.');
    this.#renderer = new Renderer(gl);
    canvas.addEventListener('webglcontextlost', (event) => {
      event.preventDefault();
      this.#renderer = null;
    });
    canvas.addEventListener('webglcontextrestored', () => {
      this.#renderer = new Renderer(gl);
      this.redraw();
    });
    const measure = () => {
      [camera.width, camera.height] = [canvas.clientWidth || 1, canvas.clientHeight || 1];
      this.redraw();
    };
    measure();
    new ResizeObserver(measure).observe(canvas);
    link.on('patch', () => this.#planSoon());
    for (const news of /** @type {const} */ (['ground', 'features', 'events', 'entities'])) link.on(news, () => this.#redrawAfter(0));
  }

  /** Whether the picture shows all that has come, and nothing more is awaited. */
  get settled() {
    return !this.#stale && !this.#loading && !this.#planDue && !this.#timer;
  }

  redraw() {
    this.#stale = true;
    this.redrawOverlay();
  }

  redrawOverlay() {
    if (!this.#requested) requestAnimationFrame(() => this.#paint());
    this.#requested = true;
  }

  /** Draws at once. The canvas can be read until the caller returns. */
  drawNow() {
    this.#stale = true;
    this.#paint();
  }

  /** For what the user did not ask for. @param {number} leastMs */
  #redrawAfter(leastMs) {
    const delayMs = Math.max(leastMs, this.#restsUntilMs - performance.now());
    if (delayMs === 0) return this.redraw();
    this.#timer ||= setTimeout(() => {
      this.#timer = 0;
      this.redraw();
    }, delayMs);
  }

  /** Where a frame is slow, as without a GPU, the page rests for as long again, to hear the user
   * and the site. @param {number} startMs */
  #timeFrame(startMs) {
    const rest = () => (this.#restsUntilMs = this.#tookMs > SLOW_FRAME_MS ? startMs + 2 * this.#tookMs : 0);
    // News may be heard before the frame has been timed, so the last one's time stands in.
    rest();
    setTimeout(() => {
      this.#tookMs = Math.min(performance.now() - startMs, SLOWEST_FRAME_MS);
      rest();
    });
  }

  /** Each level of patches shows which of the next are needed, and that need not wait for a frame. */
  #planSoon() {
    if (!this.#loading) return this.#redrawAfter(0);
    if (this.#planDue) return;
    this.#planDue = true;
    queueMicrotask(() => {
      this.#planDue = false;
      const { tree } = this.#shell.world;
      if (tree) this.#redrawAfter(this.#plan(tree).awaited > 0 ? LOADING_FRAME_MS : 0);
    });
  }

  /** @param {Tree} tree */
  #plan(tree) {
    const { world, camera, rig } = this.#shell;
    rig.place();
    return world.plan(tree, camera, rig);
  }

  #paint() {
    const { world, camera, overlay } = this.#shell;
    if (this.#stale && world.tree && this.#renderer) this.#draw(this.#renderer, world.tree);
    else this.#requested = false;
    overlay.draw(camera, this.#last.labels, this.#last.shapes);
  }

  /** @param {Renderer} renderer @param {Tree} tree */
  #draw(renderer, tree) {
    const shell = this.#shell;
    const nowMs = performance.now();
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#stale = this.#requested = false;
    shell.keyboard.step(nowMs);
    shell.world.entities.advance(this.#calm.matches ? null : nowMs);
    const plan = this.#plan(tree);
    const frame = this.#frame(tree, plan, nowMs);
    this.#timeFrame(nowMs); // first, since what is animated asks for its next frame as it is drawn
    renderer.draw(frame);

    this.#last = frame;
    this.#look(frame.focus);
    this.#loading = plan.awaited > 0 || shell.world.stack?.waiting === true;
    byId('stage').setAttribute('aria-busy', `${this.#loading}`);
    const { triangles, drawCalls } = renderer.gpu;
    const counts = { frames: this.statistics.frames + 1, chunks: plan.chunks.length, squares: tree.squares.size };
    this.statistics = { ...counts, triangles, drawCalls, milliseconds: performance.now() - nowMs };
    shell.tell('frame');
  }

  /** Keeps dtvis sending the features that are nearest. @param {number[]} focus */
  #look([x, y]) {
    if (Math.hypot(x - this.#lookedAt[0], y - this.#lookedAt[1]) < Math.max(this.#shell.rig.reach / 4, LOOK_STEP_M)) return;
    this.#lookedAt = [x, y];
    this.#shell.link.look(x, y);
  }

  /** @param {Tree} tree @param {Plan} plan @param {number} nowMs
   * @returns {import('./renderer.js').Frame} */
  #frame({ ground }, plan, nowMs) {
    const { world, camera, rig, settings, link } = this.#shell;
    const { scale, stack, entities, effects, featuresVersion } = world;
    const thermal = settings.layer === THERMAL && scale !== null;
    const span = Math.max(ground.extent[2] - ground.extent[0], ground.extent[3] - ground.extent[1]);
    const outdoors = clamp(2.5 - (8 * plan.clearance) / span, 0, 1);
    const uniforms = {
      projection: camera.matrix(),
      thermal: Number(thermal),
      haziness: outdoors / (45000 + 8 * plan.clearance),
      outdoors,
    };
    if (!settings.stacked) stack?.clear();
    return {
      camera, uniforms, settings, ground, plan, scale, entities, effects, featuresVersion, nowMs, thermal,
      planes: settings.stacked && stack ? stack.planes(rig.focus, 0.27 * rig.reach) : [],
      features: link.features,
      heightAt: (x, y) => world.heightAt(x, y),
      ridden: rig.mode === 'seat' ? rig.entity : '',
      focus: rig.focus,
      viewSize: rig.reach,
      calm: this.#calm.matches,
      labels: [],
      shapes: [],
      again: (delayMs) => this.#redrawAfter(delayMs),
    };
  }
}
