import { Patch } from './patch.js';
import { POSES, POSTS, PROTOCOL, ROSTER, Reader } from './protocol.js';
import { readPoses, readPosts, readRoster } from './protocol.js';

/**
 * What each listener is given.
 * @typedef {object} News
 * @property {[connected: boolean]} connection
 * @property {[import('./protocol.js').Hello]} hello
 * @property {[import('./protocol.js').Ground]} ground a new terrain: every patch is void
 * @property {[import('./protocol.js').Services]} services
 * @property {[Patch, import('./protocol.js').PostRect]} patch
 * @property {[import('./protocol.js').Entity[]]} entities
 * @property {[{put: import('./protocol.js').Feature[], drop: string[]}]} features
 * @property {[import('./protocol.js').BattleEvent[]]} events
 * @property {[import('./protocol.js').Moment]} time
 */

const RETRY_MS = 1000;
const NORMAL_CLOSURE = 1000;
const PATCHES_A_MESSAGE = 2048;

/** Why a tool did nothing, as a sentence for the user. Any other error is a fault of the page's. */
export class Refusal extends Error {}

/** The page's connection to dtvis. It reconnects by itself, and then asks again for all it held. */
export class Link {
  connected = false;
  /** Why dtvis closed the last connection, if it said. */
  farewell = '';
  /** Whether dtvis has ended. The next one will have another address. */
  ended = false;
  /** @type {import('./protocol.js').Hello | null} */
  hello = null;
  /** @type {import('./protocol.js').Ground | null} */
  ground = null;
  /** @type {import('./protocol.js').Services} */
  services = { terrain: false, fluid: false, entity: false };
  /** @type {import('./protocol.js').Entity[]} */
  entities = [];
  /** @type {Map<string, import('./protocol.js').Feature>} */
  features = new Map();
  /** @type {number | null} the moment shown, in seconds since 1970; null for the live ground */
  seconds = null;
  bytesReceived = 0;

  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {Map<string, Function[]>} */
  #listeners = new Map();
  /** @type {Map<string, Patch>} */
  #byPlace = new Map();
  /** @type {Map<number, Patch>} */
  #byId = new Map();
  /** @type {Set<Patch>} */
  #unasked = new Set();
  /** @type {number[]} */
  #dropped = [];
  /** @type {Map<number, {resolve: (answer: any) => void, reject: (error: Error) => void}>} */
  #asks = new Map();
  /** @type {{x: number, y: number} | null} */
  #focus = null;
  /** @type {import('./protocol.js').Entity[]} */
  #roster = [];
  #groundText = '';
  #grounded = false; // whether this connection has had its `ground`
  #flushDue = false;
  #lastNumber = 0;

  /** @param {string} [address] of the page */
  constructor(address = location.href) {
    this.#connect(new URL('live', address).href.replace(/^http/, 'ws'));
  }

  /**
   * @template {keyof News} Name
   * @param {Name} name
   * @param {(...news: News[Name]) => void} listener
   */
  on(name, listener) {
    this.#listeners.set(name, [...(this.#listeners.get(name) ?? []), listener]);
  }

  /**
   * The patch, which is asked for if it is not held already. Hold at most hello.mostPatches.
   * @param {number} field
   * @param {number} level
   * @param {number} column
   * @param {number} row
   */
  want(field, level, column, row) {
    const place = `${field},${level},${column},${row}`;
    let patch = this.#byPlace.get(place);
    if (!patch) {
      patch = new Patch(field, level, column, row);
      this.#byPlace.set(place, patch);
      this.#unasked.add(patch);
      this.#flushSoon();
    }
    return patch;
  }

