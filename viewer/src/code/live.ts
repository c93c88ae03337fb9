/** How many registers are live before each instruction, and where most are. */
import type { CodeRow, Listing } from './listing';

export const REGISTER_FILES = ['vector', 'accumulator', 'scalar'] as const;
export type RegisterFile = (typeof REGISTER_FILES)[number];
export const FILE_NAMES: Record<RegisterFile, string> = { vector: 'VGPR', accumulator: 'AGPR', scalar: 'SGPR' };

const CERTAINTIES = ['unknown', 'known', 'doubtful'] as const;
const NUMBERS_IN_ROW = 4;

export interface Peak {
  count: number;
  /** The first row of each stretch that has it. */
  starts: CodeRow[];
}

export class LiveCounts {
  readonly peaks: Record<RegisterFile, Peak>;
  /** Those that get a column: accumulators only where the code uses them. */
  readonly files: RegisterFile[];

  constructor(
    private readonly values: Uint16Array,
    listing: Listing,
  ) {
    this.peaks = {
      vector: this.findPeak(listing, 'vector'),
      accumulator: this.findPeak(listing, 'accumulator'),
      scalar: this.findPeak(listing, 'scalar'),
    };
    this.files = REGISTER_FILES.filter((file) => file !== 'accumulator' || this.peaks[file].count > 0);
  }

  of(label: number, file: RegisterFile): number {
    return this.values[label * NUMBERS_IN_ROW + REGISTER_FILES.indexOf(file)] ?? 0;
  }

  certaintyOf(label: number): (typeof CERTAINTIES)[number] {
    return CERTAINTIES[this.values[label * NUMBERS_IN_ROW + REGISTER_FILES.length] ?? 0] ?? 'unknown';
  }

  private findPeak({ rows }: Listing, file: RegisterFile): Peak {
    let peak: Peak = { count: 0, starts: [] };
    let previous = 0;
    for (const row of rows) {
      const count = this.of(row.label, file);
      if (count > peak.count) peak = { count, starts: [] };
      if (count === peak.count && count > previous) peak.starts.push(row);
      previous = count;
    }
    return peak;
  }
}
