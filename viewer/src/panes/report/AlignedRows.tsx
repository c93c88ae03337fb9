/** The rows of "Side by side" that are on the screen: headings, lines and folds. */
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { type AlignedRow, wordsAgainst } from '../../code/sideBySide';
import { formatCount } from '../../format';
import { ask } from '../../protocol/client';
import type { AlignedLine, AlignedOutline, CodePart, CodeStretch, Fate, Side } from '../../protocol/types';
import { follow } from '../../state/follow';
import { currentLine, ignoresRegisters, openedFolds } from '../../state/sideBySide';
import { classes, useLatest } from '../parts/hooks';

export const SIDES: Side[] = ['before', 'after'];
/** Rows above and below the screen whose text is asked for too, so that scrolling seldom has to wait. */
const SPARE_ROWS = 100;
const MAX_LINES_ASKED = 1000;
/** Smaller changes print as 0.0. */
const LEAST_CHANGE = 0.05;

export const FATES: Record<Fate, { name: string; sign: string; meaning: string }> = {
  '=': { name: 'same', sign: '', meaning: '' },
  '+': { name: 'added', sign: '+', meaning: 'new' },
  '-': { name: 'removed', sign: '−', meaning: 'gone' },
  '~': { name: 'changed', sign: '≠', meaning: 'changed' },
  r: { name: 'renamed', sign: '≈', meaning: 'other registers' },
  '<': { name: 'moved', sign: '↕', meaning: 'moved' },
  '>': { name: 'moved', sign: '↕', meaning: 'moved' },
};

const formatCycles = (cycles: number): string =>
  cycles.toLocaleString('en-US', { minimumFractionDigits: 1, maximumFractionDigits: 1 });

function Change({ change = 0 }: { change?: number }): JSX.Element {
  if (Math.abs(change) < LEAST_CHANGE) return <span class="change" />;
  return (
    <span class={classes('change', change > 0 ? 'worse' : 'better')}>
      {change > 0 ? '+' : '−'}
      {formatCycles(Math.abs(change))}
    </span>
  );
}

function activatedBy(onClick: () => void): Pick<JSX.HTMLAttributes<HTMLElement>, 'onKeyDown' | 'onClick' | 'tabIndex'> {
  return {
    tabIndex: 0,
    onClick,
    onKeyDown: ({ key, target, currentTarget }) => key === 'Enter' && target === currentTarget && onClick(),
  };
}

function PartTitle({ side, part }: { side: Side; part: CodePart | undefined }): JSX.Element {
  if (!part) return <span class={classes('side', side, 'blank')} />;
  return (
    <span class={classes('side', side)}>
      <span class="which">{side}</span>
      <span class="part">
        <b>{part.title}</b> {formatCount(part.instructions, 'instruction')}, {formatCycles(part.cycles)} cycles per{' '}
        {part.per}
      </span>
    </span>
  );
}

function Heading({ stretch: { line, before, after } }: { stretch: CodeStretch }): JSX.Element {
  const hasOneUnit = !before || !after || before.per === after.per;
  const open = (): void => {
    currentLine.value = line;
    if (after?.link) void follow(after.link);
  };
  return (
    <div class="pair stretch" {...activatedBy(open)}>
      <PartTitle side="before" part={before} />
      <Change change={hasOneUnit ? (after?.cycles ?? 0) - (before?.cycles ?? 0) : 0} />
      <PartTitle side="after" part={after} />
    </div>
  );
}

function Fold({ line, end }: { line: number; end: number }): JSX.Element {
  return (
    <div class="fold" role="button" {...activatedBy(() => (openedFolds.value = [...openedFolds.value, line]))}>
      ⋯ {formatCount(end - line, 'instruction')} without a change{ignoresRegisters.value && ', but for registers'}
    </div>
  );
}

interface HalfProps {
  side: Side;
  fate: Fate;
  line: AlignedLine;
  goTo: (line: number) => void;
}

