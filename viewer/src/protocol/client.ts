import { signal } from '@preact/signals';
import { host, LostContact } from './host';
import { splitReply } from './reply';
import type { Envelope, Queries } from './types';

/** The view that requests are about. The program refuses those about an earlier one. */
export const generation = signal<number | undefined>(undefined);
/** Set when it did, as after it has dropped this tab's view to make room for those of other tabs. */
export const isStale = signal(false);
/** The view that this tab wants to show. Undefined leaves the choice to the program. */
export const wantedView = signal<number | undefined>(undefined);
/** Why the program cannot be reached, until it can again. */
export const lostContact = signal<LostContact['why'] | undefined>(undefined);
/** The last thing that went wrong, for the user. */
export const problem = signal('');

export type Answer<Name extends keyof Queries> = Queries[Name][1] & { binary: Uint8Array<ArrayBuffer> };

/** Gives undefined if the request failed, which the user is told, or if its view is gone. */
export async function ask<Name extends keyof Queries>(
  query: Name,
  request: Queries[Name][0],
): Promise<Answer<Name> | undefined> {
  const asked = query === 'status' || query === 'selectView' ? undefined : generation.peek();
  const envelope: Envelope = { query, tab: host.tab(), generation: asked, shows: wantedView.peek() };
  try {
    const { members, binary } = splitReply<Queries[Name][1]>(
      await host.send(JSON.stringify({ ...request, ...envelope })),
    );
    lostContact.value = undefined;
    if (members.error) throw new Error(members.error);
    if (asked !== undefined && asked !== generation.peek()) return undefined;
    if (!members.stale) return { ...members, binary };
    isStale.value = true;
  } catch (error) {
    if (error instanceof LostContact) lostContact.value = error.why;
    else problem.value = error instanceof Error ? error.message : String(error);
  }
  return undefined;
}

/** Runs one task at a time. Of those that arrive meanwhile only the last runs, so that gestures never queue up. */
export function latestOnly(): (task: () => Promise<void>) => void {
  let next: (() => Promise<void>) | undefined;
  let isRunning = false;
  async function run(): Promise<void> {
    isRunning = true;
    try {
      for (let task = next; task; task = next) {
        next = undefined;
        await task();
      }
    } finally {
      isRunning = false;
    }
  }
  return (task) => {
    next = task;
    if (!isRunning) void run();
  };
}
