/** The requests of src/query/ and their replies. Times are in the status's unit, on one clock for all tracks. */

export interface Style {
  name: string;
  color: string;
  inLegend: boolean;
  isUsed: boolean;
  isStall: boolean;
}

export interface Column {
  name: string;
  isNumber: boolean;
}

export type Fact = [name: string, value: string];

export interface Status {
  path: string;
  /** Changes with the view that is loaded. */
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
  hasTileMap: boolean;
  hasCode: boolean;
  /** Sampled stacks, for a call tree. */
  hasProfile: boolean;
  /** Those of the Explain tab. A trace without any has no such tab. */
  sections: [key: string, title: string][];
  codeRows: number;
}

export interface Track {
  id: number;
  kind: 'slices' | 'thin' | 'marks' | 'counter' | 'lane' | 'load' | 'signal';
  name: string;
  group: string;
  /** Tracks are shown by this text, then by id. */
  order: string;
  folded: boolean;
  levels: number;
  subRows: number;
  style: number;
  /** The top of a counter's scale. */
  highest: string;
}

/** The levels of a lane. */
export const INSTRUCTIONS = 0;
export const STATES = 1;
export const WAVES = 2;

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

export type Flow = [fromTrack: number, fromTime: number, toTrack: number, toTime: number];

export interface TableRow {
  cells: string[];
  place?: { track?: number; start: number; duration: number };
}

/** Something that the tiles of a map can be coloured by. */
export interface Measure {
  name: string;
  meaning: string;
  /** For a share of 1. */
  color: string;
}

export interface TileValue {
  /** 0 to 1; null if it is not known. */
  share: number | null;
  /** What the share is of, or why there is none. */
  text: string;
}

export interface Tile {
  column: number;
  /** Row 0 is at the bottom. */
  row: number;
  name: string;
  verdict: string;
  /** One of its group. */
  track: number;
  /** One for each measure. */
  values: TileValue[];
}

export interface TileMapReply {
  measures: Measure[];
  tiles: Tile[];
}

export interface CodeReply {
  files: string[];
  functions: {
    name: string;
    codeObject: number;
    firstLabel: number;
    /** `frame` counts from 1. `target` is an index in the function, or -1. code/registers.ts reads `registers`. */
    rows: [address: string, text: string, frame: number, target: number, registers: number[]][];
  }[];
  frames: [file: string, line: number, inFunction: string, caller: number][];
}

export interface Scope {
  from?: number;
  to?: number;
  track?: number;
  wave?: number;
}

export interface Page<Row> {
  count: number;
  rows: Row[];
}

interface PageRequest {
  offset: number;
  count: number;
}

interface SliceReply {
  slice?: Slice;
}

export interface SourceReply {
  origin: string | null;
  path?: string;
  missing?: string;
}

export interface ProfileThread {
  name: string;
  process: string;
  weight: number;
}

export interface Profile {
  unit: 'ns' | 'samples' | 'cycles';
  /** Some samples are of threads that were not running. */
  hasWaiting: boolean;
  threads: ProfileThread[];
}

export interface ProfileScope {
  from?: number;
  to?: number;
  /** Places in the profile's list. None stands for all. */
  threads: number[];
  onlyRunning: boolean;
}

/** A node of a call tree, which comes after its parent. */
export interface CallRow {
  /** These two hold within one reply. */
  id: number;
  parent: number;
  /** The same in every tree of a profile. */
  key: number;
  name: string;
  total: number;
  /** Of the stacks that end here. */
  own: number;
  /** On the first level of a bottom-up tree: the weight of all stacks with this function. */
  functionTotal?: number;
  /** Only a function has these three. */
  image?: string;
  isInlined?: boolean;
  isOwnCode?: boolean;
}

export interface LineWeight {
  line: number;
  own: number;
  total: number;
  function: string;
}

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

/** For each query, its request and its reply. */
export interface Queries {
  status: [object, Status];
  selectView: [{ view: number }, object];
  cancel: [object, object];
  tracks: [object, { tracks: Track[] }];
  /** `rows` is track, level, track, level and so on. frame.ts reads the binary data. */
  frame: [
    { from: number; to: number; width: number; rows: number[] },
    { labels: string[]; flows: Flow[]; hidesFlows: boolean },
  ];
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
    },
    SliceReply,
  ];
  table: [PageRequest & { table: number; filter: string; sort?: number; descending: boolean }, Page<TableRow>];
  /** With a double for each node: its total. */
  flame: [{ flame: number; focus: number }, { nodes: [id: number, parent: number, text: string][] }];
  tileMap: [object, TileMapReply];
  markers: [{ change?: 'add' | 'remove'; time?: number }, { markers: number[]; unreadable: number; file: string }];
  palette: [{ name?: string; color?: string; reset?: boolean }, { colors: [name: string, color: string][] }];
  code: [object, CodeReply];
  /** With five doubles for each label: hits, latency, stall, idle and style. */
  totals: [Scope, object];
  /** With 32-bit hits for each track and label. */
  laneCounts: [{ tracks: number[] }, { labelCount: number }];
  occurrences: [PageRequest & { label: number; track?: number }, Page<Place & { sincePrevious?: number }>];
  /** With the file's text. */
  source: [{ label: number; depth: number }, SourceReply];
  profileThreads: [object, Profile];
  /** The nodes from the root along `path`, which lists keys, to the `focus`; and below that all but the lightest. */
  calls: [ProfileScope & { bottomUp: boolean; path?: number[] }, { nodes: CallRow[]; focus: number }];
  /** With the file's text. Without a `function`, it is the busiest file of the program's own code. */
  profileLines: [
    ProfileScope & { function?: number },
    { weight: number; file?: string; line?: number; lines?: LineWeight[] } & Partial<SourceReply>,
  ];
  report: [
    { section: string; loop?: number },
    { isAnalysed: boolean; blocks: Block[]; loops?: string[]; mainLoop?: number | null },
  ];
  analyse: [object, object];
  /** With the text. */
  context: [Partial<SliceId> & { from: number; to: number }, { path: string; view: number }];
}

/** What the user is looking at. `tickscope mcp --selection` reads it as JSON. */
export interface Selection {
  path: string;
  view: number;
  text: string;
}

export interface SourceLine {
  path: string;
  line: number;
}

/** Between the editor's extension and its webview. */
export type ToExtension =
  { id: number; request: string } | { copy: string } | { selection: Selection } | { edit: SourceLine };
export type Reply = { id: number; reply: Uint8Array } | { id: number; failure: string };
export type ToWebview = Reply | { isChanged: true };
