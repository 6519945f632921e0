// Real sites, and Chromium on the real page. `withBrowser` stops all that was started inside it.
/* global window, WebGL2RenderingContext, requestAnimationFrame, Image, OffscreenCanvas */
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from 'playwright-core';

const DEADLINE_MS = 120000;
const CHROMIUM_FLAGS = [
  '--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic',
  '--no-first-run', '--use-angle=swiftshader', '--enable-unsafe-swiftshader', '--disable-gpu-compositing',
];

const afterwards = [];
let lastPort = 8100 + 16 * (process.pid % 100);

/** Runs a program that must succeed, and gives what it printed. */
export function run(program, ...args) {
  return execFileSync(program, args.map(String), { encoding: 'utf8', stdio: 'pipe' }).trim();
}

/** Starts a program that runs until it is killed or the checks end. */
export function start(program, ...args) {
  const child = spawn(program, args.map(String), { stdio: ['ignore', 'pipe', 'inherit'] });
  const ended = once(child, 'exit');
  const stop = () => (child.kill(), ended);
  afterwards.push(stop);
  return { pid: child.pid, lines: createInterface(child.stdout)[Symbol.asyncIterator](), stop };
}

/** Tries `body` until its assertions hold. At the deadline, its last failure stands. */
export async function eventually(body) {
  for (const deadline = Date.now() + DEADLINE_MS; ; await sleep(50)) {
    try {
      return await body();
    } catch (error) {
      if (!(error instanceof assert.AssertionError) || Date.now() > deadline) throw error;
    }
  }
}

/** Gives the first result of `probe` that is true. */
export function until(what, probe) {
  return eventually(async () => (await probe()) || assert.fail(`gave up waiting until ${what}`));
}

export async function check(name, body) {
  const started = Date.now();
  await body();
  console.log(`  ${name} (${((Date.now() - started) / 1000).toFixed(1)} s)`);
}

async function isFree(port) {
  const socket = createSocket('udp4').bind(port, '127.0.0.1');
  return once(socket, 'listening').then(() => true, () => false).finally(() => socket.close());
}

/** The next port is free too, for the fluid service. Both are below those that the kernel hands out. */
export async function freePort() {
  for (;;) {
    const port = (lastPort += 2);
    if ((await isFree(port)) && (await isFree(port + 1))) return port;
  }
}

export class Site {
  /** Makes a site with these options of `dtctl init`, and starts it with these DTRs. */
  static async up(folder, options, dtrs = 'none') {
    const site = Object.assign(new Site(), { folder, disPort: await freePort() });
    site.dtctl('init', ...options, '--dis', `127.255.255.255:${site.disPort}`);
    afterwards.push(() => site.dtctl('down'));
    site.dtctl('up', '--dtr', dtrs);
    return site;
  }

  dtctl(command, ...args) {
    return run('dtctl', command, this.folder, ...args);
  }

  heightAt(x, y) {
    return Number(this.dtctl('query', x, y));
  }

  /** Starts dtvis, and gives its address. */
  async serve(...options) {
    this.dtvis = start('dtvis', '--site', this.folder, ...options);
    const { value } = await this.dtvis.lines.next();
    assert.match(value, /^http:\/\/127\.0\.0\.1:/);
    return value;
  }
}

/** Runs in the page. */
function countDrawing() {
  const gl = WebGL2RenderingContext.prototype;
  const cornersAt = { drawArrays: 2, drawArraysInstanced: 2, drawElements: 1, drawElementsInstanced: 1 };
  Object.assign(window, { dry: true, drawn: { calls: 0, triangles: 0 } });
  for (const name of [...Object.keys(cornersAt), 'clear']) {
    const draw = gl[name];
    gl[name] = function (...args) {
      if (!window.dry) draw.apply(this, args);
      if (name === 'clear') return;
      window.drawn.calls++;
      window.drawn.triangles += (args[cornersAt[name]] / 3) * (name.endsWith('Instanced') ? args.at(-1) : 1);
    };
  }
}

export class Viewer {
  /** What the console had of errors and warnings, and whatever was asked of another origin. */
  errors = [];

