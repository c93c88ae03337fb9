/** The tracks, their pixels, and what the user has stored for them. */

export interface Style {
  name: string;
  color: string;
  inLegend: boolean;
  isUsed: boolean;
  isStall: boolean;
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
  /** Those that its slices have. */
  styles: number[];
  /** The top of a counter's scale. */
  highest: string;
}

/** The levels of a lane. */
export const INSTRUCTIONS = 0;
export const STATES = 1;
export const WAVES = 2;
export const CAUSES = 3;

export type Flow = [fromTrack: number, fromTime: number, toTrack: number, toTime: number];

export interface TrackQueries {
  tracks: [object, { tracks: Track[] }];
  /** `rows` is track, level, track, level and so on. frame.ts reads the binary data. */
  frame: [
    { from: number; to: number; width: number; rows: number[] },
    { labels: string[]; flows: Flow[]; hidesFlows: boolean },
  ];
  markers: [
    { change?: 'add' | 'name' | 'remove'; time?: number; name?: string },
    { markers: number[]; names?: [time: number, name: string][]; unreadable: number; file: string },
  ];
  palette: [
    { name?: string; color?: string; forget?: boolean; preset?: string; reset?: boolean },
    { colors: [name: string, color: string][]; preset?: string },
  ];
}
