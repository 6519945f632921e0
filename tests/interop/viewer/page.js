/* global window, document, location */
import assert from 'node:assert/strict';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Site, Viewer, check, eventually, run, start, until, withBrowser } from './harness.js';

/** The ground is level at this height, so that a height is never mistaken for one above it. */
const LEVEL = 100;
const WALL = {
  type: 'Feature',
  properties: { height: 4, thickness: 0.2, material: 'brick' },
  geometry: { type: 'LineString', coordinates: [[140, 150], [160, 150]] },
};

const overhead = (x, y, distance = 25) => `view=top&at=${x},${y},0&distance=${distance}`;
const difference = (a, b) => Math.max(...a.map((value, i) => Math.abs(value - b[i])));
const lightness = ([red, green, blue]) => 0.21 * red + 0.72 * green + 0.07 * blue;

const pixelOf = (viewer, [x, y, above]) => viewer.pixelOf(x, y, above && LEVEL + above);

async function coloursOn(viewer, ...places) {
  return viewer.coloursAt(...(await Promise.all(places.map((place) => pixelOf(viewer, place)))));
}

/** Raises the ground from another process, and waits to see that there and nowhere else. */
async function seeEdit(site, viewer, x, y) {
  const places = [[x, y], [x - 6, y]];
  const before = await coloursOn(viewer, ...places);
  site.dtctl('edit', '--rect', [x - 1, y - 1, x + 1, y + 1], '--add', 0.5);
  const after = await until('the edit shows', async () => {
    const now = await coloursOn(viewer, ...places);
    return difference(now[0], before[0]) > 20 && now;
  });
  assert.deepEqual(after[1], before[1]);
  await eventually(async () => assert.equal(await viewer.evaluate(({ world }, at) => world.heightAt(...at), [x, y]), LEVEL + 0.5));
}

async function checkDigging(site, viewer) {
  await viewer.goTo(overhead(50, 50));
  await viewer.page.click('#tool-detonate');
  await viewer.clickOn(56, 48);
  await until('there is a crater', () => site.heightAt(56, 48) < LEVEL - 0.3);
  const around = [[-0.5, 0], [0.5, 0], [0, -0.5], [0, 0.5]].map(([dx, dy]) => site.heightAt(56 + dx, 48 + dy));
  assert.ok(around.every((z) => z > site.heightAt(56, 48)), 'it is deepest where the click was');
  await until('the page has it', async () => (await viewer.evaluate(({ world }) => world.heightAt(56, 48))) < LEVEL - 0.3);
  await viewer.page.keyboard.press('Escape');
}

async function checkRuts(site, viewer) {
  site.dtctl('edit', '--rect', '92,30,99,30.5', '--add', -0.05);
  site.dtctl('edit', '--rect', '104,22,104.5,38', '--add', -0.05);
  await viewer.goTo('at=100,30,0&distance=25&pitch=-40');
  await eventually(async () => {
    const [east, besideEast, north, besideNorth] = await coloursOn(viewer, [96, 30.25], [96, 31.5], [104.25, 30], [105.5, 30]);
    assert.ok(lightness(east) < 0.85 * lightness(besideEast) && lightness(north) < 0.85 * lightness(besideNorth));
  });
}

async function checkRestarts(site, viewer) {
  await viewer.goTo(overhead(50, 100));
  const pidNow = () => JSON.parse(site.dtctl('status', '--json')).processes.terrainServ?.pid;
  const pid = pidNow();
  process.kill(pid, 'SIGKILL');
  await until('terrainServ is back', () => (pidNow() ?? pid) !== pid && JSON.parse(site.dtctl('status', '--json')).terrain);
  await seeEdit(site, viewer, 52, 98);

  site.dtctl('down');
  await viewer.page.getByRole('alert').getByText('The site is down').waitFor();
  site.dtctl('up', '--dtr', 'crater,breach');
  await viewer.page.getByRole('alert').waitFor({ state: 'hidden' });
  await seeEdit(site, viewer, 52, 94);
}

