/** The section "Side by side": the executed instructions of a baseline and of this dispatch, whole. */
import { batch, type Signal } from '@preact/signals';
import type { JSX } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import { type AlignedRow, changesOf, firstLinesOfChanges, rowOfLine, rowsOf } from '../../code/sideBySide';
import { formatCount, formatNumber } from '../../format';
import { ask } from '../../protocol/client';
import type { AlignedOutline, CodeStretch, Fate } from '../../protocol/types';
import {
  alignedVersion,
  chooseVersion,
  currentLine,
  foldsUnchanged,
  ignoresRegisters,
  openedFolds,
  topRow,
  wantedRow,
} from '../../state/sideBySide';
import { loaded, status } from '../../state/trace';
import { classes, useLoaded } from '../parts/hooks';
import { WrappingList } from '../parts/WrappingList';
import { AlignedRows, FATES, SIDES } from './AlignedRows';
import { Unanalysed } from './Unanalysed';

/** Rows that stay above a line that is gone to. */
const ROWS_ABOVE = 2;
const MOST_ROWS_ON_SCREEN = 40;
const KEY_FATES: Fate[] = ['+', '-', '~', 'r', '>'];

function currentRows(outline: AlignedOutline): AlignedRow[] {
  const isChange = changesOf(outline.fates, ignoresRegisters.peek());
  return rowsOf(outline, isChange, foldsUnchanged.peek() ? openedFolds.peek() : undefined);
}

const headingOf = (rows: AlignedRow[], stretch: CodeStretch | undefined): number =>
  stretch ? rowOfLine(rows, stretch.line) - 1 : 0;

/** Where the newer main loop begins, or else the baseline's. */
function mainStretch({ stretches }: AlignedOutline): CodeStretch | undefined {
  return stretches.find(({ after }) => after?.isMain) ?? stretches.find(({ before }) => before?.isMain);
}

function goToLine(outline: AlignedOutline, line: number): void {
  batch(() => {
    const rows = currentRows(outline);
    const holder = rows[rowOfLine(rows, line)];
    if (holder?.kind === 'fold') openedFolds.value = [...openedFolds.peek(), holder.line];
    topRow.value = Math.max(rowOfLine(currentRows(outline), line) - ROWS_ABOVE, 0);
    currentLine.value = line;
  });
}

interface BarProps {
  outline: AlignedOutline;
  rows: AlignedRow[];
  top: number;
}

function PartPicker({ outline: { stretches }, rows, top }: BarProps): JSX.Element {
  const topLine = rows[Math.floor(top)]?.line ?? 0;
  const options = useMemo(
    () =>
      stretches.map(({ before, after }, index) => (
        <option key={index} value={index}>
          {after?.title ?? `${before?.title} (before)`}
        </option>
      )),
    [stretches],
  );
  const goToPart = (index: number): void => {
    topRow.value = headingOf(rows, stretches[index]);
    currentLine.value = undefined;
  };
  return (
    <select
      aria-label="Part"
      value={stretches.filter(({ line }) => line <= topLine).length - 1}
      onChange={({ currentTarget }) => goToPart(Number(currentTarget.value))}
    >
      {options}
    </select>
  );
}

function ChangeSteps({ outline, rows, top }: BarProps): JSX.Element {
  const changes = useMemo(
    () => firstLinesOfChanges(outline.fates, changesOf(outline.fates, ignoresRegisters.peek())),
    [outline, ignoresRegisters.value],
  );
  // Steps go on from the current line, unless the user has scrolled away from it.
  const current = currentLine.value;
  const distance = current === undefined ? -1 : rowOfLine(rows, current) - Math.floor(top);
  const isNear = current !== undefined && distance >= 0 && distance < MOST_ROWS_ON_SCREEN;
  const from = isNear ? current : (rows[Math.floor(top)]?.line ?? 0) - 0.5;
  const next = changes.find((line) => line > from);
  const previous = changes.filter((line) => line < from).pop();
  const place = current === undefined ? -1 : changes.indexOf(current);
  return (
    <>
      <button
        aria-label="Previous change"
        title="Previous change"
        disabled={previous === undefined}
        onClick={() => previous !== undefined && goToLine(outline, previous)}
      >
        ↑
      </button>
      <button
        aria-label="Next change"
        title="Next change"
        disabled={next === undefined}
        onClick={() => next !== undefined && goToLine(outline, next)}
      >
        ↓
      </button>
      <span class="change-count">
        {place >= 0 && `${formatNumber(place + 1)} of `}
        {formatCount(changes.length, 'change')}
      </span>
    </>
  );
}

