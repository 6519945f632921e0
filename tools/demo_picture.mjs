// Retakes the README's picture from `dtctl demo --stay`. It needs Chromium, pngquant, and
// `npm ci` in tests/interop. From the top of the project:
//
//     make && PATH=$PWD/build/bin:$PATH node tools/demo_picture.mjs docs/demo.png
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { Viewer, run, start, withBrowser } from '../tests/interop/viewer/harness.js';

const [out, view = 'at=60,30,0&distance=92&pitch=-38&filter=-air'] = process.argv.slice(2);
const folder = mkdtempSync(`${tmpdir()}/dt-picture-`);

/** The address that the demo prints once its scenario has been played. */
async function addressOf({ lines }) {
  let played = false;
  for (let line = await lines.next(); !line.done; line = await lines.next()) {
    played ||= line.value.includes('until Ctrl-C');
    if (played && line.value.includes('http://')) return line.value.trim();
  }
  throw new Error('the demo ended');
}

await withBrowser(async (browser) => {
  const address = await addressOf(start('dtctl', 'demo', '--stay', '--out', folder));
  const viewer = await Viewer.open(browser, `${address}#${view}`, { width: 1400, height: 720, dry: true });
  await viewer.evaluate(({ painter }) => {
    globalThis.dry = false;
    painter.drawNow();
    painter.redraw = () => {}; // one real frame is slow enough
  });
  await viewer.page.screenshot({ path: `${folder}/whole.png` });
  run('pngquant', '--force', '--strip', '--speed', 1, '--nofs', '--output', out, `${folder}/whole.png`);
}).finally(() => rmSync(folder, { recursive: true }));
