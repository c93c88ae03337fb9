import { computed } from '@preact/signals';
import type { JSX } from 'preact';
import { type CodeRow, describeFrame } from '../../code/listing';
import { legibleText } from '../../drawing/colors';
import { formatNumber } from '../../format';
import type { WaitLink } from '../../protocol/types';
import {
  found,
  foundIndex,
  listing,
  mayHaveRun,
  rowRange,
  selectedRow,
  tintedLine,
  totals,
  wholeTotals,
} from '../../state/code';
import { colors } from '../../state/palette';
import { valueMarks } from '../../state/registers';
import { selectById, selected, selectLabel, showOccurrences } from '../../state/selection';
import { isDark } from '../../state/theme';
import { classes } from '../parts/hooks';
import type { RowAttributes } from '../parts/VirtualList';
import { CostCells } from './Costs';
import { ImplicitOperands, InstructionText, keepFromRow } from './InstructionText';
import { pressRow } from './listingView';
import { LiveCells } from './LiveColumns';

const textColors = computed(() => colors.value.map((color) => legibleText(color, isDark.value)));
const foundRows = computed(() => new Set(found.value.rows));
const isNamedRegister = (element: Element): boolean => element.matches('.clipped > .register');
const counterName = (link: WaitLink): string => link.counter.replace('cnt', '').toUpperCase();

/** The browser's tooltip has the whole text where that is cut, but must not cover the card of a mnemonic. */
function offerWholeText({ currentTarget, target }: JSX.TargetedPointerEvent<HTMLElement>): void {
  const isCut = currentTarget.scrollWidth > currentTarget.clientWidth;
  currentTarget.title = isCut && !(target as Element).matches('.mnemonic') ? (currentTarget.textContent ?? '') : '';
}

/** The selected wait names, for each counter, the newest operation that it waits for. Those name the counter. */
function Badges({ row, takesFocus }: { row: CodeRow; takesFocus: boolean }): JSX.Element {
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
          tabIndex={takesFocus ? 0 : -1}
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
          tabIndex={takesFocus ? 0 : -1}
          onPointerDown={keepFromRow}
          onClick={() => void selectLabel(target.label, false)}
        >
          → {target.address}
        </button>
      )}
    </>
  );
}

interface Props {
  row: CodeRow;
  laneCounts: number[];
  attributes: RowAttributes;
}

export function ListingRow({ row, laneCounts, attributes }: Props): JSX.Element {
  const { index, label, frames } = row;
  const range = rowRange.value;
  const tinted = tintedLine.value;
  const marks = valueMarks.value.get(label);
  const takesFocus = attributes['data-cursor'] ?? false;
  const state = classes(
    'row',
    label < 0 && 'function',
    row === selectedRow.value && 'selected',
    range && index >= Math.min(range.anchor, range.head) && index <= Math.max(range.anchor, range.head) && 'in-range',
    tinted && frames.some(({ file, line }) => file === tinted.file && line === tinted.line) && 'tinted',
    marks?.written !== undefined && 'writes-value',
    marks?.read !== undefined && 'reads-value',
    foundRows.value.has(index) && (found.value.rows[foundIndex.value] === index ? 'found found-current' : 'found'),
  );
  const style = wholeTotals.value.styleOf(label);
  return (
    <div
      {...attributes}
      class={state}
      data-address={row.address}
      data-index={index}
      onPointerDown={(event) => pressRow(event, index)}
      onDblClick={({ target }) => label >= 0 && !isNamedRegister(target as Element) && showOccurrences()}
    >
      <span class="address" role="gridcell">
        {row.address}
      </span>
      {label < 0 ? (
        <span class="clipped" title={row.text}>
          {row.text}
        </span>
      ) : (
        <>
          <span class="instruction" role="gridcell">
            <span
              class={classes('clipped', !mayHaveRun(row) && 'dim')}
              style={{ color: style && textColors.value[style] }}
              onPointerOver={offerWholeText}
            >
              <InstructionText row={row} takesFocus={takesFocus} />
            </span>
            <Badges row={row} takesFocus={takesFocus} />
            <ImplicitOperands row={row} takesFocus={takesFocus} />
          </span>
          <LiveCells row={row} takesFocus={takesFocus} />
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
