/** Says that a table is not complete yet. It floats, so that nothing moves when it comes and goes. */
import type { JSX } from 'preact';
import { pagingProgress } from './paging';

const TITLES = { filtering: 'Filtering', sorting: 'Sorting' };

export function PagingProgress(): JSX.Element | null {
  const progress = pagingProgress.value;
  if (!progress) return null;
  return (
    <label class="paging-progress">
      {TITLES[progress.stage]} the table: {Math.floor(100 * progress.share)}%
      <progress value={progress.share} />
    </label>
  );
}
