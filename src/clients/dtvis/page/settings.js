// What the user has chosen to see. A link carries whatever differs from these.

export const DEFAULTS = Object.freeze({
  /** The name of the field that is draped, THERMAL, or nothing for natural colours. */
  layer: '',
  /** The ends of its legend; NaN for the field's own. */
  low: NaN,
  high: NaN,
  stacked: false,
  wireframe: false,
  statistics: false,
  /** Whether land entities stand on our ground, wherever their simulators put them. */
  clamped: true,
  labels: true,
  /** Words that an entity's description must hold for it to be shown. */
  filter: '',
});

/** @typedef {{layer: string, low: number, high: number, stacked: boolean, wireframe: boolean,
 *   statistics: boolean, clamped: boolean, labels: boolean, filter: string}} Settings */
/** @typedef {'stacked' | 'wireframe' | 'statistics' | 'clamped' | 'labels'} Switch */

/** No field's name has a space. */
export const THERMAL = 'thermal view';
