/** What went wrong, and what is synthetic, guessed or missing. */
import type { JSX } from 'preact';
import { lostContact, problem } from '../protocol/client';
import type { Status } from '../protocol/types';
import { Reconnect } from './Reconnect';

export function Notes({ status }: { status: Status | undefined }): JSX.Element {
  const notes = [
    ...(status?.state === 'failed' ? [{ isWarning: true, text: `Loading failed: ${status.failure}` }] : []),
    ...(status?.state === 'cancelled'
      ? [{ isWarning: true, text: 'Loading was cancelled: only a part of the trace is shown.' }]
      : []),
    ...(status?.notes.filter(({ text }) => !status.failure.includes(text)) ?? []),
  ];
  return (
    <div class="notes">
      {lostContact.value && <Reconnect why={lostContact.value} />}
      {problem.value && (
        <p class="problem" role="alert">
          {problem.value} <button onClick={() => (problem.value = '')}>Dismiss</button>
        </p>
      )}
      {notes.map(({ isWarning, text }) => (
        <p key={text} class={isWarning ? 'warning' : 'note'}>
          {text}
        </p>
      ))}
    </div>
  );
}
