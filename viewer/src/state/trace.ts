/** What the program has loaded so far. */
import { batch, computed, effect, signal } from '@preact/signals';
import { ask, generation, isStale } from '../protocol/client';
import type { Status, Track } from '../protocol/types';

const LOADING_POLL_MS = 100;
const NAMING_POLL_MS = 400;

export const status = signal<Status | undefined>(undefined);
/** By id. */
export const tracks = signal<Track[]>([]);

export const revision = computed(() => status.value?.revision);
export const unit = computed(() => status.value?.unit ?? 'cycles');
export const hasCode = computed(() => status.value?.hasCode ?? false);
/** The generation of the view once its loading has ended, in whatever way. */
export const loaded = computed(() => (status.value?.state === 'loading' ? undefined : status.value?.generation));

let wake = (): void => undefined;

async function refresh(): Promise<Status | undefined> {
  const next = await ask('status', {});
  const last = status.peek();
  if (!next) return undefined;
  const isNewView = next.generation !== last?.generation;
  if (isNewView)
    batch(() => {
      generation.value = next.generation;
      tracks.value = [];
      status.value = { ...next, state: 'loading' };
    });
  const reply = isNewView || next.revision !== last.revision ? await ask('tracks', {}) : undefined;
  batch(() => {
    status.value = next;
    if (reply) tracks.value = reply.tracks;
  });
  return next;
}

export async function followStatus(): Promise<never> {
  effect(() => {
    if (isStale.value) wake();
  });
  for (;;) {
    isStale.value = false;
    const next = await refresh();
    if (isStale.peek()) continue;
    await new Promise<void>((resolve) => {
      wake = resolve;
      if (next?.state === 'loading') setTimeout(resolve, LOADING_POLL_MS);
      else if (next?.isNaming) setTimeout(resolve, NAMING_POLL_MS);
    });
  }
}

export async function selectView(view: number): Promise<void> {
  await ask('selectView', { view });
  isStale.value = true;
}

/** Runs `reset` whenever another view replaces the loaded one. */
export function onNewView(reset: () => void): void {
  let last = generation.peek();
  generation.subscribe((next) => {
    if (last !== undefined && next !== last) reset();
    last = next;
  });
}
