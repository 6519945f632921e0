// From a field's values to colours. The built-in ramps keep their order in lightness, or run from
// blue to orange, so they read under colour blindness too.
import { clamp } from '../vector.js';

/** @import { Field } from '../net/protocol.js' */

export const RAMP_SIZE = 256;

/** @param {string} list @returns {number[][]} */
const colours = (list) => list.split(' ').map((hex) => [0, 2, 4].map((i) => parseInt(hex.slice(i, i + 2), 16)));

const RISING = colours('33295c 38588c 2a8a8e 5fb877 c4db52 fbf0a0');
const SIGNED = colours('123f7d 4f93c9 e4e2dc e8963c 8a3c06');
export const WHITE_HOT = colours('141414 8c8c8c c8c8c8 e8e8e8 ffffff');
/** Neighbours in this list differ in lightness as well as in hue. */
const CLASSES = colours(
  'b8b8b8 0072b2 f0e442 d55e00 8fd0f5 5b3a8c e69f00 00694d f3c1dc 7a4a12 5fd3b0 a8326e fff3c4 24406b c9a66b 4a4a4a 99b32e',
);

export class Scale {
  /**
   * @param {Field} field
   * @param {number} [low] of the legend; NaN for the field's own
   * @param {number} [high]
   * @param {number[][]} [stops] evenly spaced colours
   */
  constructor(field, low = NaN, high = NaN, stops = field.colours) {
    this.field = field;
    this.low = Number.isFinite(low) ? low : field.low;
    this.high = Number.isFinite(high) ? high : field.high;
    const line = stops ?? (field.low === -field.high && field.high > 0 ? SIGNED : RISING);
    /** Red, green, blue and alpha at each position. */
    this.ramp = new Uint8Array(4 * RAMP_SIZE);
    for (let i = 0; i < RAMP_SIZE; i++) {
      const colour = field.classes ? (field.classColours?.[i] ?? colourOfClass(field.classes, i)) : along(line, i / (RAMP_SIZE - 1));
      this.ramp.set([...colour, 255], 4 * i);
    }
  }

  /** A value's place on the ramp, from 0 to 1. @param {number} value */
  position(value) {
    const place = this.field.classes ? value / (RAMP_SIZE - 1) : (value - this.low) / (this.high - this.low || 1);
    return clamp(place, 0, 1);
  }

  /** Red, green, blue and alpha. @param {number} value */
  colour(value) {
    const first = 4 * Math.round(this.position(value) * (RAMP_SIZE - 1));
    return this.ramp.subarray(first, first + 4);
  }
}

/** Values of one name have one colour. @param {string[]} classes @param {number} value */
function colourOfClass(classes, value) {
  return CLASSES[Math.max([...new Set(classes)].indexOf(classes[value]), 0) % CLASSES.length];
}

/** @param {number[][]} stops @param {number} position */
function along(stops, position) {
  const place = position * (stops.length - 1);
  const before = Math.min(Math.floor(place), stops.length - 2);
  return stops[before].map((part, i) => Math.round(part + (stops[before + 1][i] - part) * (place - before)));
}
