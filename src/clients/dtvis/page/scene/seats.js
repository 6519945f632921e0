// Where each model's crew sit: the eye, in metres forward, left and up, and the part that it turns with.

/** @import { ModelName } from './catalogue.js' */
/** @typedef {{name: string, eye: import('../vector.js').Vector, part?: 'turret' | 'gun'}} Seat */

/** @type {Partial<Record<ModelName, Seat[]>>} */
const SEATS = {
  tank: [
    { name: 'Commander', eye: [-0.5, -0.5, 3.0], part: 'turret' },
    { name: 'Gunner', eye: [0.7, -0.6, 2.45], part: 'gun' },
    { name: 'Loader', eye: [-0.5, 0.6, 2.8], part: 'turret' },
    { name: 'Driver', eye: [2.6, 0, 1.55] },
  ],
  carrier: [
    { name: 'Commander', eye: [-0.3, -0.35, 2.95], part: 'turret' },
    { name: 'Gunner', eye: [0.4, 0.35, 2.6], part: 'gun' },
    { name: 'Driver', eye: [1.8, 0.9, 2.1] },
  ],
  dozer: [{ name: 'Operator', eye: [0, 0, 2.55] }],
  breacher: [
    { name: 'Commander', eye: [0.7, 0.5, 2.9] },
    { name: 'Driver', eye: [2.7, 0, 1.75] },
  ],
  bridgelayer: [
    { name: 'Commander', eye: [3.8, -0.4, 2.3] },
    { name: 'Driver', eye: [3.8, 0.4, 1.7] },
  ],
  truck: [
    { name: 'Driver', eye: [3.1, 0.5, 2.4] },
    { name: 'Passenger', eye: [3.1, -0.5, 2.4] },
  ],
  car: [
    { name: 'Driver', eye: [1, 0.55, 1.65] },
    { name: 'Gunner', eye: [-0.3, 0, 2.4] },
  ],
  plane: [{ name: 'Pilot', eye: [4.4, 0, 1.4] }],
  helicopter: [
    { name: 'Pilot', eye: [3.6, -0.5, 1.1] },
    { name: 'Copilot', eye: [3.6, 0.5, 1.1] },
  ],
  boat: [{ name: 'Helm', eye: [1.8, 0, 3.2] }],
  person: [{ name: 'Eyes', eye: [0.2, 0, 1.68] }],
};

/** @param {ModelName} model @returns {Seat[]} */
export function seatsOf(model) {
  return SEATS[model] ?? [{ name: 'On top', eye: [0, 0, 2] }];
}
