/** The typical iteration of a loop: the waves of one SIMD and its matrix pipe, and with a baseline both versions. */
import type { JSX } from 'preact';
import { useCallback, useMemo, useRef, useState } from 'preact/hooks';
import { drawPassRuler, type RowSize, RULER_HEIGHT, type Scale } from '../../drawing/iteration';
import { formatCount, formatNumber } from '../../format';
import { looksOf, type PassRow, rowsOfPass } from '../../iteration/pieces';
import { openPass } from '../../iteration/subject';
import type { Iteration, NoPass, Pass } from '../../protocol/types';
import { paintOfLook } from '../../state/palette';
import { classes, useCanvas, useResize } from '../parts/hooks';
import { IterationRow } from './IterationRow';

/** With more slots than this, their rows are low and have no captions. */
const MOST_ROOMY_SLOTS = 4;
const ROOMY: RowSize = { bar: 17, hasCaptions: true };
const PLAIN: RowSize = { bar: 17, hasCaptions: false };
const LOW: RowSize = { bar: 10, hasCaptions: false };
const PIPE: RowSize = { bar: 10, hasCaptions: true };

interface Version {
  /** Empty if there is only one. */
  name: '' | 'Before' | 'After';
  pass: Pass | NoPass;
  rows: PassRow[];
}

export const isDrawn = (pass: Pass | NoPass): pass is Pass => !('whyNot' in pass);

function versionsOf({ before, after }: Iteration): Version[] {
  const version = (name: Version['name'], pass: Pass | NoPass | undefined): Version[] =>
    pass ? [{ name, pass, rows: isDrawn(pass) ? rowsOfPass(pass) : [] }] : [];
  return [...version('Before', before), ...version(before ? 'After' : '', after)];
}

function sizeOf(pass: Pass, row: PassRow): RowSize {
  const isRoomy = pass.slots.length <= MOST_ROOMY_SLOTS;
  const hasCaptions = isRoomy && row.captions.length > 0;
  if (!row.slot) return hasCaptions ? PIPE : LOW;
  if (!isRoomy) return LOW;
  return hasCaptions ? ROOMY : PLAIN;
}

/** Which iteration it is, why it is typical, and what the picture leaves out. */
function remarksOn(pass: Pass): string {
  const spread = `80% take ${formatNumber(pass.p10)} to ${formatNumber(pass.p90)}`;
  return [
    `${pass.simd} slot ${pass.slot}, iteration ${formatNumber(pass.number)} of ${formatNumber(pass.waveIterations)}.`,
    pass.iterations > 1
      ? `It is typical in that its length is the median of ${formatCount(pass.iterations, 'iteration')}; ${spread}.`
      : 'It is the only iteration.',
    pass.pipe.length === 0 && 'No matrix instruction runs.',
    pass.isMatrixGuessed && 'The matrix pipe is a guess: an opcode is not in the table of cycles.',
    pass.grain > 1 && `Sampled: each stretch of ${formatCount(pass.grain, 'cycle')} shows what runs at its middle.`,
    pass.isSynthetic && 'Synthetic data.',
  ]
    .filter(Boolean)
    .join(' ');
}

function VersionRows({ version: { name, pass, rows }, scale }: { version: Version; scale: Scale }): JSX.Element {
  const lead = name && <b>{name}: </b>;
  if (!isDrawn(pass))
    return (
      <div class="pass">
        <p>
          {lead}
          {pass.whyNot}
        </p>
      </div>
    );
  const isBaseline = name === 'Before';
  const loop = pass.instructions[pass.header]?.address;
  return (
    <div class="pass">
      <p>
        {lead}
        <button
          title={isBaseline ? 'Show the loop in Side by side' : 'Show it in the timeline'}
          onClick={() => openPass(pass, isBaseline)}
        >
          {formatCount(pass.cycles, 'cycle')} and {formatCount(pass.executed, 'instruction')} in the loop at {loop}
        </button>
        {'. '}
        <span class="dim">{remarksOn(pass)}</span>
      </p>
      {rows.map((row) => (
        <IterationRow key={row.slot?.slot ?? 'pipe'} {...{ pass, isBaseline, row, scale }} size={sizeOf(pass, row)} />
      ))}
    </div>
  );
}

function Entry({ text, looks, isStall }: { text: string; looks: string[]; isStall?: boolean }): JSX.Element {
  return (
    <span>
      <span class={classes('sample', isStall && 'stall-sample')}>
        {looks.map((look) => {
          const { top, body, bottom } = paintOfLook(look, isStall) ?? {};
          return <i key={look} style={{ background: body, borderTopColor: top, borderBottomColor: bottom }} />;
        })}
      </span>
      {text}
    </span>
  );
}

function Key({ rows }: { rows: PassRow[] }): JSX.Element {
  const { issued, stalled, waits } = useMemo(() => looksOf(rows), [rows]);
  const entryOf = (look: string): JSX.Element => <Entry key={look} text={look} looks={[look]} />;
  return (
    <div class="pass-key">
      {issued.map(entryOf)}
      {stalled.length > 0 && <Entry text="stalled before it issues" looks={stalled} isStall />}
      {waits.map(entryOf)}
      {rows.some(({ beginnings }) => beginnings.length > 0) && <span>▾ an iteration begins</span>}
    </div>
  );
}

function Drawing({ versions, cycles }: { versions: Version[]; cycles: number }): JSX.Element {
  const ruler = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useResize(ruler, (element) => setWidth(element.clientWidth));
  const scale = useMemo(() => ({ width, cycles }), [width, cycles]);
  const rulerCanvas = useCanvas(useCallback((canvas) => drawPassRuler(canvas, scale), [scale]));
  // Between two versions, the ruler is next to both.
  const aboveRuler = versions.findIndex(({ pass }) => isDrawn(pass)) + 1;
  const rowsOf = (version: Version): JSX.Element => <VersionRows key={version.name} version={version} scale={scale} />;
  const allRows = useMemo(() => versions.flatMap(({ rows }) => rows), [versions]);
  return (
    <>
      {versions.slice(0, aboveRuler).map(rowsOf)}
      <div class="pass-row pass-ruler" style={{ height: RULER_HEIGHT }}>
        <span class="name">cycles</span>
        <div ref={ruler}>
          <canvas ref={rulerCanvas} />
        </div>
      </div>
      {versions.slice(aboveRuler).map(rowsOf)}
      <Key rows={allRows} />
    </>
  );
}

export function IterationPicture({ iteration }: { iteration: Iteration }): JSX.Element {
  const versions = useMemo(() => versionsOf(iteration), [iteration]);
  const cycles = Math.max(0, ...versions.map(({ pass }) => (isDrawn(pass) ? pass.cycles : 0)));
  const { work = 1 } = iteration;
  if (cycles === 0)
    return (
      <figure class="iteration">
        {versions.map((version) => (
          <VersionRows key={version.name} version={version} scale={{ width: 0, cycles }} />
        ))}
      </figure>
    );
  return (
    <figure class="iteration" aria-label="A typical iteration">
      <Drawing versions={versions} cycles={cycles} />
      {work !== 1 && (
        <p class="caution">
          An iteration after does {formatNumber(work)} times the work of one before. Both are drawn as they ran.
        </p>
      )}
    </figure>
  );
}
