// Retakes the README's picture from `dtctl demo --stay`. It needs Chromium, pngquant, and
// `npm ci` in tests/interop. From the top of the project:
//
//     make && PATH=$PWD/build/bin:$PATH node tools/demo_picture.mjs docs/demo.png
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { run, start, withBrowser } from '../tests/interop/viewer/harness.js';

const [out, view = 'at=62,36,0&distance=88&heading=338&pitch=-31'] = process.argv.slice(2);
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
  const page = await browser.newPage({ viewport: { width: 1200, height: 660 }, reducedMotion: 'reduce' });
  await page.goto(`${address}#${view}`);
  await page.locator('#stage[aria-busy=false]').waitFor({ timeout: 300000 });
  await page.screenshot({ path: `${folder}/whole.png`, timeout: 300000 });
  run('pngquant', '--force', '--strip', '--speed', 1, '--nofs', '--output', out, `${folder}/whole.png`);
}).finally(() => rmSync(folder, { recursive: true }));
