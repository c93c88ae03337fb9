/** What the program has loaded so far. */
import { batch, computed, effect, signal } from '@preact/signals';
import { ask, generation, isStale, wantedView } from '../protocol/client';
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
const reloadListeners: (() => void)[] = [];

async function refresh(): Promise<Status | undefined> {
  const next = await ask('status', {});
  const last = status.peek();
  if (!next) return undefined;
  const isNewView = next.generation !== last?.generation;
  if (isNewView && next.view === last?.view) reloadListeners.forEach((listener) => listener());
  if (isNewView)
    batch(() => {
      if (next.views[wantedView.peek() ?? -1] === undefined) wantedView.value = next.view;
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

async function becomeVisible(): Promise<void> {
  while (document.hidden)
    await new Promise((resolve) => document.addEventListener('visibilitychange', resolve, { once: true }));
}

export async function followStatus(): Promise<never> {
  effect(() => {
    if (isStale.value) wake();
  });
  for (;;) {
    // Hidden tabs that loaded their dropped views again would push out each other's for ever.
    if (isStale.peek()) await becomeVisible();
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

/** Changes only this tab. The view that it shows already is loaded again only if loading did not finish. */
export async function selectView(view: number): Promise<void> {
  const state = status.peek()?.state;
  if (view === wantedView.peek() && (state === 'loading' || state === 'done')) return;
  wantedView.value = view;
  await ask('selectView', { view });
  isStale.value = true;
}

/** Runs `listener` when the same view is about to be loaded again, before anything has been reset for that. */
export function onReload(listener: () => void): void {
  reloadListeners.push(listener);
}

/** Runs `reset` whenever the loaded view is replaced. Ids and labels may differ even if it is by the same view. */
export function onNewView(reset: () => void): void {
  let last = generation.peek();
  generation.subscribe((next) => {
    if (last !== undefined && next !== last) reset();
    last = next;
  });
}
