import type { JSX } from 'preact';
import { formatNumber } from '../format';
import { ask } from '../protocol/client';
import { selectedRow } from '../state/code';
import { laneName, lanes } from '../state/lanes';
import { laneFilter, selectById, selected, stepOccurrence } from '../state/selection';
import { styles } from '../state/stored';
import { loaded, tracks } from '../state/trace';
import { classes } from './hooks';
import { usePaged } from './paging';
import { VirtualList } from './VirtualList';

const COLUMNS = ['#', 'slot', 't0', 'Δt0', 'stall', 'exec', 'dur', 'cat'];

const cells = (values: (string | number)[]): JSX.Element[] =>
  values.map((value, index) => (
    <span key={index} class={index === 1 || index === 7 ? 'wide-cell' : 'number wide-number'}>
      {typeof value === 'number' ? formatNumber(value) : value}
    </span>
  ));

function List({ label }: { label: number }): JSX.Element {
  const track = laneFilter.value;
  const { viewport, count, rowAt } = usePaged(`${label} ${track}`, loaded.value, (page) =>
    ask('occurrences', { ...page, label, track }),
  );
  const renderRow = (index: number): JSX.Element => {
    const row = rowAt(index);
    if (!row) return <div key={index} class="row" />;
    const isSelected = row.track === selected.value?.track && row.index === selected.value.index;
    return (
      <div
        key={index}
        class={classes('row', isSelected && 'selected')}
        onClick={() => void selectById(row, { pans: 'always' })}
      >
        {cells([
          index,
          laneName(tracks.value[row.track]),
          row.start,
          row.sincePrevious ?? '',
          row.stall,
          row.duration - row.stall,
          row.duration,
          styles.value[row.style]?.name ?? '',
        ])}
      </div>
    );
  };
  return (
    <>
      <VirtualList
        viewport={viewport}
        count={count ?? 0}
        heading={cells(COLUMNS)}
        row={renderRow}
        style={{ minWidth: 900 }}
      />
      {count === 0 && (
        <p class="nothing over">
          {track === undefined ? 'No traced wave ran this instruction.' : 'This slot never ran this instruction.'}
        </p>
      )}
      <div class="bar footer dim">
        {count !== undefined && `${formatNumber(count)} executions. `}
        {track === undefined && 'Δt0 is from the row above: choose a slot to see the loop period.'}
      </div>
    </>
  );
}

export function Occurrences(): JSX.Element {
  const row = selectedRow.value;
  if (!row)
    return (
      <p class="nothing">Double-click an instruction, on the timeline or in the listing, to list its executions.</p>
    );
  return (
    <div class="pane occurrences">
      <div class="bar">
        <label>
          Slot{' '}
          <select
            value={laneFilter.value ?? ''}
            onChange={({ currentTarget }) => {
              laneFilter.value = currentTarget.value ? Number(currentTarget.value) : undefined;
              currentTarget.blur();
            }}
          >
            <option value="">all</option>
            {lanes.value.map((lane) => (
              <option key={lane.id} value={lane.id}>
                {laneName(lane)}
              </option>
            ))}
          </select>
        </label>
        <button title="Shift+N" onClick={() => stepOccurrence(true)}>
          Previous
        </button>
        <button title="N" onClick={() => stepOccurrence(false)}>
          Next
        </button>
        <code class="clipped">
          {row.address} {row.text}
        </code>
      </div>
      <List label={row.label} />
    </div>
  );
}
