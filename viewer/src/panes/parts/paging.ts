/** Fetching the rows of a long table as they scroll into view. */
import { type Signal, signal, useSignal } from '@preact/signals';
import { useEffect, useMemo } from 'preact/hooks';
import { latestOnly } from '../../protocol/client';
import type { Page, Progress } from '../../protocol/types';
import { type Viewport, visibleRange } from './VirtualList';

const PAGE_STEP = 100;
const PAGE_ROWS = 400;
/** Slices come far more often than anyone can read. */
const UNFINISHED_REDRAW_MS = 100;

/** How far the program has come with the table on the screen, while it filters or sorts that. */
export const pagingProgress = signal<Progress | undefined>(undefined);

export interface Paged<Row> {
  viewport: Viewport;
  /** Undefined until the first page has come. */
  count: number | undefined;
  rowAt: (index: number) => Row | undefined;
}

/** `key` names what `fetchPage` lists; another one starts at the top. `version` says that the rows may have changed. */
export function usePaged<Row>(
  key: string,
  version: unknown,
  fetchPage: (page: { offset: number; count: number }) => Promise<Page<Row> | undefined>,
  /** A scroll position that outlives the list, and that the caller resets. */
  keptScroll?: Signal<number>,
): Paged<Row> {
  const ownScroll = useSignal(0);
  const viewport = { scroll: keptScroll ?? ownScroll, height: useSignal(0) };
  const held = useSignal<(Page<Row> & { offset: number; key: string }) | undefined>(undefined);
  const schedule = useMemo(latestOnly, []);
  const offset = Math.max(Math.floor(visibleRange(viewport, Infinity).first / PAGE_STEP) - 1, 0) * PAGE_STEP;
  useEffect(() => void (ownScroll.value = 0), [key]);
  useEffect(() => {
    // The program works only while it is asked, so to stop asking cancels a filter or a sort.
    let isWanted = true;
    let shownAt = -Infinity;
    schedule(async () => {
      while (isWanted) {
        const page = await fetchPage({ offset, count: PAGE_ROWS });
        if (!page?.progress) {
          if (page) held.value = { ...page, offset, key };
          if (isWanted) pagingProgress.value = undefined;
          return;
        }
        if (isWanted && performance.now() - shownAt >= UNFINISHED_REDRAW_MS) {
          shownAt = performance.now();
          held.value = { ...page, offset, key };
          pagingProgress.value = page.progress;
        }
      }
    });
    return () => (isWanted = false);
  }, [key, version, offset]);
  useEffect(() => () => (pagingProgress.value = undefined), []);
  // The rows of the key before would pass for this one's.
  const page = held.value?.key === key ? held.value : undefined;
  return { viewport, count: page?.count, rowAt: (index) => page?.rows[index - page.offset] };
}
