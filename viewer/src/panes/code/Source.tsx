/** The source of a listing, with each line's costs. */
import { signal } from '@preact/signals';
import type { JSX } from 'preact';
import { useLayoutEffect, useMemo } from 'preact/hooks';
import { describeFrame, fileName } from '../../code/listing';
import { combine, NO_COST } from '../../code/totals';
import { formatCount, formatNumber } from '../../format';
import { ask } from '../../protocol/client';
import { host } from '../../protocol/host';
import { hasTotals, selectedRow, shownCosts, tintedLine, totals } from '../../state/code';
import {
  lineRowIndex,
  lineRows,
  markedFrame,
  pickLine,
  shownFile,
  showSource,
  type SourceFile,
  sourceFiles,
  sourceScroll,
  stepInLine,
  wantedLine,
  withInlined,
} from '../../state/sources';
import { classes, useLoaded } from '../parts/hooks';
import { centreRow, type Viewport, VirtualList, visibleRange } from '../parts/VirtualList';
import { CostCells, CostHeadings } from './Costs';
import { ScopeName } from './Scope';
import { editLine, LineText, type Text, textOf } from './SourceText';

const viewport: Viewport = { scroll: sourceScroll, height: signal(0) };

async function loadText(file: SourceFile): Promise<Text | undefined> {
  const reply = await ask('source', file.namedBy);
  return reply && textOf(file.path, reply);
}

const isTinted = ({ path }: Text, line: number): boolean =>
  tintedLine.value?.file === path && tintedLine.value.line === line;

/** The line that was clicked stays under the pointer, for the next click. */
function scrollTo(index: number, wasClicked: boolean): void {
  const { first, end } = visibleRange(viewport, Infinity);
  if (!wasClicked || index < first || index >= end) centreRow(viewport, index);
}

function Lines({ text }: { text: Text }): JSX.Element {
  const costs = useMemo(
    () => totals.value.byLine(text.path, withInlined.value),
    [totals.value, text.path, withInlined.value],
  );
  const highest = useMemo(
    () => [...costs.values()].reduce((most, cost) => combine(most, cost, Math.max), NO_COST),
    [costs],
  );
  // Without the text, the lines that have instructions still show their costs.
  const numbers = useMemo(
    () => text.lines?.map((_, index) => index + 1) ?? [...costs.keys()].sort((a, b) => a - b),
    [text, costs],
  );
  const wanted = wantedLine.value;
  const canScroll = viewport.height.value > 0 && hasTotals.value;
  useLayoutEffect(() => {
    if (wanted === undefined || !canScroll) return;
    const costliest = [...costs].find(([line, cost]) => line > 0 && cost.latency === highest.latency)?.[0];
    const line = wanted === 'costliest' ? (costliest ?? 0) : wanted;
    scrollTo(Math.max(numbers.indexOf(line), 0), isTinted(text, line));
    wantedLine.value = undefined;
  }, [wanted, canScroll]);

  const renderRow = (index: number): JSX.Element => {
    const line = numbers[index] ?? 0;
    const cost = costs.get(line);
    const onClick = ({ detail: clicks }: MouseEvent): void => {
      const opensEditor = clicks === 2 && host.edit !== undefined && text.foundAt !== undefined;
      if (cost && !opensEditor) pickLine(text.path, line);
    };
    return (
      <div
        key={line}
        data-line={line}
        class={classes('row', line === markedFrame.value?.line && 'selected', isTinted(text, line) && 'tinted')}
        onClick={onClick}
        onDblClick={() => editLine(text, line)}
      >
        <CostCells cost={cost ?? NO_COST} highest={highest} isShort />
        <LineText text={text} line={line} isUsed={cost !== undefined} />
      </div>
    );
  };
  return (
    <VirtualList
      viewport={viewport}
      count={numbers.length}
      heading={<CostHeadings />}
      row={renderRow}
      style={{
        '--number-letters': String(numbers[numbers.length - 1] ?? 0).length,
        minWidth: `calc(${text.letters}ch + 280px)`,
      }}
    />
  );
}

/** Steps through the instructions of the line that was clicked. */
function LineStepper(): JSX.Element | null {
  const tinted = tintedLine.value;
  if (!tinted) return null;
  const count = lineRows.value.length;
  const index = lineRowIndex.value;
  return (
    <div class="bar footer line-stepper">
      <button aria-label="Costlier instruction" title="Shift+I" disabled={count === 0} onClick={() => stepInLine(true)}>
        ‹
      </button>
      <span class="line-position">
        {index < 0 ? formatCount(count, 'instruction') : `${formatNumber(index + 1)} of ${formatNumber(count)}`}
      </span>
      <button
        aria-label="Cheaper instruction"
        title="I, or click the line again"
        disabled={count === 0}
        onClick={() => stepInLine(false)}
      >
        ›
      </button>
      <span class="dim clipped" title={tinted.file}>
        {index < 0 ? 'of' : 'instructions, costliest first, of'} {describeFrame({ ...tinted, inFunction: '' })}
      </span>
      <span class="spacer" />
      <button aria-label="Stop tinting the line" title="Esc" onClick={() => (tintedLine.value = undefined)}>
        ×
      </button>
    </div>
  );
}

function CallStack(): JSX.Element | null {
  const frames = selectedRow.value?.frames ?? [];
  if (frames.length === 0) return null;
  return (
    <div class="call-stack" aria-label="Call stack">
      {frames.map((frame, depth) => (
        <div
          key={depth}
          class={classes('row', frame === markedFrame.value && 'selected')}
          title={frame.file}
          onClick={() => showSource(frame.file, depth)}
        >
          <span class="dim">#{depth}</span>
          <span class="clipped">{frame.inFunction}</span>
          <span class="dim">{describeFrame(frame)}</span>
        </div>
      ))}
    </div>
  );
}

export function Source(): JSX.Element {
  const file = shownFile.value;
  const loadedText = useLoaded(async () => file && loadText(file), [file?.path]);
  const text = loadedText?.path === file?.path ? loadedText : undefined;
  return (
    <div class="pane source">
      <div class="bar">
        <select
          aria-label="Source file"
          title={file?.path}
          value={file?.path}
          onChange={({ currentTarget }) => showSource(currentTarget.value)}
        >
          {sourceFiles.value.map(({ path, instructions }) => (
            <option key={path} value={path}>
              {fileName(path)} ({instructions})
            </option>
          ))}
        </select>
        <span class="dim clipped origin">{text?.origin}</span>
        <span class="spacer" />
        <button
          aria-pressed={withInlined.value}
          title="A line's cost includes the code that is inlined into it"
          onClick={() => (withInlined.value = !withInlined.value)}
        >
          with inlined
        </button>
      </div>
      {shownCosts.value.scope.kind !== 'all' && (
        <div class="bar source-scope">
          {shownCosts.value.scope.bounds && <span class="dim">Costs of</span>}
          <ScopeName />
        </div>
      )}
      {text?.missing && <p class="caution missing">{text.missing}</p>}
      {text ? <Lines text={text} /> : <div class="spacer" />}
      <LineStepper />
      <CallStack />
    </div>
  );
}
