// A line that a tool measures, and measures again as the ground changes. It stays while other
// tools are used, until Escape or its button clears it.
import { button } from '../ui/dom.js';
import { repeat } from '../ui/repeat.js';
import { segment } from './segment.js';

/** @import { Shell } from '../shell.js' */
/** @import { Point } from './segment.js' */

const AGAIN_MS = 500;

/**
 * @template Result
 * @param {Shell} shell
 * @param {(from: Point, to: Point) => Promise<Result>} measure
 * @param {(result: Result | null) => void} show called when the result is new; with null to clear it
 */
export function watchedLine(shell, measure, show) {
  /** @type {{stop?: () => void, shown?: string}} */
  let line = {};
  const clear = () => {
    line.stop?.();
    line = {};
    show(null);
  };
  const watch = async (/** @type {Point} */ from, /** @type {Point} */ to) => {
    const own = line;
    const again = async () => {
      const result = await measure(from, to);
      const text = JSON.stringify({ ...result, ask: 0 });
      if (own === line && text !== own.shown) show(result);
      own.shown = text;
    };
    await again();
    if (own === line) own.stop = repeat(again, AGAIN_MS);
  };
  shell.keys.addFilter(({ key, type }) => {
    if (key === 'Escape' && type === 'keydown') clear();
    return false;
  });
  return { handlers: segment(shell, watch, clear), clearing: button('Clear', clear, { title: 'Escape' }) };
}
