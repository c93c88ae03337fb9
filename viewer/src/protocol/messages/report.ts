/** The reports of the analyses. */

/** A row of the call tree of all running samples. Without a key, the top of that tree. */
export interface CallLink {
  bottomUp: boolean;
  key?: number;
}

export interface Link {
  /** Another view of the trace. A link with this has nothing else. */
  view?: number;
  /** A link with this has nothing else either. */
  call?: CallLink;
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
  /** Of a table: its rows are drawn as the parts of one bar, or as a bar each. */
  chart?: 'shares' | 'bars';
  /** Of a chart's row: the name of the style whose colour it has. */
  style?: string;
  /** What a click opens: a section of the Explain tab by its key; a tab or a table by its title. */
  section?: string;
  tab?: string;
  /** The baseline, from 1, that a click compares the shown trace with. */
  version?: number;
  /** It stands for the rows that a table left out. */
  isRest?: boolean;
  link?: Link;
}

export interface ReportQueries {
  report: [
    { section: string; loop?: number; allRows?: boolean; version?: number },
    { isAnalysed: boolean; blocks: Block[]; loops?: string[]; mainLoop?: number | null },
  ];
  /** The first request has it made, in the background. */
  survey: [object, { isDone: boolean; done: number; total: number; failure: string; blocks: Block[] }];
  analyse: [object, object];
}
