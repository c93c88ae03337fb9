/** Hits and cycles by instruction, and summed by source line. */
import type { Listing } from './listing';

export interface Cost {
  hits: number;
  latency: number;
  stall: number;
  idle: number;
}

export const COST_COLUMNS = ['hits', 'latency', 'stall', 'idle'] as const;
export const NO_COST: Cost = { hits: 0, latency: 0, stall: 0, idle: 0 };

export function combine(a: Cost, b: Cost, by: (a: number, b: number) => number): Cost {
  return {
    hits: by(a.hits, b.hits),
    latency: by(a.latency, b.latency),
    stall: by(a.stall, b.stall),
    idle: by(a.idle, b.idle),
  };
}

const sum = (a: Cost, b: Cost): Cost => combine(a, b, (x, y) => x + y);

export class Totals {
  readonly highest: Cost = NO_COST;
  readonly sum: Cost = NO_COST;

  constructor(
    private readonly values: Float64Array,
    private readonly listing: Listing,
  ) {
    for (const label of listing.byLabel.keys()) {
      this.highest = combine(this.highest, this.of(label), Math.max);
      this.sum = sum(this.sum, this.of(label));
    }
  }

  of(label: number): Cost {
    const at = (column: number): number => this.values[label * 5 + column] ?? 0;
    return { hits: at(0), latency: at(1), stall: at(2), idle: at(3) };
  }

  /** That of most of its executions; undefined if that is not known. */
  styleOf(label: number): number | undefined {
    return this.values[label * 5 + 4] || undefined;
  }

  /** Each line of a file that has instructions. With `withInlined` a line also has the code that is inlined into it. */
  byLine(file: string, withInlined: boolean): Map<number, Cost> {
    const lines = new Map<number, Cost>();
    for (const { frames, label } of this.listing.byLabel.values()) {
      const own = (withInlined ? frames : frames.slice(0, 1)).filter((frame) => frame.file === file);
      for (const line of new Set(own.map((frame) => frame.line)))
        lines.set(line, sum(lines.get(line) ?? NO_COST, this.of(label)));
    }
    return lines;
  }
}
