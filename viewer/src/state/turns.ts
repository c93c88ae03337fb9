/** Lets the user's moves take turns, since each starts where the one before ended and may need a reply to get there. */

/** A held key repeats faster than a slow link answers. Past this many, presses are dropped, so that it stops soon. */
const MAX_WAITING = 32;

let waiting = 0;
let lastMove: Promise<unknown> = Promise.resolve();

/**
 * Makes the move once those before it have ended, and gives its result; undefined if it was dropped. A move must not
 * wait for another one, whose turn would come only after its own.
 */
export function inTurn<Result>(move: () => Result | Promise<Result>): Promise<Result | undefined> {
  if (waiting >= MAX_WAITING) return Promise.resolve(undefined);
  waiting++;
  const result = lastMove.then(move).finally(() => waiting--);
  lastMove = Promise.allSettled([result]);
  return result;
}
