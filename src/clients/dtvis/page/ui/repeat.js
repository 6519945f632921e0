import { Refusal } from '../net/link.js';

/**
 * Does something now and then again and again, with a pause after each time, so that slow answers
 * never pile up. A refusal is passed over: the status bar already says when the site is down.
 * @param {() => Promise<unknown>} work
 * @param {number} pauseMs
 * @returns {() => void} stops it
 */
export function repeat(work, pauseMs) {
  let going = true;
  const turn = async () => {
    if (!going) return;
    await work().catch((error) => error instanceof Refusal || reportError(error));
    setTimeout(turn, pauseMs);
  };
  turn();
  return () => void (going = false);
}
