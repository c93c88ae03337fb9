/** What the user is looking at, as text for a chat. */
import { computed, effect } from '@preact/signals';
import { ask } from '../protocol/client';
import { host } from '../protocol/host';
import type { Selection } from '../protocol/types';
import { spanOf } from './range';
import { selected } from './selection';
import { loaded } from './trace';
import { inTurn } from './turns';
import { measurement, range } from './view';

const TELL_DELAY_MS = 250;

const subject = computed(() => {
  const { from, to } = measurement.value && spanOf(measurement.value) > 0 ? measurement.value : range.value;
  const { track, level, index } = selected.value ?? {};
  return { from: Math.round(from), to: Math.round(to), track, level, index };
});

async function describe(): Promise<Selection | undefined> {
  const reply = await ask('context', subject.peek());
  return reply && { path: reply.path, view: reply.view, text: new TextDecoder().decode(reply.binary) };
}

export async function copyContext(): Promise<void> {
  const selection = await inTurn(describe);
  if (selection) host.copy(selection.text);
}

export function followContext(): void {
  if (!host.tell) return;
  effect(() => {
    if (loaded.value === undefined || !subject.value) return;
    const timer = setTimeout(
      () => void describe().then((selection) => selection && host.tell?.(selection)),
      TELL_DELAY_MS,
    );
    return () => clearTimeout(timer);
  });
}
