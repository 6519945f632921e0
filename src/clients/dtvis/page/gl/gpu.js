// The few WebGL chores that every drawing shares, and the count of what a frame draws.

/** @typedef {WebGL2RenderingContext} GL */
/** The name of each attribute, and its count of floats. @typedef {Record<string, number>} Layout */
/** @typedef {Record<string, number | ArrayLike<number>>} Uniforms */

const PREAMBLE = '#version 300 es\nprecision highp float;\nprecision highp int;\nprecision highp sampler2D;\n';

export class Gpu {
  triangles = 0;
  drawCalls = 0;

  /** @param {GL} gl */
  constructor(gl) {
    this.gl = gl;
  }

  /**
   * An empty texture, which stays bound to its unit.
   * @param {number} unit @param {number} format @param {number} width @param {number} height
   * @param {number} filter
   */
  texture(unit, format, width, height, filter) {
    const { gl } = this;
    const texture = gl.createTexture();
    const levels = filter === gl.LINEAR_MIPMAP_LINEAR ? Math.log2(width) + 1 : 1;
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texStorage2D(gl.TEXTURE_2D, levels, format, width, height);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, filter);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, filter === gl.NEAREST ? filter : gl.LINEAR);
    return texture;
  }

  /**
   * @param {number} unit
   * @param {number[]} rect x, y, width and height
   * @param {number} format
   * @param {Float32Array | Uint8Array} texels
   */
  write(unit, [x, y, width, height], format, texels) {
    const { gl } = this;
    const type = texels instanceof Float32Array ? gl.FLOAT : gl.UNSIGNED_BYTE;
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.texSubImage2D(gl.TEXTURE_2D, 0, x, y, width, height, format, type, texels);
  }
}

/** Each texture has a unit to itself for good, and a sampler of the same name reads it. */
export const UNITS = { heights: 0, relief: 1, cover: 2, noise: 3, ramp: 4, planes: 5, shadows: 6 };

export class Program {
  /** @type {Map<string, {location: WebGLUniformLocation | null, type: number}>} */
  #uniforms = new Map();

  /** @param {Gpu} gpu @param {string} vertexSource @param {string} fragmentSource */
  constructor(gpu, vertexSource, fragmentSource) {
    const { gl } = gpu;
    this.gpu = gpu;
    this.handle = gl.createProgram();
    const log = this.#attach(gl.VERTEX_SHADER, vertexSource) + this.#attach(gl.FRAGMENT_SHADER, fragmentSource);
    gl.linkProgram(this.handle);
    if (!gl.getProgramParameter(this.handle, gl.LINK_STATUS) && !gl.isContextLost())
      throw new Error(`a shader was refused: ${log}${gl.getProgramInfoLog(this.handle)}`);
    for (let i = 0; i < gl.getProgramParameter(this.handle, gl.ACTIVE_UNIFORMS); i++) {
      const { name, type } = /** @type {WebGLActiveInfo} */ (gl.getActiveUniform(this.handle, i));
      this.#uniforms.set(name, { location: gl.getUniformLocation(this.handle, name), type });
    }
    this.use(UNITS);
  }

  /** Uniforms that the program does not have are passed over. @param {Uniforms} uniforms */
  use(uniforms) {
    const { gl } = this.gpu;
    gl.useProgram(this.handle);
    for (const [name, { location, type }] of this.#uniforms) {
      const value = /** @type {any} */ (uniforms[name]);
      if (value === undefined) continue;
      if (type === gl.FLOAT) gl.uniform1f(location, value);
      else if (type === gl.FLOAT_VEC2) gl.uniform2fv(location, value);
      else if (type === gl.FLOAT_VEC3) gl.uniform3fv(location, value);
      else if (type === gl.FLOAT_MAT4) gl.uniformMatrix4fv(location, false, value);
      else gl.uniform1i(location, value);
    }
  }

  /** @param {number} stage @param {string} source @returns {string} the compiler's complaints */
  #attach(stage, source) {
    const { gl } = this.gpu;
    const shader = gl.createShader(stage);
    if (!shader) return '';
    gl.shaderSource(shader, PREAMBLE + source);
    gl.compileShader(shader);
    gl.attachShader(this.handle, shader);
    return gl.getShaderInfoLog(shader) ?? '';
  }
}
