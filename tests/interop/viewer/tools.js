// The viewer's tools and panels. No check here looks at a pixel, so no frame is really drawn.
/* global window, MutationObserver */
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { Site, Viewer, check, eventually, freePort, start, until, withBrowser } from './harness.js';

const WALL = {
  type: 'Feature',
  geometry: { type: 'LineString', coordinates: [[20, 50], [44, 50]] },
  properties: { height: 4, thickness: 0.2, material: 'concrete' },
};

const near = (actual, expected, tolerance) =>
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not within ${tolerance} of ${expected}`);

await withBrowser(async (browser) => {
  writeFileSync('wall.json', JSON.stringify({ type: 'FeatureCollection', features: [WALL] }));
  const [ours, theirs] = [await freePort(), await freePort()];
  const linked = (port, other) => ['--listen', port, '--link', `127.0.0.1:${other}`];
  const site = await Site.up('site', ['--flat', '64x64', '--detail', 0.5, '--structures', 'wall.json', ...linked(ours, theirs)], 'breach,fluid');
  const viewer = await Viewer.open(browser, `${await site.serve()}#at=28,38,0&distance=50&heading=0&pitch=-35`, { width: 1400, height: 800, dry: true });
  const { page } = viewer;

  const shows = (selector, pattern) => eventually(async () => assert.match(await page.textContent(selector), pattern));
  const heightShown = (x, y) => viewer.evaluate(({ world }, at) => world.heightAt(...at), [x, y]);
  const features = (kind) => viewer.evaluate(({ link }, wanted) => [...link.features.values()].filter((one) => one.kind === wanted), kind);
  const use = async (tool, ...places) => {
    await page.click(`#tool-${tool}`);
    for (const place of places) await viewer.clickOn(...place);
  };

  await check('the starting view is aimed at the middle, where a first detonation lands', async () => {
    const fresh = await Viewer.open(browser, page.url().split('#')[0], { dry: true });
    assert.deepEqual(await fresh.evaluate(({ rig }) => rig.at.slice(0, 2)), [32, 32]);
    await fresh.close();
  });

  await check('a munition is chosen at a site whose table lacks the usual one', async () => {
    const own = await Site.up('own', ['--flat', '16x16']);
    writeFileSync('own/munitions.txt', 'type tnt_kg name\n2.9.222.2.14 6 152 mm\n');
    const fresh = await Viewer.open(browser, await own.serve(), { dry: true });
    await fresh.page.click('#tool-detonate');
    assert.match(await fresh.page.inputValue('#tool select'), /^2\.9\.222\.2\.14/);
    await fresh.close();
  });

  await check('a click raises a mound, and the readout gives its height', async () => {
    await use('shape', [36, 34, 0]);
    await until('the mound is there', () => site.heightAt(36, 34) > 0);
    near(site.heightAt(36, 34), 1, 0.02);
    near(site.heightAt(38, 34), 0.5, 0.08);
    assert.equal(site.heightAt(40.5, 34), 0);
    await shows('#values', /Soil SM.*Temperature 15 °C.*Change in height (1|0\.9\d+) m/);
  });

  await check('a profile measures the mound', async () => {
    await use('profile', [30, 34, 0], [42, 34, 0]);
    await shows('#profile-figures', /Length(12|11\.9|12\.1) m.*Highest fill(1|0\.9[89]\d*) m/);
    await page.keyboard.press('Escape');
    await until('the picture has its size back', () => viewer.evaluate(({ camera, canvas }) => camera.height === canvas.clientHeight));
  });

  await check('a round that is fired at a wall opens a sight line through it', async () => {
    await use('sight', [32, 42, 0], [32, 62, 0]);
    await shows('#sight-verdict', /^Blocked at (7\.[6-9]|8)/);
    assert.match(site.dtctl('sight', '32,42,2', '32,62,2'), /^blocked/);
    await use('fire', [32, 49.9, 2]);
    await until('the wall has a hole', async () => (await features('wall'))[0].triangles);
    assert.equal(site.dtctl('sight', '32,42,2', '32,62,2'), 'clear');
    await page.keyboard.press('7');
    await shows('#sight-verdict', /^Clear for (19\.9|20)/);
    await page.keyboard.press('2');
    assert.match(site.dtctl('sight', '35,42,2', '35,62,2'), /^blocked/);
    await page.selectOption('#tool select', { label: 'United States small arms' });
    await viewer.clickOn(38, 49.9, 2);
    const [ding] = await until('the wall has a ding', async () => (await features('ding')).length > 0 && features('ding'));
    near(ding.x, 38, 0.3);
  });

  await check('two clicks lay a row of mines', async () => {
    await use('mines', [30, 26, 0], [39, 26, 0]);
    await until('the page has the mines', async () => (await features('mine')).length === 3);
    assert.equal(site.dtctl('mines', 'list').split('\n').length, 3);
  });

  await check('the slider shows the ground before the mound, and Live brings it back', async () => {
    await page.keyboard.press('Escape');
    await shows('#time-words', /^[4-9] changes/);
    await page.press('#time-slider', 'Home');
    await shows('#time-words', /the start$/);
    await until('the mound has gone', async () => (await heightShown(36, 34)) === 0 && (await features('mine')).length === 0);
    assert.equal((await features('wall'))[0].triangles, undefined);
    await page.click('#time-later');
    await shows('#time-words', /after dtvis: raised$/);
    await until('the mound is back', async () => (await heightShown(36, 34)) > 0.9);
    await page.click('#time-live');
    await until('the mines are back', async () => (await features('mine')).length === 3);
  });

  await check('the site panel names the processes and roles, and says when a peer agrees', async () => {
    await page.click('#tab-site');
    const { pid } = JSON.parse(site.dtctl('status', '--json')).processes.breachDTR;
    await shows('#site', new RegExp(`ground silent.*Port${site.disPort}.*PDUs sent4.*fluidheld here.*breachDTR${pid}`));
    await Site.up('peer', ['--like', site.folder, ...linked(theirs, ours)]);
    await shows('#site', new RegExp(`127.0.0.1:${theirs}● ground agrees`));
    await page.click('#tab-site');
  });

  await check('W drives a simHost vehicle', async () => {
    start('simHost', '--site', site.folder, '--vehicle', 'dozer', '--remote', '--at', '10,10', '--heading', 0);
    await use('drive');
    await shows('#drive-state', /km\/h/);
    await page.keyboard.down('w');
    await until('it has gone north', () => viewer.evaluate(({ link }) => link.entities[0].y > 11));
    await page.keyboard.up('w');
    await shows('#drive-state', /^0 km\/h, heading 0°/);
    await page.getByLabel('Blade down').check();
    await page.getByLabel('Depth (m)').fill('9');
    await shows('#drive-state', /^Not driving: blade must be a number from -2 to 2/);
  });

  await check('a click pours water', async () => {
    await use('pour');
    // A message soon goes, so it is noted as it comes. Earlier ones may still be there.
    await page.$eval('#messages', (list) => {
      const note = (changes) => (window.said ??= changes.flatMap((change) => [...change.addedNodes])[0]?.textContent);
      new MutationObserver(note).observe(list, { childList: true });
    });
    await page.keyboard.press('Enter');
    assert.equal(await until('it says something', () => page.evaluate(() => window.said)), 'Pouring 50 m³.');
    await until('there is water', () => JSON.parse(site.dtctl('status', '--json')).water.stored_m3 > 0);
  });
  await viewer.close();
});
