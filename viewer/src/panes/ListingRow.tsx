import { computed } from '@preact/signals';
import type { JSX } from 'preact';
import { type CodeRow, describeFrame } from '../code/listing';
import { overlap, splitRegisters } from '../code/registers';
import { legibleText } from '../drawing/colors';
import { formatNumber } from '../format';
import type { WaitLink } from '../protocol/types';
import {
  found,
  foundIndex,
  highlight,
  listing,
  rowRange,
  selectedRow,
  tintedLine,
  totals,
  wholeTotals,
} from '../state/code';
import { activeTab } from '../state/panes';
import { selectById, selected, selectLabel } from '../state/selection';
import { colors } from '../state/stored';
import { isDark } from '../state/theme';
import { CostCells } from './Costs';
import { classes } from './hooks';
import { pressRow } from './listingView';

/** Further down, a register has usually been given another use. */
const HIGHLIGHTED_ROWS_AFTER = 200;
/** An instruction this long may be cut off. */
const LONG_TEXT = 40;

const textColors = computed(() => colors.value.map((color) => legibleText(color, isDark.value)));
const foundRows = computed(() => new Set(found.value.rows));
const markedRegister = computed(() => {
  const row = listing.value.rows[highlight.value?.row ?? -1];
  return row && splitRegisters(row).find(({ text }) => text === highlight.value?.token)?.register;
});
const counterName = (link: WaitLink): string => link.counter.replace('cnt', '').toUpperCase();
const keepFromRow = (event: Event): void => event.stopPropagation();

function Instruction({ row }: { row: CodeRow }): JSX.Element {
  const marked = highlight.value;
  const wanted = marked && row.index <= marked.row + HIGHLIGHTED_ROWS_AFTER && markedRegister.value;
  const toggle = (token: string): void => {
    highlight.value = marked?.token === token && marked.row === row.index ? undefined : { token, row: row.index };
  };
  return (
    <>
      {splitRegisters(row).map(({ text, register }, index) =>
        register ? (
          <span
            key={index}
            class={classes('register', register.use, wanted && overlap(register, wanted) && 'marked')}
            onPointerDown={keepFromRow}
            onDblClick={keepFromRow}
            onClick={() => toggle(text)}
          >
            {text}
          </span>
        ) : (
          text
        ),
      )}
    </>
  );
}

/** The selected wait names, for each counter, the newest operation that it waits for. Those name the counter. */
function Badges({ row }: { row: CodeRow }): JSX.Element {
  const links = selected.value?.waitsFor ?? [];
  const isWait = row === selectedRow.value;
  const shown = new Map(
    (isWait ? links : links.filter((link) => link.label === row.label)).map((link) => [link.counter, link]),
  );
  const target = listing.value.rows[row.target ?? -1];
  return (
    <>
      {[...shown.values()].map((link) => (
        <button
          key={link.counter}
          class={classes('badge', !link.certain && 'unsure')}
          title={
            link.certain
              ? 'Select this execution of the operation'
              : 'Returns on this counter can overtake each other, so this is likely but not certain'
          }
          onPointerDown={keepFromRow}
          onClick={() => void selectById(link, { pans: 'hidden' })}
        >
          {isWait
            ? `${counterName(link)}(${link.count}) ↖ ${listing.value.byLabel.get(link.label)?.address}`
            : counterName(link)}
          {link.certain ? '' : '?'}
        </button>
      ))}
      {isWait && selected.value?.waitsFor?.length === 0 && (
        <span class="dim remark">nothing to wait for this time</span>
      )}
      {target && (
        <button
          class="target"
          title="Go to the target"
          onPointerDown={keepFromRow}
          onClick={() => void selectLabel(target.label, false)}
        >
          → {target.address}
        </button>
      )}
    </>
  );
}

export function ListingRow({ row, laneCounts }: { row: CodeRow; laneCounts: number[] }): JSX.Element {
  const { index, label, frames } = row;
  const range = rowRange.value;
  const tinted = tintedLine.value;
  const state = classes(
    'row',
    label < 0 && 'function',
    row === selectedRow.value && 'selected',
    range && index >= Math.min(range.anchor, range.head) && index <= Math.max(range.anchor, range.head) && 'in-range',
    tinted && frames.some(({ file, line }) => file === tinted.file && line === tinted.line) && 'tinted',
    foundRows.value.has(index) && (found.value.rows[foundIndex.value] === index ? 'found found-current' : 'found'),
  );
  const style = wholeTotals.value.styleOf(label);
  const hasRun = wholeTotals.value.of(label).hits > 0;
  return (
    <div
      class={state}
      data-address={row.address}
      data-index={index}
      onPointerDown={(event) => pressRow(event, index)}
      onDblClick={() => label >= 0 && (activeTab.value = 'Occurrences')}
    >
      <span class="address">{row.address}</span>
      {label < 0 ? (
        <span class="clipped" title={row.text}>
          {row.text}
        </span>
      ) : (
        <>
          <span class="instruction">
            <span
              class={classes('clipped', !hasRun && 'dim')}
              style={{ color: style && textColors.value[style] }}
              title={row.text.length > LONG_TEXT ? row.text : undefined}
            >
              <Instruction row={row} />
            </span>
            <Badges row={row} />
          </span>
          <CostCells cost={totals.value.of(label)} highest={totals.value.highest} />
          {laneCounts.map((count, lane) => (
            <span key={lane} class="number lane-count">
              {count ? formatNumber(count) : ''}
            </span>
          ))}
          <span class="line clipped dim" title={frames.map((frame) => `${frame.file}:${frame.line}`).join('\n')}>
            {frames[0] && describeFrame(frames[0])}
          </span>
        </>
      )}
    </div>
  );
}
