/** What stands in for a report until the analyses have run. */
import type { JSX } from 'preact';
import { analyse } from '../../state/report';
import { status } from '../../state/trace';

export function Unanalysed({ hasReply }: { hasReply: boolean }): JSX.Element | null {
  const state = status.value?.state;
  if (state === 'loading') return <p>Working…</p>;
  if (state !== 'done') return <p>The analyses need all of the data, and its loading did not finish.</p>;
  if (!hasReply) return null;
  return (
    <p>
      This dispatch is not analysed yet, since it is large or an event limit is set. The analyses read all of it again,
      and take up to 70 bytes of memory for each instruction. <button onClick={() => void analyse()}>Analyse</button>
    </p>
  );
}
