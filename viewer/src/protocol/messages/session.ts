/** What is loaded, and how far. */
import type { Fact } from './slices';
import type { Column } from './tables';
import type { Style } from './tracks';

export interface Status {
  path: string;
  /** Changes whenever a view is loaded for this tab, be it the same one again. */
  generation: number;
  /** Changes as loading goes on. */
  revision: number;
  state: 'loading' | 'done' | 'cancelled' | 'failed';
  failure: string;
  done: number;
  total: number;
  view: number;
  views: (string | null)[];
  isNaming: boolean;
  isAnalysed: boolean;
  hasBaseline: boolean;
  unit: 'cycles' | 'ns';
  start: number;
  end: number;
  title: string;
  facts: Fact[];
  notes: { isWarning: boolean; text: string }[];
  styles: Style[];
  tables: { title: string; columns: Column[] }[];
  flames: [title: string, unit: string][];
  hasFlows: boolean;
  hasTileMap: boolean;
  hasCode: boolean;
  /** Sampled stacks, for a call tree. */
  hasProfile: boolean;
  hasOverview: boolean;
  /** The report on all views together, if the trace has one. */
  survey?: { title: string; comesFirst: boolean };
  /** Those of the Explain tab. A trace without any has no such tab. */
  sections: [key: string, title: string][];
  codeRows: number;
  /** What the listing's totals stand for: all records, those within the event limit, or PC samples. */
  coverage: 'whole' | 'part' | 'samples';
}

/** What every request has besides its own members. */
export interface Envelope {
  query: string;
  /** Each tab has a view of its own. */
  tab: number;
  /** The request is refused as stale unless the tab's view is of this generation. */
  generation?: number;
  /** Without a generation: the view to load if the program holds none for the tab. */
  shows?: number;
}

export interface SessionQueries {
  status: [object, Status];
  selectView: [{ view: number }, object];
  cancel: [object, object];
  /** The tab has gone. */
  close: [object, object];
}
