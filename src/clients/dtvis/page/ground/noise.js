// A tile of noise for the ground's grain and the water's ripples: four channels, each its own.

export const NOISE_SIZE = 256;

/** The weight of each octave in each channel, from blobs of 64 texels down to single ones. */
const OCTAVES = [
  [0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.45],
  [0.3, 0.35, 0.35, 0.3, 0.25, 0.2, 0.1],
  [0.45, 0.4, 0.3, 0.25, 0.2, 0.15, 0.05],
  [0, 0, 0.1, 0.2, 0.5, 0.8, 0.2],
];

/** From -0.5 to 0.5, and the same for the same three whole numbers.
 * @param {number} a @param {number} b @param {number} c */
export function scatter(a, b, c) {
  let bits = Math.imul(a, 0x27d4eb2d) ^ Math.imul(b, 0x165667b1) ^ Math.imul(c, 0x2c1b3c6d);
  bits = Math.imul(bits ^ (bits >>> 15), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32 - 0.5;
}

/** @param {number} x @param {number} y @param {number} period @param {number} seed */
function smoothNoise(x, y, period, seed) {
  const [west, south] = [Math.floor(x), Math.floor(y)];
  const ease = (/** @type {number} */ t) => t * t * (3 - 2 * t);
  const [s, t, east, north] = [ease(x - west), ease(y - south), (west + 1) % period, (south + 1) % period];
  const lower = scatter(west, south, seed) * (1 - s) + scatter(east, south, seed) * s;
  const upper = scatter(west, north, seed) * (1 - s) + scatter(east, north, seed) * s;
  return lower + (upper - lower) * t;
}

export function makeNoise() {
  const texels = new Uint8ClampedArray(NOISE_SIZE * NOISE_SIZE * 4);
  for (let i = 0; i < texels.length; i++) {
    const [channel, x, y] = [i % 4, (i >> 2) % NOISE_SIZE, Math.floor(i / 4 / NOISE_SIZE)];
    let sum = 0.5;
    for (let octave = 0; octave < OCTAVES[channel].length; octave++) {
      const blob = 64 >> octave;
      sum += OCTAVES[channel][octave] * smoothNoise(x / blob, y / blob, NOISE_SIZE / blob, 8 * channel + octave);
    }
    texels[i] = sum * 255;
  }
  return new Uint8Array(texels.buffer);
}
