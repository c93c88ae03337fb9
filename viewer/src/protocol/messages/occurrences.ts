/** The executions of one instruction. */
import type { Place, Scope } from './slices';
import type { Page, PageRequest } from './tables';

export const OCCURRENCE_COLUMNS = [
  'number',
  'wave',
  'start',
  'sincePrevious',
  'duration',
  'stall',
  'running',
  'category',
] as const;
export type OccurrenceColumn = (typeof OCCURRENCE_COLUMNS)[number];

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

/** A slice, or with only a start, the moment just after it. */
export interface Position {
  atStart: number;
  atTrack?: number;
  atLevel?: number;
  atIndex?: number;
}

export interface OccurrenceQueries {
  /** With `sortLimit`, there are more than that, and so too many to sort by anything but time. */
  occurrences: [OccurrenceList & PageRequest, Page<Occurrence> & { sortLimit?: number }];
  /** Where a slice is in the list, if it is in it. */
  occurrenceRow: [OccurrenceList & Position, { row?: number }];
  /** The one after the position in time, or before it. Without a position, the first or the last. */
  nextOccurrence: [Scope & Partial<Position> & { label: number; backwards?: boolean }, { place?: Place }];
}
