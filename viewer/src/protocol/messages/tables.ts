/** The tables and flame graphs of a loader. */
import type { Fact, SliceId } from './slices';

export interface Column {
  name: string;
  isNumber: boolean;
}

/** Which of a table's rows are wanted, and in what order. */
export interface TableWish {
  /** Words between spaces. Each must be in some cell. */
  filter: string;
  /** With these two, that cell must be exactly this text. */
  onlyColumn?: number;
  onlyValue?: string;
  sort?: number;
  descending: boolean;
}

export interface RowPlace {
  track?: number;
  start: number;
  duration: number;
}

export interface TableRow {
  /** Its place in the table without a filter or a sort. */
  id: number;
  cells: string[];
  /** It adds up other rows. */
  isTotal?: boolean;
  place?: RowPlace;
}

/** Leads to the rows that have a value in a column. With `sort`, the greatest of that column come first. */
export interface RowLink {
  text: string;
  /** Its title. */
  table: string;
  column: number;
  value: string;
  sort?: number;
}

export interface RowDetails {
  /** Its cells in full, and what else is known of it. */
  facts: Fact[];
  place?: RowPlace;
  /** Of a row that has no time, and so no place. */
  track?: number;
  sliceId?: SliceId;
  /** What the place and the slice are to the row, unless they are the row itself. */
  lead?: string;
  links: RowLink[];
}

/** How far a long query has come. The same request again does the next slice of its work. */
export interface Progress {
  stage: 'filtering' | 'sorting';
  /** Of that stage, from 0 to 1. */
  share: number;
}

export interface Page<Row> {
  /** With `progress`: of the rows found so far. Those of a sort come only at its end. */
  count: number;
  rows: Row[];
  progress?: Progress;
}

export interface PageRequest {
  offset: number;
  count: number;
}

export interface TableQueries {
  table: [PageRequest & TableWish & { table: number }, Page<TableRow>];
  /** `row` is an id. The reply is empty if the table has no such row. */
  tableRow: [{ table: number; row: number }, { row?: RowDetails }];
  /** With a double for each node: its total. A `focus` that the graph lacks becomes the root. */
  flame: [{ flame: number; focus: number }, { focus: number; nodes: [id: number, parent: number, text: string][] }];
}
