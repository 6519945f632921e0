// Draws a plan's chunks, all in one call.
import { Batch } from '../gl/batch.js';
import { Program, UNITS } from '../gl/gpu.js';
import { RAMP_SIZE } from '../layers/scale.js';
import { clamp } from '../vector.js';
import { Atlas, slotCorner } from './atlas.js';
import { CELLS } from './grid.js';
import { NOISE_SIZE, makeNoise } from './noise.js';
import { CHUNK_CELLS, GROWING_MS, MOST_CHUNKS } from './plan.js';
import { FRAGMENT, NOISE_PERIOD_M, VERTEX } from './shaders.js';

/** @import { Frame } from '../renderer.js' */
/** @import { Chunk } from './plan.js' */
/** @import { Square } from './tree.js' */

/** Slower water than this is drawn as still. */
const STILL_M_S = 0.05;

/** A grid, and a skirt that hangs from its edges. The skirt is the plinth at the terrain's rim.
 * Elsewhere it is hidden, but for the moments when one patch has come or changed before the next. */
function chunkMesh() {
  const n = CHUNK_CELLS;
  const vertices = [];
  const indices = [];
  const at = (/** @type {number[]} */ [column, row]) => row * (n + 1) + column;
  for (let row = 0; row <= n; row++) {
    for (let column = 0; column <= n; column++) {
      vertices.push(column, row, 0);
      const i = at([column, row]);
      if (row < n && column < n) indices.push(i, i + 1, i + n + 2, i, i + n + 2, i + n + 1);
    }
  }
  const steps = Array.from({ length: n }, (_, i) => i);
  const rim = [steps.map((i) => [i, 0]), steps.map((i) => [n, i]), steps.map((i) => [n - i, n]), steps.map((i) => [0, n - i])].flat();
  const firstFoot = vertices.length / 3;
  rim.forEach((post, i) => {
    const next = (i + 1) % rim.length;
    vertices.push(...post, 1);
    indices.push(at(post), firstFoot + i, firstFoot + next, at(post), firstFoot + next, at(rim[next]));
  });
  return { vertices, indices };
}

/** Where a chunk's first post is in a square's slot. @param {Chunk} chunk @param {Square} square */
function texelOf({ column, row }, square) {
  const [x, y] = slotCorner(square);
  const posts = 2 ** square.level;
  return [x + column / posts - square.column * CELLS, y + row / posts - square.row * CELLS];
}

export class Surface {
  #gpu;
  #program;
  #batch;
  #atlas;

  /** @param {import('../gl/gpu.js').Gpu} gpu */
  constructor(gpu) {
    const { gl } = (this.#gpu = gpu);
    const { vertices, indices } = chunkMesh();
    this.#program = new Program(gpu, VERTEX, FRAGMENT);
    this.#batch = new Batch(this.#program, { vertex: 3 }, { chunk: 4, texels: 4 }, MOST_CHUNKS).setMesh(vertices, indices);
    this.#atlas = new Atlas(gpu);
    gpu.texture(UNITS.ramp, gl.RGBA8, RAMP_SIZE, 1, gl.LINEAR);
    gpu.texture(UNITS.noise, gl.RGBA8, NOISE_SIZE, NOISE_SIZE, gl.LINEAR_MIPMAP_LINEAR);
    gpu.write(UNITS.noise, [0, 0, NOISE_SIZE, NOISE_SIZE], gl.RGBA, makeNoise());
    gl.generateMipmap(gl.TEXTURE_2D);
  }

  /** @param {Frame} frame @param {Float32Array | null} sunView the shadow map's matrix, if it is in use */
  draw(frame, sunView) {
    const { plan, ground, scale } = frame;
    for (const square of plan.squares) this.#atlas.refresh(square, ground, scale);
    if (scale) this.#gpu.write(UNITS.ramp, [0, 0, RAMP_SIZE, 1], this.#gpu.gl.RGBA, scale.ramp);

    let growing = false;
    for (const chunk of plan.chunks) {
      const { square } = chunk;
      const toGrow = frame.calm ? 0 : clamp(1 - (frame.nowMs - square.readyMs) / GROWING_MS, 0, 1);
      const inParent = square.parent ? texelOf(chunk, square.parent) : [-1, -1];
      this.#batch.add([chunk.column, chunk.row, 2 ** chunk.grade, toGrow, ...texelOf(chunk, square), ...inParent]);
      growing ||= toGrow > 0;
    }
    this.#program.use({ ...frame.uniforms, ...uniformsOf(frame), shadowed: Number(sunView !== null), ...(sunView && { sunView }) });
    this.#batch.flush();

    const flows = (/** @type {Chunk} */ { square }) => square.flow.some(({ low, high }) => Math.max(high, -low) > STILL_M_S);
    if (growing) frame.again(0);
    else if (!frame.calm && !scale && plan.chunks.some(flows)) frame.again(60);
  }
}

/** @param {Frame} frame */
function uniformsOf({ plan, ground, scale, settings, calm, nowMs, viewSize }) {
  const { extent, spacing } = ground;
  const [x, y, z] = plan.eye;
  const eyePost = [Math.round(x / spacing), Math.round(y / spacing)];
  return {
    eyePost,
    eyeRest: [x - eyePost[0] * spacing, y - eyePost[1] * spacing, z],
    eyeZ: z,
    lastPost: [(extent[2] - extent[0]) / spacing, (extent[3] - extent[1]) / spacing],
    spacing,
    reach: plan.reach,
    clearance: plan.clearance,
    floorZ: plan.floor,
    noiseOrigin: [x % NOISE_PERIOD_M, y % NOISE_PERIOD_M],
    heightRange: [ground.low, Math.max(ground.high - ground.low, 50)],
    seconds: calm ? 0.5 : (nowMs / 1000) % 1000,
    rippleSize: clamp(2 ** Math.round(Math.log2(viewSize / 3)), 16, NOISE_PERIOD_M),
    draped: Number(scale !== null),
    classed: Number(scale?.field.classes !== undefined),
    wireframe: Number(settings.wireframe),
  };
}
