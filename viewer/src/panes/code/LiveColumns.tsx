/** The listing's columns of live registers. */
import type { JSX } from 'preact';
import type { CodeRow } from '../../code/listing';
import { FILE_NAMES, type RegisterFile } from '../../code/live';
import { selectedRow } from '../../state/code';
import { liveCounts } from '../../state/registers';
import { selectLabel } from '../../state/selection';
import { classes } from '../parts/hooks';
import { cardHandlers } from './RowCard';

/** From one stretch with the peak it goes on to the next. */
function goToPeak(file: RegisterFile): void {
  const starts = liveCounts.value?.peaks[file].starts ?? [];
  const place = selectedRow.value ? starts.indexOf(selectedRow.value) : -1;
  const row = starts[(place + 1) % starts.length];
  if (row) void selectLabel(row.label, false);
}

export function LiveHeadings(): JSX.Element {
  const counts = liveCounts.value;
  return (
    <>
      {counts?.files.map((file) => (
        <button
          key={file}
          class={`number live ${file}`}
          title={`Live ${file} registers before each instruction. Click to go to the peak of ${counts.peaks[file].count}`}
          onClick={() => goToPeak(file)}
        >
          {FILE_NAMES[file]}
          <span class="peak-count">≤{counts.peaks[file].count}</span>
        </button>
      ))}
    </>
  );
}

export function LiveCells({ row, takesFocus }: { row: CodeRow; takesFocus: boolean }): JSX.Element {
  const counts = liveCounts.value;
  const certainty = counts?.certaintyOf(row.label);
  return (
    <>
      {counts?.files.map((file) => {
        const count = counts.of(row.label, file);
        const peak = counts.peaks[file].count;
        return (
          <span
            key={file}
            class={classes('number live', file, count > 0 && count === peak && 'peak')}
            style={{ '--share': count / (peak || 1) }}
            tabIndex={takesFocus && file === 'vector' ? 0 : undefined}
            {...cardHandlers('live', row)}
          >
            {certainty === 'doubtful' && '~'}
            {certainty !== 'unknown' && count}
          </span>
        );
      })}
    </>
  );
}
