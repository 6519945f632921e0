// Saves what is in view as a PNG file.
import { byId, element } from '../ui/dom.js';

const KEPT_MS = 60000;

/** @param {import('../shell.js').Shell} shell */
export function savePicture({ canvas, painter }) {
  painter.drawNow();
  const { width, height } = canvas;
  const picture = Object.assign(element('canvas'), { width, height });
  for (const layer of [canvas, /** @type {HTMLCanvasElement} */ (byId('overlay'))])
    picture.getContext('2d')?.drawImage(layer, 0, 0, width, height);
  picture.toBlob((file) => {
    if (!file) return;
    const href = URL.createObjectURL(file);
    element('a', { href, download: `terrain-${new Date().toISOString().slice(0, 19).replaceAll(':', '')}.png` }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
  });
}
