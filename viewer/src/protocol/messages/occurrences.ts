/** The executions of one instruction. */
import type { Place, Scope, SliceId } from './slices';
import type { Page, PageRequest } from './tables';

export type OccurrenceColumn = 'number' | 'wave' | 'start' | 'sincePrevious' | 'stall' | 'running' | 'duration' | 'category';

export interface Occurrence extends Place {
  /** Its place in order of time, from 0. */
  number: number;
  wave?: number;
  /** From the start of the one before it in time. */
  sincePrevious?: number;
}

export interface OccurrenceList extends Scope {
  label: number;
  sort?: OccurrenceColumn;
  descending?: boolean;
}

export interface OccurrenceQueries {
  occurrences: [OccurrenceList & PageRequest, Page<Occurrence>];
  /** Where a slice is in the list, if it is in it. */
  occurrenceRow: [OccurrenceList & { slice: SliceId }, { row?: number }];
  /** The one after `after` in time, or before it; without that, the first. */
  nextOccurrence: [
    Scope & { label: number; after?: Partial<SliceId> & { start: number }; backwards?: boolean },
    { place?: Place },
  ];
}