async function checkEntities(site, viewer) {
  const { page } = viewer;
  const circle = (...options) => start('dtsources', '--site', site.folder, 'circle', '--radius', 1, '--speed', 0, '--rate', 1, ...options);
  const sources = [
    circle('--at', '100,100', '--marking', '<img src=x>'),
    circle('--at', '100,108', '--marking', 'FOE', '--force', 'opposing', '--type', 't72'),
  ];
  await viewer.goTo(overhead(101, 104, 40));
  await until('both are heard', () => viewer.evaluate(({ link }) => link.entities.length === 2));
  await viewer.settle();
  const [friend, foe] = await coloursOn(viewer, [101, 99, 2], [101, 107, 2]);
  assert.ok(friend[2] > friend[0] + 30 && foe[0] > foe[2] + 30, `the friend is ${friend} and the foe ${foe}`);

  await page.keyboard.press('n');
  await page.getByLabel('Filter').fill('-opposing');
  await page.getByText('1 of 2 shown').waitFor();
  await page.getByRole('button', { name: '<img src=x>' }).click();
  await page.getByRole('button', { name: 'Driver' }).click();
  const [x, y, z] = await viewer.evaluate(({ camera }) => camera.eye);
  assert.ok(Math.hypot(x - 101, y - 100) < 4 && z > LEVEL + 1 && z < LEVEL + 2.5, `the driver's eye is at ${[x, y, z]}`);
  assert.equal(await page.locator('img').count(), 0);
  await page.keyboard.press('n');
  await Promise.all(sources.map((source) => source.stop()));
}

/** Hears one of the site's Entity State PDUs, and sends it back as another simulator's wreck, with
 * its turret turned to the right. The offsets are those of IEEE 1278.1. */
async function checkWreck(site, viewer) {
  const socket = createSocket({ type: 'udp4', reuseAddr: true }).bind(site.disPort, '127.255.255.255');
  await once(socket, 'listening');
  socket.setBroadcast(true);
  socket.unref();
  const source = start('dtsources', '--site', site.folder, 'circle', '--at', [29, 180, LEVEL + 3], '--radius', 1, '--speed', 0.001, '--marking', 'WRECK');
  let heard;
  while (!heard?.includes('WRECK')) [heard] = await once(socket, 'message');
  await source.stop();
  const pdu = Buffer.concat([heard.subarray(0, 144), Buffer.alloc(16)]);
  pdu.writeUInt16BE(pdu.length, 8);
  pdu.writeUInt16BE(pdu.readUInt16BE(14) ^ 1, 14);
  pdu[19] = 1;
  pdu.writeUInt32BE(3 << 3, 84);
  pdu.writeUInt32BE(4096 + 11, 148);
  pdu.writeFloatBE(Math.PI / 2, 152);
  const heartbeat = setInterval(() => socket.send(pdu, site.disPort, '127.255.255.255'), 500).unref();
  await until('it alone is heard', () => viewer.evaluate(({ link }) => link.entities.length === 1 && link.entities[0].parts.size));

  // It faces north, so its gun points east. Its simulator has it 3 m up in the air.
  const isWreck = (colour) => lightness(colour) < 50;
  await viewer.goTo(`${overhead(33, 180, 16)}&labels=false`);
  assert.deepEqual((await coloursOn(viewer, [30, 180, 2], [34.5, 180, 1.8], [30, 185, 1.8])).map(isWreck), [true, true, false]);
  for (const [clamped, z] of [[true, 1], [false, 4]]) {
    await viewer.goTo(`view=fly&at=15,180,${LEVEL + 3}&heading=90&pitch=0&labels=false&clamped=${clamped}`);
    assert.deepEqual((await coloursOn(viewer, [28.3, 180, z], [28.3, 180, 5 - z])).map(isWreck), [true, false]);
  }
  clearInterval(heartbeat);
  socket.close();
}

/** As in a recording that was made on lower terrain. */
async function checkSunkenAircraft(site, viewer) {
  const source = start('dtsources', '--site', site.folder, 'circle', '--at', [10, 100, 20], '--radius', 1, '--speed', 0, '--type', 'ah64', '--marking', 'LOW');
  const id = await until('it is heard', () => viewer.evaluate(({ link }) => link.entities.find(({ marking }) => marking === 'LOW')?.id));
  viewer.dry = true;
  await viewer.goTo(`view=follow&entity=${id}`);
  assert.ok((await viewer.evaluate(({ rig }) => rig.at[2])) > LEVEL);
  await viewer.goTo(`view=seat&entity=${id}&clamped=false`);
  assert.deepEqual(await viewer.evaluate(({ rig, camera }, level) => [rig.at[2] > level, camera.eye[2] > level], LEVEL), [false, true]);
  viewer.dry = false;
  await source.stop();
}

