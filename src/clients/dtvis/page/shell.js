// The page's parts, joined; and the seam on which its tools and panels are built.
import { Painter } from './painter.js';
import { MODELS, modelOf } from './scene/catalogue.js';
import { DEFAULTS } from './settings.js';
import { Dock } from './ui/dock.js';
import { byId } from './ui/dom.js';
import { Keys } from './ui/keys.js';
import { notify } from './ui/notices.js';
import { Toolbar } from './ui/toolbar.js';
import { Camera } from './view/camera.js';
import { Keyboard } from './view/keyboard.js';
import { Overlay } from './view/overlay.js';
import { pick } from './view/picking.js';
import { Pointer } from './view/pointer.js';
import { Rig } from './view/rig.js';
import { World } from './world.js';

/** @import { Settings } from './settings.js' */
/** @import { Pick } from './view/picking.js' */
/** @typedef {'frame' | 'settings' | 'steered'} News */

export class Shell {
  canvas = /** @type {HTMLCanvasElement} */ (byId('picture'));
  /** At the foot of the picture, for the values under the cursor. */
  readout = byId('values');
  camera = new Camera();
  keys = new Keys();
  /** Change them through `set`. @type {Settings} */
  settings = { ...DEFAULTS };
  #toolbar = new Toolbar(this.keys);
  #dock = new Dock(this.keys);
  #news = new EventTarget();
  /** @type {((pick: Pick | null) => void)[]} */
  #hoverers = [];
  /** The pixel under the cursor. @type {[number, number] | null} */
  #cursor = null;
  #hoverDue = false;

  /** @param {import('./net/link.js').Link} link */
  constructor(link) {
    this.link = link;
    this.world = new World(link, this.settings);
    this.rig = new Rig(this.camera, this.world);
    const heightAt = (/** @type {number} */ x, /** @type {number} */ y) => this.world.surfaceAt(x, y);
    this.overlay = new Overlay(/** @type {HTMLCanvasElement} */ (byId('overlay')), heightAt, () => this.painter.redrawOverlay());
    this.painter = new Painter(this);
    this.keyboard = new Keyboard(this);
    this.pointer = new Pointer(this);
    link.on('hello', ({ readOnly }) => this.#toolbar.setReadOnly(readOnly));
  }

  /** @param {import('./ui/toolbar.js').Tool} tool */
  addTool(tool) {
    this.#toolbar.add(tool);
  }

  /** @param {import('./ui/dock.js').Panel} panel */
  addPanel(panel) {
    this.#dock.add(panel);
  }

  /** A bar across the page, under the picture. @param {HTMLElement} strip */
  addStrip(strip) {
    byId('strips').append(strip);
  }

  /** Shows a sentence for a few seconds. @param {string} text @param {boolean} [failure] */
  notify(text, failure = false) {
    notify(text, failure);
  }

  /** @param {News} news @param {() => void} listener */
  on(news, listener) {
    this.#news.addEventListener(news, listener);
  }

  /** @param {News} news */
  tell(news) {
    this.#news.dispatchEvent(new Event(news));
  }

  /** @param {Partial<Settings>} changes */
  set(changes) {
    Object.assign(this.settings, changes);
    if ('layer' in changes || 'low' in changes || 'high' in changes) this.world.chooseLayer();
    this.painter.redraw();
    this.tell('settings');
  }

  /** Changes the viewpoint. @param {(rig: Rig) => void} change */
  steer(change) {
    change(this.rig);
    this.rig.place();
    this.painter.redraw();
    this.tell('steered');
  }

  /** Looks at an entity from behind, and goes with it. @param {string} id */
  follow(id) {
    const entity = this.world.entities.find(id);
    this.steer((rig) => rig.follow(id, entity?.heading ?? 0, MODELS[entity ? modelOf(entity) : 'tank'].length));
  }

  /** @param {number} x @param {number} y in the canvas */
  pick(x, y) {
    return pick(this, x, y);
  }

  /** Hears what is under the cursor when that moves, at most once a frame.
   * @param {(pick: Pick | null) => void} listener */
  onHover(listener) {
    this.#hoverers.push(listener);
  }

  /** @param {[number, number] | null} pixel */
  hoverAt(pixel) {
    this.#cursor = pixel;
    if (this.#hoverDue) return;
    this.#hoverDue = true;
    requestAnimationFrame(() => {
      this.#hoverDue = false;
      const picked = this.#cursor && this.pick(...this.#cursor);
      this.#toolbar.inHand?.hover?.(picked);
      for (const listener of this.#hoverers) listener(picked);
    });
  }

  /** Uses the tool in hand. @param {number} x @param {number} y @param {boolean} shift */
  async clickAt(x, y, shift) {
    const picked = this.pick(x, y);
    try {
      if (picked) await this.#toolbar.inHand?.click?.(picked, shift);
    } catch (error) {
      notify(error instanceof Error ? error.message : `${error}`, true);
    }
  }
}
