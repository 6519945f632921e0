// The messages of docs/formats/viewer.md: their types, and the decoding of the binary ones.

export const PROTOCOL = 1;
export const PATCH_CELLS = 64;
export const PATCH_POSTS = 67;

export const POSTS = 1;
export const ROSTER = 2;
export const POSES = 3;

/**
 * @typedef {{name: string, type: string, tnt: number}} Munition
 * @typedef {{protocol: number, version: string, site: string, readOnly: boolean,
 *   mostPatches: number, munitions: Munition[]}} Hello
 * @typedef {{name: string, title: string, kind: 'layer' | 'change' | 'water' | 'mobility',
 *   unit: string, step: number, low: number, high: number, colours?: number[][],
 *   classes?: string[], classColours?: number[][]}} Field
 * @typedef {{eye: number[], rotation: number[], area: number[] | null}} StartingView
 * @typedef {{extent: number[], spacing: number, levels: number, baseSpacing: number, low: number,
 *   high: number, onGlobe: boolean, fields: Field[], view: StartingView | null}} Ground
 * @typedef {{terrain: boolean, fluid: boolean, entity: boolean}} Services
 * @typedef {{key: string, kind: 'mine', x: number, y: number, z: number, radius: number,
 *   munition: string}} Mine
 * @typedef {{key: string, kind: 'source', x: number, y: number, z: number, type: string,
 *   amount: number}} Source
 * @typedef {{key: string, kind: 'wall' | 'bridge', ends: number[][], width: number,
 *   material: string, triangles?: number[]}} Solid
 * @typedef {{key: string, kind: 'ding', x: number, y: number, z: number, normal: number[],
 *   radius: number}} Ding
 * @typedef {Mine | Source | Solid | Ding} Feature
 * @typedef {{kind: 'fire' | 'detonation', x: number, y: number, z: number, munition: string,
 *   shooter: string, velocity: number[], result?: number}} BattleEvent
 * @typedef {{seconds: number | null, previous?: number, next?: number, program?: string,
 *   cause?: string, error?: string}} Moment
 * @typedef {{column: number, row: number, columns: number, rows: number}} PostRect
 */

/**
 * @typedef {object} Entity
 * @property {string} id as "1:3001:4"
 * @property {number} force
 * @property {number[]} type its seven numbers
 * @property {string} marking
 * @property {string} name of its type; may be empty
 * @property {string} symbol from vis.cfg; may be empty
 * @property {number} x
 * @property {number} y
 * @property {number} z
 * @property {number} groundZ
 * @property {number} heading
 * @property {number} pitch
 * @property {number} roll
 * @property {number[]} velocity
 * @property {number} appearance
 * @property {Map<number, number>} parts values by parameter: class plus metric
 */

const BLOCK = 16;
const REPEAT = 255;
const utf8 = new TextDecoder();

/** Reads big-endian fields in turn. */
export class Reader {
  /** @param {ArrayBuffer} buffer */
  constructor(buffer) {
    this.view = new DataView(buffer);
    this.at = 0;
  }

  get done() {
    return this.at >= this.view.byteLength;
  }

  /** @param {number} size */
  skip(size) {
    return (this.at += size) - size;
  }

  u8 = () => this.view.getUint8(this.skip(1));
  u16 = () => this.view.getUint16(this.skip(2));
  i16 = () => this.view.getInt16(this.skip(2));
  u32 = () => this.view.getUint32(this.skip(4));
  i32 = () => this.view.getInt32(this.skip(4));
  f32 = () => this.view.getFloat32(this.skip(4));

  text() {
    const size = this.u8();
    return size ? utf8.decode(new Uint8Array(this.view.buffer, this.skip(size), size)) : '';
  }
}

/**
 * @param {Reader} reader
 * @param {Int32Array} errors
 * @param {number} first
 */
function readBlock(reader, errors, first) {
  const width = reader.u8();
  let [byte, left] = [0, 0];
  for (let i = first; i < first + BLOCK; i++) {
    let zigzag = 0;
    for (let got = 0; got < width; ) {
      if (left === 0) [byte, left] = [reader.u8(), 8];
      const taken = Math.min(left, width - got);
      zigzag |= (byte & ((1 << taken) - 1)) << got;
      byte >>= taken;
      left -= taken;
      got += taken;
    }
    errors[i] = (zigzag >>> 1) ^ -(zigzag & 1);
  }
}

const differences = new Int32Array(PATCH_POSTS * PATCH_POSTS + BLOCK);

/**
 * Reads one entry of a posts message. Its differences last until the next call.
 * @param {Reader} reader
 */
export function readPosts(reader) {
  const id = reader.u32();
  if (reader.view.getUint8(reader.at) !== REPEAT) return { id, ...readRectangle(reader) };
  reader.skip(1);
  const [earlier, next] = [reader.u32(), reader.at];
  reader.at = earlier;
  const repeated = readRectangle(reader);
  reader.at = next;
  return { id, ...repeated };
}

/** @param {Reader} reader */
function readRectangle(reader) {
  const rect = { column: reader.u8(), row: reader.u8(), columns: reader.u8(), rows: reader.u8() };
  const first = reader.i32();
  const blocks = reader.u16();
  const { columns, rows } = rect;
  for (let block = 0; block < blocks; block++) readBlock(reader, differences, block * BLOCK);
  differences.fill(0, blocks * BLOCK, columns * rows);

  differences[0] = first;
  for (let i = 1; i < columns; i++) differences[i] += differences[i - 1];
  for (let start = columns; start < columns * rows; start += columns) {
    differences[start] += differences[start - columns];
    for (let i = start + 1; i < start + columns; i++)
      differences[i] += differences[i - 1] + differences[i - columns] - differences[i - columns - 1];
  }
  return { rect, differences };
}

/**
 * An entity that was in the last roster stays the same object.
 * @param {Reader} reader
 * @param {Entity[]} before
 * @returns {Entity[]}
 */
export function readRoster(reader, before) {
  const known = new Map(before.map((entity) => [entity.id, entity]));
  return Array.from({ length: reader.u32() }, () => {
    const id = `${reader.u16()}:${reader.u16()}:${reader.u16()}`;
    const force = reader.u8();
    const { u8, u16 } = reader;
    const type = [u8(), u8(), u16(), u8(), u8(), u8(), u8()];
    const names = { marking: reader.text(), name: reader.text(), symbol: reader.text() };
    return Object.assign(known.get(id) ?? unplaced(), { id, force, type }, names);
  });
}

function unplaced() {
  const place = { x: 0, y: 0, z: 0, groundZ: 0, heading: 0, pitch: 0, roll: 0 };
  return { ...place, velocity: [0, 0, 0], appearance: 0, parts: new Map() };
}

/**
 * @param {Reader} reader
 * @param {Entity[]} entities the roster
 * @param {number[]} extent
 */
export function readPoses(reader, entities, extent) {
  const degrees = 360 / 65536;
  for (const entity of entities) {
    entity.x = extent[0] + reader.f32();
    entity.y = extent[1] + reader.f32();
    entity.z = reader.f32();
    entity.groundZ = reader.f32();
    entity.heading = reader.i16() * degrees;
    entity.pitch = reader.i16() * degrees;
    entity.roll = reader.i16() * degrees;
    for (let axis = 0; axis < 3; axis++) entity.velocity[axis] = reader.i16() / 20;
    entity.appearance = reader.u32();
    if (entity.parts.size > 0) entity.parts.clear();
    for (let parts = reader.u8(); parts > 0; parts--) entity.parts.set(reader.u16(), reader.f32());
  }
}
