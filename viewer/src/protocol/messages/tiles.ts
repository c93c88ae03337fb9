/** The map of a chip. */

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

export interface TileQueries {
  tileMap: [object, TileMapReply];
}
