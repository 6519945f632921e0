// Numbers as people read them.

/** Three significant figures, with no exponent, no trailing zero and no minus zero.
 * @param {number} value */
export function brief(value) {
  const rounded = Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3));
  return `${Number(rounded.toFixed(3)) + 0}`;
}

/** @param {number} metres */
export function lengthText(metres) {
  return metres >= 1000 ? `${brief(metres / 1000)} km` : `${brief(metres)} m`;
}

/** The greatest of 1, 2 and 5 times a power of ten that does not exceed a positive value.
 * @param {number} value */
export function roundDown(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([5, 2].find((step) => step * power <= value) ?? 1);
}