async function checkFlashes(site, viewer) {
  await viewer.goTo(overhead(170, 30));
  await viewer.evaluate((shell) => {
    const gl = shell.canvas.getContext('webgl2');
    shell.link.on('events', () => {
      shell.painter.drawNow();
      gl.readPixels(shell.canvas.width / 2, shell.canvas.height / 2, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, (window.flash = new Uint8Array(4)));
    });
  });
  for (const command of ['fire', 'detonate']) {
    await viewer.evaluate(() => (window.flash = null));
    run('dtsources', '--site', site.folder, command, '--at', [170, 30, LEVEL + 2], ...(command === 'fire' ? [] : ['--result', 'air']));
    const [red] = await until('the event is heard', () => viewer.evaluate(() => window.flash && [...window.flash]));
    assert.ok(red > 230, `${command} gave a red of ${red}`);
    await viewer.settle();
  }
}

async function checkWater(site, viewer) {
  site.dtctl('edit', '--rect', '160,80,168,90', '--add', -0.3);
  site.dtctl('edit', '--rect', '168.25,80,176,90', '--add', -3);
  site.dtctl('dtr', 'start', 'fluid');
  site.dtctl('water', '--at', '172,85', '--level', LEVEL - 0.1);
  await viewer.goTo(overhead(168, 85, 35));
  await eventually(async () => {
    const [shallow, deep, dry] = await coloursOn(viewer, [164, 85], [172, 85], [156, 85]);
    const blue = deep[2] > deep[0] + 40 && shallow[2] > dry[2];
    assert.ok(blue && lightness(deep) < lightness(shallow), `they are ${shallow}; ${deep}; ${dry}`);
  });
  site.dtctl('dtr', 'stop', 'fluid');
}

async function checkWall(site, viewer) {
  await viewer.goTo(`view=fly&at=150,138,${LEVEL + 3.5}&heading=0&pitch=-12`);
  const places = [[150, 149.9, 1.8], [151.5, 149.9, 1.8], [148.5, 149.9, 1.8]];
  const isBrick = ([red, green]) => red > 1.3 * green;
  const picked = async (place) => viewer.evaluate((shell, pixel) => shell.pick(...pixel).solid?.material, await pixelOf(viewer, place));
  assert.deepEqual((await coloursOn(viewer, ...places)).map(isBrick), [true, true, true]);
  assert.equal(await picked(places[0]), 'brick');
  run('dtsources', '--site', site.folder, 'detonate', '--munition', 'c4', '--at', [150, 149.9, LEVEL + 1.8], '--result', 'building');
  await until('the ground shows through the hole', async () => !isBrick((await coloursOn(viewer, places[0]))[0]));
  assert.deepEqual((await coloursOn(viewer, ...places)).map(isBrick), [false, true, true]);
  assert.deepEqual([await picked(places[0]), await picked(places[1])], [undefined, 'brick']);
}

async function checkMine(site, viewer) {
  site.dtctl('mines', 'lay', '--at', '100,160');
  await viewer.goTo(`view=fly&at=100,130,${LEVEL + 6}&heading=0&pitch=-10`);
  await until('the page has it', () => viewer.evaluate(({ link }) => [...link.features.values()].some(({ kind }) => kind === 'mine')));
  site.dtctl('edit', '--rect', '99,159,101,161', '--add', 3);
  await eventually(async () => assert.ok(difference((await coloursOn(viewer, [100, 160, 3]))[0], [255, 184, 64]) < 12));
}

async function checkLayers(site, viewer) {
  const { page } = viewer;
  site.dtctl('edit', '--rect', '18,148,22,152', '--layer', 'loose', '--set', 2);
  await viewer.goTo(overhead(20, 150));
  await page.keyboard.press('l');
  await page.getByRole('button', { name: 'Spoil <b>' }).click();
  await page.keyboard.press('l');
  await viewer.settle();
  assert.deepEqual((await page.innerText('#legend')).split('\n').filter(Boolean), ['Spoil <b> (m)', '0', '1', '2']);
  const [high, low] = await coloursOn(viewer, [20, 150], [20, 156]);
  assert.ok(difference(high, [255, 0, 0]) < 12 && difference(low, [0, 0, 255]) < 12, `they are ${high} and ${low}`);
  await viewer.goTo(overhead(180, 20));
  assert.ok(await viewer.evaluate(({ world }) => [...world.tree.squares].every(({ drape }) => !drape)), 'squares out of view let it go too');
}

