/** Single slices, and the ways to find them. */
import type { Page, PageRequest } from './tables';

export type Fact = [name: string, value: string];

export interface SliceId {
  track: number;
  level: number;
  index: number;
}

export interface Place extends SliceId {
  start: number;
  duration: number;
  stall: number;
  subRow: number;
  label: number;
  style: number;
}

export interface WaitLink extends Place {
  counter: string;
  count: number;
  certain: boolean;
}

export interface Slice extends Place {
  title: string;
  facts: Fact[];
  hasTimes: boolean;
  wave?: number;
  waitsFor?: WaitLink[];
}

export interface SliceReply {
  slice?: Slice;
}

export interface Scope {
  from?: number;
  to?: number;
  track?: number;
  wave?: number;
}

/** How far a search for a text has come. To go on, send the same request with it. */
export interface SearchPoint extends SliceId {
  start: number;
  hasWrapped: boolean;
}

export interface SliceQueries {
  hit: [{ track: number; level: number; time: number; reach: number; subRow: number; brief?: boolean }, SliceReply];
  slice: [SliceId, SliceReply];
  find: [
    {
      label?: number;
      text?: string;
      track?: number;
      level?: number;
      from?: Partial<SliceId> & { start: number };
      backwards?: boolean;
      wraps?: boolean;
      resume?: SearchPoint;
    },
    SliceReply & { resume?: SearchPoint },
  ];
  occurrences: [PageRequest & { label: number; track?: number }, Page<Place & { sincePrevious?: number }>];
  /** With the text. */
  context: [Partial<SliceId> & { from: number; to: number }, { path: string; view: number }];
}
