/**
 * Whether an instruction ran. Some leave no record in a trace, such as s_delay_alu and s_wait_alu, and so have no hits
 * either way. The recorded instructions before and after them tell.
 */
import type { CodeRow } from './listing';

export type Run =
  | { kind: 'recorded' | 'never' | 'unknown' }
  /** `witness` is the nearest instruction that is recorded whenever this one runs, or on the way that it took. */
  | { kind: 'unrecorded'; witness: CodeRow };

export interface Code {
  rows: CodeRow[];
  /** The labels of instructions that the hardware does not always record. */
  silent: ReadonlySet<number>;
}

/** Real code has two or three in a row. The limit keeps a listing of nothing else from taking long. */
const MAX_SILENT_ROWS = 64;

const RECORDED: Run = { kind: 'recorded' };
const NEVER: Run = { kind: 'never' };
const UNKNOWN: Run = { kind: 'unknown' };

const isConditional = (row: CodeRow): boolean => row.text.startsWith('s_cbranch');
const neverGoesOn = (row: CodeRow): boolean => row.label < 0 || /^s_(branch|set_?pc|add_pc|rfe|endpgm)/.test(row.text);
const endsBlock = (row: CodeRow): boolean => isConditional(row) || neverGoesOn(row);

/** The branches that lead to each row. */
function branchesByTarget(rows: CodeRow[]): Map<number, CodeRow[]> {
  const branches = new Map<number, CodeRow[]>();
  for (const row of rows) {
    if (row.target === undefined) continue;
    const known = branches.get(row.target) ?? [];
    known.push(row);
    branches.set(row.target, known);
  }
  return branches;
}

/** Runs of rows that are only entered at the first and only left at the last. A function's heading is one. */
function basicBlocks(rows: CodeRow[], targets: Map<number, unknown>): CodeRow[][] {
  const blocks: CodeRow[][] = [];
  for (const row of rows) {
    const before = rows[row.index - 1];
    if (!before || row.label < 0 || endsBlock(before) || targets.has(row.index)) blocks.push([]);
    blocks[blocks.length - 1]?.push(row);
  }
  return blocks;
}

class Inference {
  readonly runs: Run[];
  private readonly branches: Map<number, CodeRow[]>;

  constructor(
    private readonly code: Code,
    private readonly hasHits: (row: CodeRow) => boolean,
    private readonly hasHitsAnywhere: (row: CodeRow) => boolean,
  ) {
    this.runs = code.rows.map((row) => (hasHits(row) ? RECORDED : NEVER));
    this.branches = branchesByTarget(code.rows);
    for (const block of basicBlocks(code.rows, this.branches)) this.inferBlock(block);
  }

  /** Besides the known kinds, any row that the trace passes over on its way through the block leaves no record. */
  private inferBlock(block: CodeRow[]): void {
    const recorded = block.filter(this.hasHitsAnywhere);
    const first = recorded[0]?.index ?? Infinity;
    const last = recorded[recorded.length - 1]?.index ?? -1;
    const isPassedOver = (row: CodeRow): boolean => row.index > first && row.index < last && !this.hasHitsAnywhere(row);
    let before: CodeRow | undefined;
    let gap: CodeRow[] = [];
    for (const row of block) {
      if (!this.hasHits(row) && (this.code.silent.has(row.label) || isPassedOver(row))) {
        gap.push(row);
        continue;
      }
      this.fill(gap, this.between(before, row));
      before = row;
      gap = [];
    }
    if (gap[0]) this.fill(gap, before ? this.between(before, undefined) : this.byWaysIn(gap[0]));
  }

  private fill(gap: CodeRow[], run: Run): void {
    // One that is recorded at other times may just lie outside the range.
    for (const row of gap) this.runs[row.index] = run !== NEVER && this.hasHitsAnywhere(row) ? UNKNOWN : run;
  }

  /** The neighbours disagree where the trace, or the range, begins or ends between them. */
  private between(before: CodeRow | undefined, after: CodeRow | undefined): Run {
    // Any delay that the instruction causes shows in the one after it.
    const witness = after ?? before;
    if (before && after && this.hasHits(before) !== this.hasHits(after)) return UNKNOWN;
    return witness && this.hasHits(witness) ? { kind: 'unrecorded', witness } : NEVER;
  }

  /** For a block without any record. A conditional branch does not tell, since the hits do not say which way it went. */
  private byWaysIn(first: CodeRow): Run {
    const above = this.code.rows[first.index - 1];
    const next = this.recordedFrom(first);
    if (next && !this.hasHits(next)) return NEVER;
    if (above && above.label < 0 && next) return { kind: 'unrecorded', witness: next };
    const ways = [...(above && !neverGoesOn(above) ? [above] : []), ...(this.branches.get(first.index) ?? [])];
    for (const way of ways.filter((each) => !isConditional(each))) {
      const run = this.runs[way.index];
      if (run?.kind === 'recorded') return { kind: 'unrecorded', witness: way };
      if (run?.kind === 'unrecorded') return run;
    }
    return ways.some((way) => this.runs[way.index] !== NEVER) ? UNKNOWN : NEVER;
  }

  /** The first row from this one on that would be recorded; undefined if the wave ends before, or it is far. */
  private recordedFrom(first: CodeRow): CodeRow | undefined {
    for (const row of this.code.rows.slice(first.index, first.index + MAX_SILENT_ROWS)) {
      if (row.label < 0) return undefined;
      if (this.hasHits(row) || !this.code.silent.has(row.label)) return row;
      if (neverGoesOn(row)) return undefined;
    }
    return undefined;
  }
}

/** By the index of each row. `hasHits` is about some part of the trace, and `hasHitsAnywhere` about all of it. */
export function inferRuns(
  code: Code,
  hasHits: (row: CodeRow) => boolean,
  hasHitsAnywhere: (row: CodeRow) => boolean,
): Run[] {
  return new Inference(code, hasHits, hasHitsAnywhere).runs;
}
