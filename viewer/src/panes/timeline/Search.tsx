/** The timeline's search box. */
import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { ask } from '../../protocol/client';
import type { Queries } from '../../protocol/types';
import { spanOf } from '../../state/range';
import { searchStart, select } from '../../state/selection';
import { inTurn, newQueue } from '../../state/turns';
import { whole } from '../../state/view';
import { classes } from '../parts/hooks';

/** An Enter that comes during a search goes on from what that finds. */
const searches = newQueue();

/** The share of the trace that lies between two times, going round its end. */
function shareBetween(from: number, to: number, backwards: boolean): number {
  const share = (backwards ? from - to : to - from) / spanOf(whole.value);
  return share < 0 ? share + 1 : share;
}

export function Search(): JSX.Element {
  const [isMissing, setMissing] = useState(false);
  const [progress, setProgress] = useState<number>();
  /** Rises to abandon the search that runs, and those that wait for it. */
  const round = useRef(0);

  function abandon(): void {
    round.current++;
    setMissing(false);
    setProgress(undefined);
  }

  /** The program reads only so many slices for one request, so that other requests get their turn. */
  async function search(text: string, backwards: boolean, own: number): Promise<void> {
    const from = await inTurn(() => searchStart(backwards));
    if (own !== round.current) return;
    const request: Queries['find'][0] = { text, from, backwards, wraps: true };
    let reply = await ask('find', request);
    while (reply?.resume && own === round.current) {
      setProgress(shareBetween(from?.start ?? 0, reply.resume.start, backwards));
      reply = await ask('find', { ...request, resume: reply.resume });
    }
    if (own !== round.current) return;
    setProgress(undefined);
    if (reply?.slice) select(reply.slice, { pans: 'hidden' });
    else abandon();
    setMissing(reply !== undefined && !reply.slice);
  }

  function onKeyDown({ key, shiftKey, currentTarget }: JSX.TargetedKeyboardEvent<HTMLInputElement>): void {
    const text = currentTarget.value.trim();
    const own = round.current;
    if (key === 'Enter' && text) void searches(() => search(text, shiftKey, own));
    if (key !== 'Escape') return;
    if (progress !== undefined) abandon();
    currentTarget.blur();
  }

  return (
    <input
      type="search"
      name="search"
      class={classes(isMissing && 'bad')}
      style={{ '--progress': `${100 * (progress ?? 0)}%` }}
      aria-busy={progress !== undefined}
      placeholder="Search timeline  /"
      title="Enter finds the next slice with this text in its name or its details, Shift+Enter the previous"
      onInput={abandon}
      onKeyDown={onKeyDown}
    />
  );
}