  /** @param {Patch} patch */
  drop(patch) {
    const place = `${patch.field},${patch.level},${patch.column},${patch.row}`;
    if (this.#byPlace.get(place) !== patch) return;
    this.#byPlace.delete(place);
    this.#unasked.delete(patch);
    if (this.#byId.delete(patch.id)) this.#dropped.push(patch.id);
    this.#flushSoon();
  }

  /**
   * Asks for the features nearest to a place.
   * @param {number} x
   * @param {number} y
   */
  look(x, y) {
    this.#focus = { x, y };
    this.#send({ say: 'look', x, y });
  }

  /** @param {number | null} seconds since 1970; null for the live ground */
  showTime(seconds) {
    this.#send({ say: 'time', seconds });
  }

  /**
   * Uses a tool. The promise may be rejected with a Refusal.
   * @param {string} tool
   * @param {object} [members]
   * @returns {Promise<any>}
   */
  ask(tool, members = {}) {
    return new Promise((resolve, reject) => {
      if (!this.connected) throw new Refusal('dtvis is not connected');
      this.#asks.set(++this.#lastNumber, { resolve, reject });
      this.#send({ ...members, say: tool, ask: this.#lastNumber });
    });
  }

  /**
   * @template {keyof News} Name
   * @param {Name} name
   * @param {News[Name]} news
   */
  #tell(name, ...news) {
    for (const listener of this.#listeners.get(name) ?? []) listener(...news);
  }

  /** @param {object} message */
  #send(message) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }

  /** @param {string} address */
  #connect(address) {
    const socket = (this.#socket = new WebSocket(address));
    socket.binaryType = 'arraybuffer';
    socket.onmessage = ({ data }) => {
      this.bytesReceived += data.byteLength ?? data.length;
      if (typeof data === 'string') this.#hearText(data);
      else this.#hearBinary(new Reader(data));
    };
    socket.onclose = ({ code, reason }) => {
      [this.farewell, this.ended] = [reason, this.ended || code === NORMAL_CLOSURE];
      this.connected = this.#grounded = false;
      for (const { reject } of this.#asks.values()) reject(new Refusal('dtvis is not connected'));
      this.#asks.clear();
      this.#tell('connection', false);
      setTimeout(() => this.#connect(address), RETRY_MS);
    };
  }

  #flushSoon() {
    if (!this.#flushDue) queueMicrotask(() => this.#flush());
    this.#flushDue = true;
  }

  #flush() {
    this.#flushDue = false;
    if (!this.#grounded) return;
    if (this.#dropped.length > 0) this.#send({ say: 'drop', ids: this.#dropped.splice(0) });
    const wanted = [...this.#unasked];
    this.#unasked.clear();
    while (wanted.length > 0) {
      const patches = wanted.splice(0, PATCHES_A_MESSAGE).flatMap((patch) => {
        this.#byId.set((patch.id = ++this.#lastNumber), patch);
        return [patch.id, patch.field, patch.level, patch.column, patch.row];
      });
      this.#send({ say: 'want', patches });
    }
  }

  /** @param {string} text */
  #hearText(text) {
    const message = JSON.parse(text);
    switch (message.say) {
      case 'hello':
        return this.#hearHello(message);
      case 'ground':
        return this.#hearGround(message, text);
      case 'services':
        return this.#tell('services', (this.services = message));
      case 'features':
        return this.#hearFeatures(message);
      case 'events':
        return this.#tell('events', message.list);
      case 'time':
        this.seconds = message.seconds;
        return this.#tell('time', message);
      case 'answer':
        return this.#hearAnswer(message);
    }
  }

  /** @param {import('./protocol.js').Hello} hello */
  #hearHello(hello) {
    if (hello.protocol !== PROTOCOL) throw new Error(`dtvis speaks protocol ${hello.protocol}`);
    [this.connected, this.ended] = [true, false];
    this.#tell('hello', (this.hello = hello));
    this.#tell('connection', true);
    if (this.seconds !== null) this.showTime(this.seconds);
  }

  /**
   * @param {import('./protocol.js').Ground} ground
   * @param {string} text
   */
  #hearGround(ground, text) {
    const same = text === this.#groundText;
    if (!same) this.#byPlace.clear();
    this.#byId.clear();
    this.#dropped = [];
    this.#unasked = new Set(this.#byPlace.values());
    for (const patch of this.#unasked) patch.startAfresh();
    this.#hearFeatures({ put: [], drop: [...this.features.keys()] });
    this.#grounded = true;
    this.#groundText = text;
    if (!same) this.#tell('ground', (this.ground = ground));
    if (this.#focus) this.look(this.#focus.x, this.#focus.y);
    this.#flushSoon();
  }

  /** @param {News['features'][0]} change */
  #hearFeatures(change) {
    for (const key of change.drop) this.features.delete(key);
    for (const feature of change.put) this.features.set(feature.key, feature);
    if (change.put.length + change.drop.length > 0) this.#tell('features', change);
  }

  /** @param {{ask: number, error?: string}} answer */
  #hearAnswer(answer) {
    const asker = this.#asks.get(answer.ask);
    this.#asks.delete(answer.ask);
    if (answer.error) asker?.reject(new Refusal(answer.error));
    else asker?.resolve(answer);
  }

  /** @param {Reader} reader */
  #hearBinary(reader) {
    const kind = reader.u8();
    if (!this.ground) return;
    while (kind === POSTS && !reader.done) {
      const { id, rect, differences } = readPosts(reader);
      const patch = this.#byId.get(id);
      if (!patch) continue;
      const { step } = this.ground.fields[patch.field];
      this.#tell('patch', patch, patch.add(rect, differences, step));
    }
    // Poses always follow a roster, so listeners never see an entity that has no place.
    if (kind === ROSTER) this.#roster = readRoster(reader, this.entities);
    if (kind === POSES) {
      readPoses(reader, this.#roster, this.ground.extent);
      this.#tell('entities', (this.entities = this.#roster));
    }
  }
}
