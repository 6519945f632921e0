// All that the page knows of the site, apart from how it is drawn.
import { Holdings } from './ground/holdings.js';
import { Plan } from './ground/plan.js';
import { Tree } from './ground/tree.js';
import { Scale, WHITE_HOT } from './layers/scale.js';
import { Stack } from './layers/stack.js';
import { Effects } from './scene/effects.js';
import { Entities } from './scene/entities.js';
import { THERMAL } from './settings.js';

/** @import { Link } from './net/link.js' */
/** @import { Ground } from './net/protocol.js' */
/** @import { Settings } from './settings.js' */
/** @import { Camera } from './view/camera.js' */
/** @import { Rig } from './view/rig.js' */

export class World {
  /** Both are null until the terrain is known. @type {Tree | null} */
  tree = null;
  /** @type {Stack | null} */
  stack = null;
  /** Of the draped field. @type {Scale | null} */
  scale = null;
  effects = new Effects();
  featuresVersion = 0;
  #settings;

  /** @param {Link} link @param {Settings} settings */
  constructor(link, settings) {
    this.#settings = settings;
    this.entities = new Entities(link, settings, (x, y) => this.heightAt(x, y));
    link.on('ground', (ground) => this.#begin(ground, new Holdings(link)));
    link.on('features', () => this.featuresVersion++);
    link.on('events', (events) => this.effects.hear(events, link.hello?.munitions ?? []));
  }

  /** @param {Ground} ground @param {Holdings} holdings */
  #begin(ground, holdings) {
    this.tree = new Tree(ground, holdings);
    this.stack = new Stack(ground, holdings);
    this.chooseLayer();
  }

  /** Drapes what the settings say. */
  chooseLayer() {
    if (!this.tree) return;
    const { layer, low, high } = this.#settings;
    const { fields } = this.tree.ground;
    const number = fields.findIndex(({ name }) => name === (layer === THERMAL ? 'temperature' : layer));
    this.tree.drape(number);
    this.scale = number < 0 ? null : new Scale(fields[number], low, high, layer === THERMAL ? WHITE_HOT : undefined);
  }

  /** Of the ground, as finely as it is known here. @param {number} x @param {number} y */
  heightAt(x, y) {
    return this.tree?.valueAt(x, y) ?? 0;
  }

  /** Of the ground or the water on it. @param {number} x @param {number} y */
  surfaceAt(x, y) {
    return this.heightAt(x, y) + (this.tree?.valueAt(x, y, 'depth') ?? 0);
  }

  /** Of the ground before any change. @param {number} x @param {number} y */
  baseAt(x, y) {
    return this.heightAt(x, y) - (this.tree?.valueAt(x, y, 'change') ?? 0);
  }

  /** Chooses the ground to draw, and asks for what is missing.
   * @param {Tree} tree @param {Camera} camera @param {Rig} rig */
  plan(tree, camera, rig) {
    const [x, y, z] = camera.eye;
    const altitude = Math.abs(z - this.baseAt(x, y));
    // A summit deserves its detail even when the eye is out over the valley.
    const clearance = rig.circling ? Math.min(altitude, rig.distance) : altitude;
    camera.near = Math.max(rig.mode === 'seat' ? 0 : Math.min(altitude, rig.firstPerson ? 50 : rig.distance) / 10, 0.15);
    return new Plan(tree, camera, clearance, performance.now());
  }
}
