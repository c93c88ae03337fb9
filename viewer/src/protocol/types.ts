/** The requests of src/query/ and their replies. Times are in the status's unit, on one clock for all tracks. */
import type { CodeQueries } from './messages/code';
import type { IterationQueries } from './messages/iteration';
import type { OccurrenceQueries } from './messages/occurrences';
import type { ProfileQueries } from './messages/profile';
import type { RegisterQueries } from './messages/registers';
import type { ReportQueries } from './messages/report';
import type { SessionQueries } from './messages/session';
import type { SideBySideQueries } from './messages/sideBySide';
import type { SliceQueries } from './messages/slices';
import type { TableQueries } from './messages/tables';
import type { TileQueries } from './messages/tiles';
import type { TrackQueries } from './messages/tracks';

export * from './messages/code';
export * from './messages/editor';
export * from './messages/occurrences';
export * from './messages/iteration';
export * from './messages/profile';
export * from './messages/registers';
export * from './messages/report';
export * from './messages/session';
export * from './messages/sideBySide';
export * from './messages/slices';
export * from './messages/tables';
export * from './messages/tiles';
export * from './messages/tracks';

/** For each query, its request and its reply. */
export type Queries = CodeQueries &
  OccurrenceQueries &
  IterationQueries &
  ProfileQueries &
  RegisterQueries &
  ReportQueries &
  SessionQueries &
  SideBySideQueries &
  SliceQueries &
  TableQueries &
  TileQueries &
  TrackQueries;
