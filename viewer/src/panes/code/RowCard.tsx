/** The card that explains a row's mnemonic or its live registers, under the pointer or the keyboard's focus. */
import { signal } from '@preact/signals';
import { Fragment, type JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { clamp } from '../../clamp';
import type { CodeRow } from '../../code/listing';
import { FILE_NAMES } from '../../code/live';
import { formatCount, formatNumber } from '../../format';
import { ask, latestOnly } from '../../protocol/client';
import type { Fact, InstructionReply, LiveSetReply } from '../../protocol/types';
import { scopedRuns, shownCosts } from '../../state/code';
import { liveCounts } from '../../state/registers';
import { coverage } from '../../state/scope';

/** A pointer that only crosses the rows brings up no card. */
const HOVER_DELAY_MS = 250;
const GAP = 4;
const CARD_ID = 'row-card';

export type Topic = 'instruction' | 'live';

interface Card {
  row: CodeRow;
  anchor: DOMRect;
  instruction?: InstructionReply;
  live?: LiveSetReply;
}

const card = signal<Card | undefined>(undefined);
const schedule = latestOnly();
let timer: ReturnType<typeof setTimeout> | undefined;
let wantedAt: Element | undefined;

export const hasCard = (): boolean => card.peek() !== undefined;

export function hideCard(): void {
  clearTimeout(timer);
  wantedAt = card.value = undefined;
}

export function showCard(topic: Topic, row: CodeRow, element: Element): void {
  hideCard();
  wantedAt = element;
  schedule(async () => {
    const { label } = row;
    const content =
      topic === 'live'
        ? { live: await ask('liveSet', { label }) }
        : { instruction: await ask('instruction', { label }) };
    if (wantedAt === element && element.isConnected)
      card.value = { row, anchor: element.getBoundingClientRect(), ...content };
  });
}

/** For the element that a card belongs to. */
export function cardHandlers(topic: Topic, row: CodeRow): JSX.HTMLAttributes<HTMLSpanElement> {
  return {
    'aria-describedby': CARD_ID,
    onPointerEnter({ currentTarget }) {
      hideCard();
      timer = setTimeout(() => showCard(topic, row, currentTarget), HOVER_DELAY_MS);
    },
    onPointerLeave: hideCard,
    onFocus: ({ currentTarget }) => currentTarget.matches(':focus-visible') && showCard(topic, row, currentTarget),
    onBlur: hideCard,
  };
}

/** Those without a value are left out. */
function Facts({ facts }: { facts: Fact[] }): JSX.Element {
  return (
    <dl class="facts">
      {facts
        .filter(([, text]) => text)
        .map(([name, text]) => (
          <Fragment key={name}>
            <dt>{name}</dt>
            <dd>{text}</dd>
          </Fragment>
        ))}
    </dl>
  );
}

function measuredOf(row: CodeRow, recorded: string | null): string {
  const { scope, totals } = shownCosts.value;
  if (!totals) return '';
  const { hits, latency, stall } = totals.of(row.label);
  if (coverage.value === 'samples') return formatCount(hits, 'sample');
  if (hits === 0)
    return scopedRuns.value[row.index]?.kind === 'never'
      ? `nothing: it did not run in ${scope.name}`
      : 'nothing: it leaves no record';
  const parts =
    recorded && ` (${formatNumber(stall / hits)} stall, ${formatNumber((latency - stall) / hits)} ${recorded})`;
  return `${formatCount(latency / hits, 'cycle')} on average${parts ?? ''}, over ${formatCount(hits, 'execution')} in ${scope.name}`;
}

function InstructionCard({ row, reply }: { row: CodeRow; reply: InstructionReply }): JSX.Element {
  const implicit = (unless: string): string =>
    (reply.implicit ?? []).flatMap(({ name, use }) => (use === unless ? [] : [name])).join(', ');
  const namesSources = reply.operations.some(({ purpose }) => /\b[BC]\b|[a-z(] ?A\b/.test(purpose));
  return (
    <>
      {reply.operations.map(({ mnemonic, purpose }, index) => (
        <p key={index}>
          <code>{mnemonic}</code>
          <span class="purpose">{purpose}</span>
        </p>
      ))}
      {namesSources && <p class="dim">A, B and C are the sources, from left to right.</p>}
      <Facts
        facts={[
          ['operands', reply.operands],
          ['pipe', reply.pipe],
          ['cycles', reply.cycles],
          ['raises', reply.counters],
          ['also reads', implicit('write')],
          ['also writes', implicit('read')],
          ['measured', measuredOf(row, reply.recorded)],
        ]}
      />
    </>
  );
}

function LiveCard({ row, reply }: { row: CodeRow; reply: LiveSetReply }): JSX.Element {
  const { live, allocatedVector, allocatedScalar } = reply;
  const counts = liveCounts.value;
  if (!live || !counts)
    return (
      <p>
        {reply.isSolved
          ? 'No path from the entry leads here, so nothing is live.'
          : 'The live registers are not known: the branches of this function are too tangled.'}
      </p>
    );
  const vectorName = counts.files.includes('accumulator') ? 'VGPRs with AGPRs' : 'VGPRs';
  const allocated = [
    allocatedVector && `${vectorName}: ${allocatedVector}`,
    allocatedScalar && `SGPRs: ${allocatedScalar}`,
  ];
  return (
    <>
      <p>
        <strong>Live before {row.address}</strong>
      </p>
      <Facts
        facts={[
          ...counts.files.map((file): Fact => [
            formatCount(counts.of(row.label, file), FILE_NAMES[file]),
            live[file] || 'none',
          ]),
          ['others', live.special],
          ['not counted', live.unset ? `${live.unset}, which some path or lane may read before any write` : ''],
          ['allocated', allocated.filter(Boolean).join(', ') || 'not known without the code object'],
        ]}
      />
      {live.doubts.length > 0 && (
        <p class="caution">This is an estimate: a wave can meet {live.doubts.join(', or ')}.</p>
      )}
    </>
  );
}

export function RowCard(): JSX.Element | null {
  const box = useRef<HTMLDivElement>(null);
  const shown = card.value;
  useLayoutEffect(() => hideCard, []);
  useLayoutEffect(() => {
    if (!box.current || !shown) return;
    const { offsetWidth, offsetHeight, style } = box.current;
    const { left, top, bottom } = shown.anchor;
    const fitsBelow = bottom + GAP + offsetHeight <= innerHeight;
    style.left = `${clamp(left, 0, innerWidth - offsetWidth - GAP)}px`;
    style.top = `${Math.max(fitsBelow ? bottom + GAP : top - GAP - offsetHeight, 0)}px`;
  });
  if (!shown) return null;
  return (
    <div id={CARD_ID} class="tooltip popup row-card" role="tooltip" ref={box}>
      {shown.instruction && <InstructionCard row={shown.row} reply={shown.instruction} />}
      {shown.live && <LiveCard row={shown.row} reply={shown.live} />}
    </div>
  );
}