async function checkLink(viewer) {
  const { page } = viewer;
  const state = () => viewer.evaluate(({ camera, settings }) => ({ eye: camera.eye, layer: settings.layer, wireframe: settings.wireframe }));
  viewer.dry = true;
  await viewer.goTo('at=60,60,0&distance=40');
  const before = await state();
  for (const key of ['ArrowUp', 'e', '-', 'c']) await page.keyboard.press(key);
  await page.mouse.move(300, 200);
  await page.mouse.down();
  await page.mouse.move(360, 240);
  await page.mouse.up();
  const steered = await state();
  assert.ok(difference(steered.eye, before.eye) > 3);
  await page.keyboard.press('x');
  const link = await until('the address has the view', () => page.evaluate(() => location.hash.includes('wireframe') && location.hash));
  await viewer.goTo('at=1e99,x&distance=-1&view=nonsense&layer=none&pitch=');
  viewer.dry = false;
  await viewer.goTo(link);
  const restored = await state();
  assert.ok(difference(restored.eye, steered.eye) < 0.05);
  assert.deepEqual([restored.layer, restored.wireframe], ['change', true]);
}

async function checkPicture(viewer) {
  const [download] = await Promise.all([viewer.page.waitForEvent('download'), viewer.page.keyboard.press('p')]);
  const png = readFileSync(await download.path());
  assert.deepEqual([png.toString('latin1', 1, 4), png.readUInt32BE(16)], ['PNG', viewer.page.viewportSize().width]);
  assert.ok(png.length > 20000, 'it is not blank');
}

async function checkLostContext(viewer) {
  await viewer.goTo(overhead(52, 98));
  const before = await coloursOn(viewer, [52, 98], [46, 98]);
  await viewer.page.evaluate(async () => {
    const canvas = document.getElementById('picture');
    const context = canvas.getContext('webgl2').getExtension('WEBGL_lose_context');
    const heard = (name) => new Promise((resolve) => canvas.addEventListener(name, () => setTimeout(resolve)));
    await Promise.all([heard('webglcontextlost'), context.loseContext()]);
    await Promise.all([heard('webglcontextrestored'), context.restoreContext()]);
  });
  await viewer.settle();
  assert.deepEqual(await coloursOn(viewer, [52, 98], [46, 98]), before);
}

await withBrowser(async (browser) => {
  writeFileSync('wall.json', JSON.stringify({ type: 'FeatureCollection', features: [WALL] }));
  writeFileSync('vis.cfg', 'eyeX 30\neyeY 40\neyeZ 190\nattribute 2 0 0 0 255 2 255 0 0 Spoil <b>\n');
  run('dtdb', 'fractal', 'level.tif', '--size', '200x200', '--sigma', 0, '--z-offset', LEVEL);
  const site = await Site.up('site', ['--terrain', 'level.tif', '--structures', 'wall.json'], 'crater,breach');
  const viewer = await Viewer.open(browser, await site.serve('vis.cfg'), { width: 560, height: 380 });

  await check("it starts at vis.cfg's eye, and then draws nothing", async () => {
    assert.deepEqual(await viewer.evaluate(({ camera }) => camera.eye), [30, 40, 190]);
    const frames = () => viewer.evaluate(({ painter }) => painter.statistics.frames);
    await until('a second passes with no frame', async () => (await frames()) === (await sleep(1000).then(frames)));
  });
  await check('a click digs a crater', () => checkDigging(site, viewer));
  await check("another process's edit changes the pixels there", () => viewer.goTo(overhead(100, 60)).then(() => seeEdit(site, viewer, 103, 58)));
  await check('a 5 cm rut is darker than the ground, whichever way it runs', () => checkRuts(site, viewer));
  await check('it heals after terrainServ is killed, and says when the site is down', () => checkRestarts(site, viewer));
  await check('entities are drawn, filtered and ridden, and a marking is text', () => checkEntities(site, viewer));
  await check('a turret, damage and clamping are as DIS says', () => checkWreck(site, viewer));
  await check('an aircraft and its pilot are kept above our ground', () => checkSunkenAircraft(site, viewer));
  await check('a shot and a detonation flash', () => checkFlashes(site, viewer));
  await check('deep water is darker than shallow', () => checkWater(site, viewer));
  await check('a wall is drawn, and then its hole', () => checkWall(site, viewer));
  await check('a mine rises with the ground', () => checkMine(site, viewer));
  await check("a layer has vis.cfg's name, range and colours", () => checkLayers(site, viewer));
  await check('a link restores a view', () => checkLink(viewer));
  await check('a picture is saved', () => checkPicture(viewer));
  await check('the picture comes back after the GPU is reset', () => checkLostContext(viewer));
  assert.deepEqual(viewer.errors, []);
  await check('it says when dtvis has stopped', async () => {
    await site.dtvis.stop();
    await viewer.page.getByRole('alert').getByText('open the new address').waitFor();
    assert.equal(await viewer.page.textContent('#state'), 'Stopped');
  });
});
