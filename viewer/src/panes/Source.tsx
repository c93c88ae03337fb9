import { useSignal, useSignalEffect } from '@preact/signals';
import type { JSX } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { describeFrame, fileName } from '../code/listing';
import { combine, NO_COST } from '../code/totals';
import { ask } from '../protocol/client';
import { listing, selectedRow, tintedLine, totals } from '../state/code';
import { type SourceFile, sourceFiles } from '../state/sources';
import { CostCells, CostHeadings } from './Costs';
import { classes, useLoaded } from './hooks';
import { listingViewport } from './listingView';
import { editLine, LineText, type Text, textOf } from './SourceText';
import { centreRow, VirtualList } from './VirtualList';

async function loadText(file: SourceFile): Promise<Text | undefined> {
  const reply = await ask('source', file.namedBy);
  return reply && textOf(file.path, reply);
}

function tint(file: string, line: number): void {
  const isSame = tintedLine.value?.file === file && tintedLine.value.line === line;
  tintedLine.value = isSame ? undefined : { file, line };
  const first = listing.value.rows.find(({ frames }) =>
    frames.some((frame) => frame.file === file && frame.line === line),
  );
  if (first && !isSame) centreRow(listingViewport, first.index);
}

function Lines({
  text,
  current,
  withInlined,
}: {
  text: Text;
  current: number | undefined;
  withInlined: boolean;
}): JSX.Element {
  const viewport = { scroll: useSignal(0), height: useSignal(0) };
  const costs = useMemo(() => totals.value.byLine(text.path, withInlined), [totals.value, text.path, withInlined]);
  const highest = useMemo(
    () => [...costs.values()].reduce((most, cost) => combine(most, cost, Math.max), NO_COST),
    [costs],
  );
  // Without the text, the lines that have instructions still show their costs.
  const numbers = useMemo(
    () => text.lines?.map((_, index) => index + 1) ?? [...costs.keys()].sort((a, b) => a - b),
    [text, costs],
  );
  const hottest = [...costs].find(([line, cost]) => line > 0 && cost.latency === highest.latency)?.[0];
  const shown = current ?? hottest;
  useEffect(() => {
    if (shown !== undefined && numbers.includes(shown)) centreRow(viewport, numbers.indexOf(shown));
  }, [shown, text, viewport.height.value > 0]);

  const renderRow = (index: number): JSX.Element => {
    const line = numbers[index] ?? 0;
    const cost = costs.get(line);
    const isTinted = tintedLine.value?.file === text.path && tintedLine.value.line === line;
    return (
      <div
        key={line}
        data-line={line}
        class={classes('row', line === current && 'selected', isTinted && 'tinted')}
        onClick={() => cost && tint(text.path, line)}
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
      style={{ minWidth: `calc(${text.letters}ch + 260px)` }}
    />
  );
}

export function Source(): JSX.Element {
  const files = sourceFiles.value;
  const frames = selectedRow.value?.frames ?? [];
  const [chosen, setChosen] = useState<{ path: string; depth?: number }>();
  const [withInlined, setWithInlined] = useState(true);
  useSignalEffect(() => {
    const [innermost] = selectedRow.value?.frames ?? [];
    if (innermost) setChosen({ path: innermost.file, depth: 0 });
  });
  const file = files.find(({ path }) => path === chosen?.path) ?? files[0];
  const text = useLoaded(async () => file && loadText(file), [file?.path]);
  const frame = frames[chosen?.depth ?? frames.findIndex((each) => each.file === file?.path)];
  return (
    <div class="pane source">
      <div class="bar">
        <select
          aria-label="Source file"
          title={file?.path}
          value={file?.path}
          onChange={(event) => setChosen({ path: event.currentTarget.value })}
        >
          {files.map(({ path, instructions }) => (
            <option key={path} value={path}>
              {fileName(path)} ({instructions})
            </option>
          ))}
        </select>
        <span class="dim clipped origin">{text?.origin}</span>
        <span class="spacer" />
        <button
          aria-pressed={withInlined}
          title="A line's cost includes the code that is inlined into it"
          onClick={() => setWithInlined(!withInlined)}
        >
          with inlined
        </button>
      </div>
      {text?.missing && <p class="caution missing">{text.missing}</p>}
      {text && (
        <Lines text={text} current={frame?.file === text.path ? frame.line : undefined} withInlined={withInlined} />
      )}
      {frames.length > 0 && (
        <div class="call-stack" aria-label="Call stack">
          {frames.map((each, depth) => (
            <div
              key={depth}
              class={classes('row', each === frame && 'selected')}
              title={each.file}
              onClick={() => setChosen({ path: each.file, depth })}
            >
              <span class="dim">#{depth}</span>
              <span class="clipped">{each.inFunction}</span>
              <span class="dim">{describeFrame(each)}</span>
            </div>
          ))}
        </div>
      )}
    </div>
  );
}