/** The line at the top stays there when rows come and go. */
function Switch({ flag, text, outline, rows, top }: BarProps & { flag: Signal<boolean>; text: string }): JSX.Element {
  const toggle = (): void =>
    batch(() => {
      const atTop = rows[Math.floor(top)];
      flag.value = !flag.value;
      openedFolds.value = [];
      topRow.value = rowOfLine(currentRows(outline), atTop?.line ?? 0) - (atTop?.kind === 'heading' ? 1 : 0);
    });
  return (
    <button aria-pressed={flag.value} onClick={toggle}>
      {text}
    </button>
  );
}

function Key(): JSX.Element {
  return (
    <span class="fate-key">
      {KEY_FATES.map((fate) => (
        <span key={fate} class={FATES[fate].name}>
          <span class="sign">{FATES[fate].sign}</span> {FATES[fate].meaning}
        </span>
      ))}
    </span>
  );
}

function ColumnTitles({ outline: { origins, work } }: { outline: AlignedOutline }): JSX.Element {
  const [before, after] = SIDES.map((side) => (
    <span key={side} class={classes('side', side)} title={origins[side]}>
      <span class="which" />
      <span class="sign" />
      <span class="address">address</span>
      <span class="cycles">cycles</span>
      <span class="text">
        instruction<b class="wide-only"> {side}</b>
        {side === 'after' && work !== 1 && ` (main loop's cycles ÷ ${formatNumber(work)}, for the same work)`}
      </span>
    </span>
  ));
  return (
    <div class="pair titles">
      {before}
      <span class="change">change</span>
      {after}
    </div>
  );
}

interface ColumnsProps {
  outline: AlignedOutline;
  version: number | undefined;
  versionPicker: JSX.Element | false;
}

function Columns({ outline, version, versionPicker }: ColumnsProps): JSX.Element {
  const rows = useMemo(
    () => currentRows(outline),
    [outline, foldsUnchanged.value, ignoresRegisters.value, openedFolds.value],
  );
  const top = Math.min(topRow.value ?? headingOf(rows, mainStretch(outline)), rows.length - 1);
  const row = wantedRow.value;
  useEffect(() => {
    if (row === undefined) return;
    void ask('alignedLineOf', { version, row }).then((reply) => {
      if (wantedRow.peek() !== row) return;
      wantedRow.value = undefined;
      if (reply?.line !== undefined) goToLine(outline, reply.line);
    });
  }, [outline, row]);
  const bar = { outline, rows, top };
  const goTo = (line: number): void => goToLine(outline, line);
  return (
    <>
      <div class="bar">
        {versionPicker}
        <PartPicker {...bar} />
        <ChangeSteps {...bar} />
        <Switch {...bar} flag={foldsUnchanged} text="Fold unchanged" />
        <Switch {...bar} flag={ignoresRegisters} text="Ignore registers" />
        <Key />
      </div>
      <ColumnTitles outline={outline} />
      <WrappingList
        label="Both kernels"
        count={rows.length}
        top={top}
        onScroll={(scrolled) => (topRow.value = scrolled)}
        rows={(first, end) => <AlignedRows {...{ version, outline, rows, first, end, goTo }} />}
      />
    </>
  );
}

function VersionPicker({ versions }: { versions: number }): JSX.Element {
  return (
    <select
      aria-label="Baseline"
      value={alignedVersion.value ?? versions}
      onChange={({ currentTarget }) => chooseVersion(Number(currentTarget.value))}
    >
      {Array.from({ length: versions }, (_, index) => (
        <option key={index} value={index + 1}>
          Against version {index + 1}
        </option>
      ))}
    </select>
  );
}

export function SideBySide(): JSX.Element {
  const version = alignedVersion.value;
  const latest = useLoaded(
    async () => ({ version, reply: await ask('alignedOutline', { version }) }),
    [version, loaded.value, status.value?.revision],
  );
  const reply = latest?.version === version ? latest?.reply : undefined;
  const versions = latest?.reply?.versions ?? 0;
  const versionPicker = versions > 1 && <VersionPicker versions={versions} />;
  if (reply?.outline)
    return (
      <div class="side-by-side" style={{ '--address-letters': reply.outline.addressLength }}>
        <Columns key={version} outline={reply.outline} version={version} versionPicker={versionPicker} />
      </div>
    );
  return (
    <div class="report">
      {versionPicker}
      {reply?.whyNot ? <p>{reply.whyNot}</p> : <Unanalysed hasReply={reply !== undefined} />}
    </div>
  );
}
