/** Where the tiles of a map lie, and which is next to which. */
import type { Tile } from '../protocol/types';

export interface Grid {
  /** From left to right. */
  columns: number[];
  /** From the top down to row 0. */
  rows: number[];
  tileAt(column: number, row: number): Tile | undefined;
}

const numbersFrom = (first: number, last: number): number[] =>
  Array.from({ length: last - first + 1 }, (_, index) => first + index);

export function gridOf(tiles: Tile[]): Grid {
  const byPlace = new Map(tiles.map((tile) => [`${tile.column} ${tile.row}`, tile]));
  const columns = tiles.map(({ column }) => column);
  return {
    columns: numbersFrom(Math.min(...columns), Math.max(...columns)),
    rows: numbersFrom(0, Math.max(...tiles.map(({ row }) => row))).reverse(),
    tileAt: (column, row) => byPlace.get(`${column} ${row}`),
  };
}

export type Direction = [right: number, up: number];

/** The tile in the nearest column or row that way which has any, so that steps can reach every tile. */
export function neighbourOf(tiles: Tile[], from: Tile, [right, up]: Direction): Tile | undefined {
  const ahead = (tile: Tile): number => (tile.column - from.column) * right + (tile.row - from.row) * up;
  const aside = (tile: Tile): number => Math.abs((tile.column - from.column) * up + (tile.row - from.row) * right);
  const candidates = tiles.filter((tile) => ahead(tile) > 0);
  // Up and down stay in their column for as long as it has tiles. Left and right visit every column.
  const inColumn = candidates.filter(({ column }) => column === from.column);
  const nearestFirst = (a: Tile, b: Tile): number => ahead(a) - ahead(b) || aside(a) - aside(b);
  return (inColumn.length > 0 ? inColumn : candidates).sort(nearestFirst)[0];
}
