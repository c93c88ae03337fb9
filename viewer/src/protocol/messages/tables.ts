/** The tables and flame graphs of a loader. */

export interface Column {
  name: string;
  isNumber: boolean;
}

export interface TableRow {
  cells: string[];
  place?: { track?: number; start: number; duration: number };
}

export interface Page<Row> {
  count: number;
  rows: Row[];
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
