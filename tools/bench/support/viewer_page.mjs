// Prints the figures of ../viewer_page.c, one a line.
/* global window */
import { setTimeout as sleep } from 'node:timers/promises';
import { Site, Viewer, run, start, until, withBrowser } from '../../../tests/interop/viewer/harness.js';

const FULL_WINDOW = { width: 1920, height: 1080, dry: true };
const EDITS = 15;

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

async function roughSite(name, side) {
  run('dtdb', 'fractal', `${name}.tif`, '--size', `${side}x${side}`, '--spacing', side / 500, '--sigma', side / 50, '--hurst', 0.75);
  const site = await Site.up(name, ['--terrain', `${name}.tif`]);
  return { site, address: await site.serve() };
}

/** All that the page has been sent: its files with their headers, and its messages. */
function megabytes(viewer) {
  return viewer.evaluate(({ link }) => {
    const files = ['navigation', 'resource'].flatMap((type) => performance.getEntriesByType(type));
    return files.reduce((sum, file) => sum + file.transferSize, link.bytesReceived) / 1e6;
  });
}

/** Times edits by the wall clock, which this process and the page share. */
async function timeEdits(site, viewer) {
  await viewer.evaluate((shell) => {
    shell.link.on('patch', ({ level, field }) => level === 0 && field === 0 && (window.times.heard ??= Date.now()));
    shell.on('frame', () => window.times?.heard && (window.times.drawn ??= Date.now()));
  });
  const samples = [];
  for (let i = 0; i < EDITS; i++) {
    await viewer.settle();
    await viewer.page.screenshot(); // so the GPU is idle again
    await sleep(1000 + 7 * i); // and the page has had its rest after a slow frame
    await viewer.evaluate(() => (window.times = {}));
    const began = Date.now();
    await start('dtctl', 'edit', site.folder, '--rect', '498,498,503,503', '--add', 0.1).lines.next();
    const ended = Date.now();
    const { heard, drawn } = await until('it is drawn', () => viewer.evaluate(() => window.times.drawn && window.times));
    samples.push([heard - began, drawn - began, ended - began]);
  }
  const [heard, drawn, alone] = [0, 1, 2].map((i) => samples.map((sample) => sample[i]));
  return [median(heard), median(drawn), Math.max(...drawn), median(alone)];
}

await withBrowser(async (browser) => {
  const [small, wide] = [await roughSite('small', 1000), await roughSite('wide', 100000)];
  let viewer = await Viewer.open(browser, small.address, FULL_WINDOW);
  console.log(await megabytes(viewer));
  await viewer.close();

  viewer = await Viewer.open(browser, wide.address, FULL_WINDOW);
  const first = await megabytes(viewer);
  await viewer.goTo('view=fly&at=50000,50000,-9999&pitch=-8');
  console.log(`${first}\n${(await megabytes(viewer)) - first}`);
  await viewer.close();

  viewer = await Viewer.open(browser, `${small.address}#view=top&at=500,500,0&distance=25`, { width: 400, height: 330 });
  console.log((await timeEdits(small.site, viewer)).join('\n'));
  await viewer.close();
});
