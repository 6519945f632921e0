// What the tools that work on a line share: two clicks, and a line that follows the cursor between them.
import { lengthText } from '../ui/format.js';

/** @import { Shell } from '../shell.js' */
/** @import { Tool } from '../ui/toolbar.js' */
/** @import { Pick as Picked } from '../view/picking.js' */
/** @typedef {[number, number]} Point */

/** @param {Picked} pick @returns {Point} */
export const pointOf = ({ at }) => [at[0], at[1]];

/** @param {Point} from @param {Point} to */
export const apart = (from, to) => Math.hypot(to[0] - from[0], to[1] - from[1]);

/**
 * @param {Shell} shell
 * @param {(from: Point, to: Point) => Promise<unknown>} drawn
 * @param {() => void} [begun] when a new line is begun
 * @returns {Required<Pick<Tool, 'click' | 'hover' | 'dropped'>>}
 */
export function segment(shell, drawn, begun) {
  /** @type {Point | null} */
  let from = null;
  const begin = (/** @type {Point | null} */ start) => {
    from = start;
    shell.overlay.set('segment', from ? [{ kind: 'marker', at: from }] : []);
  };
  return {
    click(pick) {
      const first = from;
      begin(first ? null : pointOf(pick));
      return first ? drawn(first, pointOf(pick)) : begun?.();
    },
    hover(pick) {
      if (!from || !pick) return;
      const to = pointOf(pick);
      shell.overlay.set('segment', [
        { kind: 'line', points: [from, to], dashed: true },
        { kind: 'marker', at: from },
        { kind: 'marker', at: to, label: lengthText(apart(from, to)) },
      ]);
    },
    dropped: () => begin(null),
  };
}
