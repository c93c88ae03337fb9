/** The tables and flame graphs of a loader. */

export interface Column {
  name: string;
  isNumber: boolean;
}

export interface TableRow {
  cells: string[];
  place?: { track?: number; start: number; duration: number };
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
  table: [PageRequest & { table: number; filter: string; sort?: number; descending: boolean }, Page<TableRow>];
  /** With a double for each node: its total. */
  flame: [{ flame: number; focus: number }, { nodes: [id: number, parent: number, text: string][] }];
}