  /** Opens the page, without animation unless `animated`. Software WebGL is slow, so frames are
   * only counted, in `window.drawn`, while a view loads; and with `dry` always, but for `draw`. */
  static async open(browser, address, { width = 640, height = 430, animated = false, dry = false, prepare } = {}) {
    const page = await browser.newPage({ viewport: { width, height }, reducedMotion: animated ? 'no-preference' : 'reduce' });
    const viewer = Object.assign(new Viewer(), { page, dry });
    page.setDefaultTimeout(DEADLINE_MS);
    page.on('pageerror', (error) => viewer.errors.push(error.stack));
    page.on('console', (message) => {
      // The driver remarks on the stall when a test reads pixels.
      const serious = ['error', 'warning'].includes(message.type()) && !message.text().includes('ReadPixels');
      if (serious) viewer.errors.push(message.text());
    });
    page.on('request', (request) => {
      if (new URL(request.url()).origin !== new URL(address).origin) viewer.errors.push(`fetched ${request.url()}`);
    });
    await page.addInitScript(countDrawing);
    await prepare?.(page);
    await page.goto(address);
    viewer.shell = await page.evaluateHandle(async () => (await import('./main.js')).shell);
    await viewer.#arrive();
    return viewer;
  }

  /** Calls `body(shell, argument)` in the page. */
  evaluate(body, argument) {
    return this.shell.evaluate(body, argument);
  }

  /** Waits until all the ground that the view needs has come and has been drawn. */
  async settle() {
    await until('the picture is whole', () => this.errors.length > 0 || this.evaluate((shell) => shell.painter.settled));
    assert.deepEqual(this.errors, []);
  }

  /** Really draws the next frame; and those after it, unless the viewer is dry. */
  draw() {
    return this.evaluate((shell, dry) => new Promise((resolve) => {
      window.dry = false;
      shell.painter.redraw();
      requestAnimationFrame(() => resolve(void (window.dry = dry)));
    }), this.dry);
  }

  async #arrive() {
    await this.settle();
    if (!this.dry) await this.draw();
  }

  /** Goes to the view of a link's fragment, such as "view=top&at=50,50,0&distance=40". */
  async goTo(fragment) {
    await this.page.evaluate((hash) => new Promise((resolve) => {
      window.dry = true;
      window.history.replaceState(null, '', '#elsewhere');
      window.addEventListener('hashchange', resolve, { once: true });
      window.location.hash = hash;
    }), fragment);
    await this.#arrive();
  }

  /** Where a place on the ground is in the window, as [x, y]. */
  pixelOf(x, y, z) {
    return this.evaluate(({ camera, world }, at) => camera.project([at.x, at.y, at.z ?? world.heightAt(at.x, at.y)]), { x, y, z });
  }

  async clickOn(x, y, z) {
    await this.page.mouse.click(...(await this.pixelOf(x, y, z)));
  }

  /** What the user sees at each of these pixels, as [red, green, blue]. It makes the page draw nothing. */
  async coloursAt(...pixels) {
    const png = (await this.page.screenshot()).toString('base64');
    return this.page.evaluate(async ([source, places]) => {
      const image = Object.assign(new Image(), { src: `data:image/png;base64,${source}` });
      await image.decode();
      const pen = new OffscreenCanvas(image.width, image.height).getContext('2d', { willReadFrequently: true });
      pen.drawImage(image, 0, 0);
      return places.map(([x, y]) => [...pen.getImageData(x, y, 1, 1).data.subarray(0, 3)]);
    }, [png, pixels]);
  }

  async close() {
    assert.deepEqual(this.errors, []);
    await this.page.close();
  }
}

/** Runs `body(browser)`. The browser is the one that CHROMIUM names, or `chromium` on the PATH. */
export async function withBrowser(body) {
  const executablePath = process.env.CHROMIUM ?? run('sh', '-c', 'command -v chromium');
  const browser = await chromium.launch({ executablePath, args: CHROMIUM_FLAGS });
  try {
    await body(browser);
  } finally {
    await browser.close();
    while (afterwards.length > 0) await afterwards.pop()();
  }
}
