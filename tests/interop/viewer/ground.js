/* global window, HTMLCanvasElement */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { Site, Viewer, check, run, start, until, withBrowser } from './harness.js';

// As docs/reference/viewer.md states them.
const MOST_TRIANGLES = 3100000;
const MOST_DRAW_CALLS = 40;
const MOST_SQUARES = 961;

const SIDE = 100000;
const [X, Y] = [50003, 49990];
const SMALL = { width: 400, height: 330, dry: true };

/** In the thermal view the ground is pure grey and what is behind it is bluish. In each of these
 * views the ground fills the picture, but for the sky. */
const CRACK_VIEWS = [[12, -35], [70, -25], [900, -40], [20000, -60]].map(
  ([distance, pitch], i) => `layer=thermal view&at=${X},${Y},0&distance=${distance}&pitch=${pitch}&heading=${37 + 80 * i}`,
);

/** Draws the picture, and leaves its pixels in `window.pictures`. */
function keepPicture(viewer) {
  return viewer.evaluate(({ painter, canvas }) => {
    const gl = canvas.getContext('webgl2');
    const pixels = new Uint8Array(4 * canvas.width * canvas.height);
    window.dry = false;
    painter.drawNow();
    window.dry = true;
    gl.readPixels(0, 0, canvas.width, canvas.height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    window.pictures = [pixels, window.pictures?.[0]];
  });
}

/** The pixels with ground above them through which the background shows, even in part. */
async function crackPixels(viewer, view) {
  await viewer.goTo(view);
  await keepPicture(viewer);
  return viewer.evaluate(({ canvas: { width, height } }) => {
    const [pixels] = window.pictures;
    const counts = { ground: 0, cracks: 0 };
    for (let x = 0; x < width; x++) {
      for (let y = height - 1, ground = 0; y >= 0; y--) {
        const i = 4 * (y * width + x);
        const grey = pixels[i + 2] - pixels[i] < 2;
        if (grey) [ground, counts.ground] = [ground + 1, counts.ground + 1];
        else if (ground > 3) counts.cracks++;
      }
    }
    return counts.ground > 0.7 * width * height ? counts.cracks : NaN;
  });
}

async function cracksIn(views, browser, address, serveShader) {
  const viewer = await Viewer.open(browser, `${address}#${views[0]}`, { ...SMALL, prepare: serveShader });
  const counts = [];
  for (const view of views) counts.push(await crackPixels(viewer, view));
  await viewer.close();
  return counts;
}

/** Runs in the page. With several samples, a pixel that a new triangle's edge crosses is shaded at
 * other points than before, which would be taken for a pop. */
function sampleEachPixelOnce() {
  const { getContext } = HTMLCanvasElement.prototype;
  HTMLCanvasElement.prototype.getContext = function (kind, options) {
    return getContext.call(this, kind, { ...options, antialias: false });
  };
}

/** Finds the height at which the ground beneath gets its next level, and gives how many pixels
 * differ visibly between a hair above it and a hair below. */
async function poppedPixels(browser, address, serveShader) {
  const prepare = (page) => Promise.all([serveShader(page), page.addInitScript(sampleEachPixelOnce)]);
  const viewer = await Viewer.open(browser, `${address}#view=top&at=${X},${Y},0&distance=2500`, { ...SMALL, prepare });
  const [below, above] = await viewer.evaluate(({ world, camera, rig }) => {
    const finest = (distance) => {
      rig.distance = distance;
      rig.place();
      return Math.min(...world.plan(world.tree, camera, rig).chunks.map(({ grade }) => grade));
    };
    let [near, far] = [2500, 6000];
    const grade = finest(near);
    if (finest(far) === grade) throw new Error('no level begins between these heights');
    while (far - near > 0.001) [near, far] = finest((near + far) / 2) === grade ? [(near + far) / 2, far] : [near, (near + far) / 2];
    return [near, far];
  });
  for (const distance of [above, below]) {
    await viewer.evaluate((shell, to) => shell.steer((rig) => (rig.distance = to)), distance);
    await viewer.settle();
    await keepPicture(viewer);
  }
  const popped = await viewer.evaluate(() => {
    const [a, b] = window.pictures;
    return a.filter((value, i) => i % 4 === 1 && Math.abs(value - b[i]) > 2).length;
  });
  await viewer.close();
  return popped;
}

/** Serves the ground's shader with these of its values multiplied by zero. */
function without(...names) {
  let body = readFileSync(`${process.env.DT_SOURCE}/src/clients/dtvis/page/ground/shaders.js`, 'utf8');
  for (const name of names) {
    assert.ok(body.includes(`float ${name} = `));
    body = body.replace(`float ${name} = `, '$&0.0 * ');
  }
  return (page) => page.route('**/ground/shaders.js', (route) => route.fulfill({ body, contentType: 'text/javascript' }));
}

function* viewpoints() {
  yield 'view=orbit';
  yield `view=top&at=${X},${Y},0&distance=30`;
  yield `at=${X},${Y},0&distance=150&pitch=-20&stacked=true&layer=soil`;
  yield `view=fly&at=${X},${Y},-9999&pitch=60`;
  yield `view=fly&at=-3000,${Y},500&heading=90&pitch=0`;
  yield 'view=fly&at=1,1,-9999&heading=45&pitch=0';
  for (const heading of [0, 135]) yield `view=fly&at=${X},${Y},-9999&heading=${heading}&pitch=-8`;
  for (const distance of [8, 600, 5000, 40000]) yield `at=${X},${Y},0&distance=${distance}&heading=${distance % 77}&pitch=-15`;
}

async function checkBudgets(browser, address) {
  const viewer = await Viewer.open(browser, address, { width: 2000, height: 1030, dry: true });
  await until('the entities are on the page', () => viewer.evaluate(({ link }) => link.entities.length === 5000));
  await viewer.evaluate(({ link }) => link.on('patch', (patch) => (window.everHeld ??= new Set()).add(patch)));
  const most = { triangles: 0, calls: 0, squares: 0 };
  for (const view of viewpoints()) {
    await viewer.goTo(view);
    const frame = await viewer.evaluate(({ painter, world, camera, rig }) => {
      window.drawn = { calls: 0, triangles: 0 };
      painter.drawNow();
      const { stinted } = world.plan(world.tree, camera, rig);
      return { ...window.drawn, squares: world.tree.squares.size, stinted, shown: painter.statistics };
    });
    assert.ok(!frame.stinted, `${view} lost detail to the budget`);
    assert.deepEqual([frame.shown.triangles, frame.shown.drawCalls], [frame.triangles, frame.calls]);
    for (const name of Object.keys(most)) most[name] = Math.max(most[name], frame[name]);
  }
  console.log(`  at most ${most.triangles} triangles, ${most.calls} draw calls and ${most.squares} squares`);
  assert.ok(most.triangles <= MOST_TRIANGLES && most.calls <= MOST_DRAW_CALLS && most.squares <= MOST_SQUARES);
  const visited = await viewer.evaluate(() => [...window.everHeld].filter(({ field }) => field === 0).length);
  assert.ok(visited > MOST_SQUARES, `only ${visited} squares came, so none had to be let go`);
  await viewer.close();
}

await withBrowser(async (browser) => {
  run('dtdb', 'fractal', 'wide.tif', '--size', `${SIDE}x${SIDE}`, '--spacing', 200, '--sigma', 1500, '--hurst', 0.75);
  const site = await Site.up('site', ['--terrain', 'wide.tif']);
  // Steps that only the detail posts can show.
  for (let i = 0; i < 12; i++) site.dtctl('edit', '--rect', [X - 40 + 7 * i, Y - 45, X - 37 + 7 * i, Y + 45], '--add', 0.4);
  const address = await site.serve();

  // Skirts would hide a crack.
  const [sound, spoilt] = [without('SKIRT_CELLS'), without('SKIRT_CELLS', 'slid')];
  await check('the ground has no cracks, from 12 m to 20 km', async () => {
    assert.deepEqual(await cracksIn(CRACK_VIEWS, browser, address, sound), [0, 0, 0, 0]);
  });
  await check('a new level changes no pixel', async () => assert.equal(await poppedPixels(browser, address, sound), 0));
  await check('both checks fail without the morphing', async () => {
    assert.ok((await cracksIn(CRACK_VIEWS.slice(3), browser, address, spoilt))[0] > 0);
    assert.ok((await poppedPixels(browser, address, spoilt)) > 0);
  });

  start('dtsources', '--site', site.folder, 'circle', '--at', [X, Y], '--radius', 150, '--count', 5000, '--speed', 0, '--rate', 1);
  await check('triangles, draw calls and the cache keep to their budgets', () => checkBudgets(browser, address));
});
