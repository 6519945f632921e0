// One mesh, and the instances of it that one call draws.

/** @import { Layout, Program } from './gpu.js' */

/** Two triangles from (-1, -1) to (1, 1). */
export const QUAD = [-1, -1, 1, -1, 1, 1, -1, -1, 1, 1, -1, 1];

const floatsOf = (/** @type {Layout} */ layout) => Object.values(layout).reduce((sum, size) => sum + size, 0);

export class Batch {
  count = 0;
  #gpu;
  #array;
  #vertexBuffer;
  #instanceBuffer;
  #vertexFloats;
  #instanceFloats;
  #instances;
  #corners = 0;
  #indexed = false;

  /**
   * @param {Program} program
   * @param {Layout} vertexLayout
   * @param {Layout} instanceLayout
   * @param {number} most instances; more are left out
   */
  constructor(program, vertexLayout, instanceLayout, most) {
    const { gl } = (this.#gpu = program.gpu);
    this.most = most;
    this.#vertexFloats = floatsOf(vertexLayout);
    this.#instanceFloats = floatsOf(instanceLayout);
    this.#instances = new Float32Array(most * this.#instanceFloats);
    this.#array = gl.createVertexArray();
    gl.bindVertexArray(this.#array);
    this.#vertexBuffer = describe(program, vertexLayout, 0);
    this.#instanceBuffer = describe(program, instanceLayout, 1);
  }

  /** @param {ArrayLike<number>} vertices @param {number[]} [indices] */
  setMesh(vertices, indices) {
    const { gl } = this.#gpu;
    gl.bindVertexArray(this.#array);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.#vertexBuffer);
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(vertices), gl.STATIC_DRAW);
    this.#corners = indices?.length ?? vertices.length / this.#vertexFloats;
    this.#indexed = indices !== undefined;
    if (!indices) return this;
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, new Uint16Array(indices), gl.STATIC_DRAW);
    return this;
  }

  get empty() {
    return this.count === 0 || this.#corners === 0;
  }

  /** @param {number[]} instance in the order of the layout */
  add(instance) {
    if (this.count < this.most) this.#instances.set(instance, this.count++ * this.#instanceFloats);
  }

  /** Draws what was added, and forgets it. */
  flush() {
    this.draw();
    this.count = 0;
  }

  /** Draws what was added, with the program that is in use. */
  draw() {
    const gpu = this.#gpu;
    const { gl } = gpu;
    if (this.empty) return;
    gl.bindVertexArray(this.#array);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.#instanceBuffer);
    gl.bufferData(gl.ARRAY_BUFFER, this.#instances.subarray(0, this.count * this.#instanceFloats), gl.STREAM_DRAW);
    if (this.#indexed) gl.drawElementsInstanced(gl.TRIANGLES, this.#corners, gl.UNSIGNED_SHORT, 0, this.count);
    else gl.drawArraysInstanced(gl.TRIANGLES, 0, this.#corners, this.count);
    gpu.triangles += (this.count * this.#corners) / 3;
    gpu.drawCalls++;
  }
}

/** Makes a buffer, and points the layout's attributes into it.
 * @param {Program} program @param {Layout} layout @param {number} divisor */
function describe(program, layout, divisor) {
  const { gl } = program.gpu;
  const buffer = gl.createBuffer();
  gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
  let offset = 0;
  for (const [name, size] of Object.entries(layout)) {
    const location = gl.getAttribLocation(program.handle, name);
    gl.enableVertexAttribArray(location);
    gl.vertexAttribPointer(location, size, gl.FLOAT, false, 4 * floatsOf(layout), 4 * offset);
    gl.vertexAttribDivisor(location, divisor);
    offset += size;
  }
  return buffer;
}
