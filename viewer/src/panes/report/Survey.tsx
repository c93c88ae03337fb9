/** The report on all views of a trace together, such as the table by kernel. */
import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { ask } from '../../protocol/client';
import { useLoaded } from '../parts/hooks';
import { layOut } from './Blocks';

const POLL_MS = 200;

export function Survey(): JSX.Element {
  const [polls, setPolls] = useState(0);
  const survey = useLoaded(() => ask('survey', {}), [polls]);
  useEffect(() => {
    if (!survey || survey.isDone) return;
    const timer = setTimeout(() => setPolls(polls + 1), POLL_MS);
    return () => clearTimeout(timer);
  }, [survey]);
  return (
    <div class="report survey">
      {survey?.isDone && layOut(survey.blocks)}
      {survey?.failure && <p class="caution">{survey.failure}</p>}
      {survey?.isDone === false && (
        <p>
          Reading the whole trace…{' '}
          <progress max={survey.total || undefined} value={survey.total ? survey.done : undefined} />
        </p>
      )}
    </div>
  );
}