/** Leads to the other line of a moved instruction. With a sign, it shows that in place of its words. */
function MoveButton({ line, goTo, sign }: Pick<HalfProps, 'line' | 'goTo'> & { sign?: string }): JSX.Element | null {
  const { moved } = line;
  if (!moved) return null;
  const words = `${moved.line < line.line ? '↑' : '↓'} moved ${line.before ? 'to' : 'from'} ${moved.address}`;
  const onClick = (event: MouseEvent): void => {
    event.stopPropagation();
    goTo(moved.line);
  };
  return (
    <button title={sign && words} onClick={onClick}>
      {sign ?? words}
    </button>
  );
}

function Half({ side, fate, line, goTo }: HalfProps): JSX.Element {
  const instruction = line[side];
  if (!instruction)
    return (
      <span class={classes('side', side, 'blank')}>
        <MoveButton line={line} goTo={goTo} />
      </span>
    );
  const other = line[side === 'before' ? 'after' : 'before'] ?? line.moved ?? instruction;
  const Mark = side === 'before' ? 'del' : 'ins';
  return (
    <span class={classes('side', side)} title={instruction.source || undefined}>
      <span class="which">{fate !== '=' && side}</span>
      <span class="sign" title={FATES[fate].meaning || undefined}>
        {line.moved ? <MoveButton line={line} goTo={goTo} sign={FATES[fate].sign} /> : FATES[fate].sign}
      </span>
      <span class="address">{instruction.address}</span>
      <span class="cycles">{formatCycles(instruction.cycles)}</span>
      <span class="text">
        {wordsAgainst(instruction.text, other.text).map(({ text, isChanged }, at) =>
          isChanged ? <Mark key={at}>{text}</Mark> : text,
        )}
      </span>
    </span>
  );
}

function Line({ fate, line, goTo }: Omit<HalfProps, 'side'>): JSX.Element {
  const open = (): void => {
    currentLine.value = line.line;
    if (line.link) void follow(line.link);
  };
  const isIgnored = fate === 'r' && ignoresRegisters.value;
  return (
    <div
      class={classes('pair', FATES[fate].name, isIgnored && 'ignored', line.line === currentLine.value && 'current')}
      data-line={line.line}
      {...activatedBy(open)}
    >
      <Half side="before" fate={fate} line={line} goTo={goTo} />
      <Change change={line.change} />
      <Half side="after" fate={fate} line={line} goTo={goTo} />
    </div>
  );
}

interface Props {
  version: number | undefined;
  outline: AlignedOutline;
  rows: AlignedRow[];
  first: number;
  end: number;
  goTo: (line: number) => void;
}

/** The text of the lines on and near the screen, as far as it has come. */
function useLines({ version, rows, first, end }: Props): Map<number, AlignedLine> {
  const from = Math.max(Math.floor(first / SPARE_ROWS) - 1, 0) * SPARE_ROWS;
  const to = Math.min((Math.ceil(end / SPARE_ROWS) + 1) * SPARE_ROWS, from + MAX_LINES_ASKED);
  const reply = useLatest(() => {
    const lines = rows.slice(from, to).flatMap(({ kind, line }) => (kind === 'line' ? [line] : []));
    return ask('alignedLines', { version, lines });
  }, [rows, from, to]);
  return useMemo(() => new Map(reply?.lines.map((line) => [line.line, line])), [reply]);
}

export function AlignedRows(props: Props): JSX.Element {
  const { outline, rows, first, end, goTo } = props;
  const lines = useLines(props);
  return (
    <>
      {rows.slice(first, end).map((row) => {
        const key = `${row.kind} ${row.line}`;
        if (row.kind === 'heading') return <Heading key={key} stretch={row.stretch} />;
        if (row.kind === 'fold') return <Fold key={key} line={row.line} end={row.end} />;
        const line = lines.get(row.line);
        if (!line) return <div key={key} class="pair" />;
        return <Line key={key} fate={outline.fates.charAt(row.line) as Fate} line={line} goTo={goTo} />;
      })}
    </>
  );
}
