/** Lets the user's moves take turns, since each starts where the one before ended and may need a reply to get there. */

/** A held key repeats faster than a slow link answers. Past this many, presses are dropped, so that it stops soon. */
const MAX_WAITING = 32;

/**
 * Makes the move once those before it have ended, and gives its result; undefined if it was dropped. A move must not
 * wait for another one of its queue, whose turn would come only after its own.
 */
export type Queue = <Result>(move: () => Result | Promise<Result>) => Promise<Result | undefined>;

export function newQueue(): Queue {
  let waiting = 0;
  let lastMove: Promise<unknown> = Promise.resolve();
  return (move) => {
    if (waiting >= MAX_WAITING) return Promise.resolve(undefined);
    waiting++;
    const result = lastMove.then(move).finally(() => waiting--);
    lastMove = Promise.allSettled([result]);
    return result;
  };
}

/** For the moves of the selection. One that can take long needs a queue of its own, or it would hold up the rest. */
export const inTurn = newQueue();
