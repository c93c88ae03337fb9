/** The reports of the analyses. */

export interface Link {
  label?: number;
  place?: { track?: number; from: number; to: number };
}

/** A piece of a report. A table's text is its headings, and its rows follow it; tabs separate cells. */
export interface Block {
  kind: 'title' | 'heading' | 'finding' | 'text' | 'code' | 'table' | 'row' | 'verbatim';
  text: string;
  /** Of a table, for each column: `l` for text, `r` for numbers, `c` for code. */
  sides: string;
  tone: string;
  indent: number;
  /** Of a row: a value to draw and its range, on one scale within the table. */
  bar: number;
  low: number;
  high: number;
  link?: Link;
}

export interface ReportQueries {
  report: [
    { section: string; loop?: number },
    { isAnalysed: boolean; blocks: Block[]; loops?: string[]; mainLoop?: number | null },
  ];
  analyse: [object, object];
}
