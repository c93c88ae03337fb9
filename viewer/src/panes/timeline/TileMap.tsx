/** A chip's tiles where they lie, coloured by a share. Each leads to its group on the timeline. */
import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { clamp } from '../../clamp';
import { shadeOf, textOn } from '../../drawing/colors';
import { formatShare } from '../../format';
import { ask } from '../../protocol/client';
import type { Measure, Tile, TileMapReply, TileValue } from '../../protocol/types';
import { markedGroup, showGroupOf } from '../../state/rows';
import { isDark } from '../../state/theme';
import { chosenMeasure } from '../../state/tileMap';
import { tracks } from '../../state/trace';
import { type Direction, gridOf, neighbourOf } from '../../tiles/grid';
import { classes, useLoaded } from '../parts/hooks';

/** In pixels. Tiles shrink until the map is about this wide. */
const WANTED_WIDTH = 520;
const LEAST_TILE_WIDTH = 10;
const MOST_TILE_WIDTH = 38;
const LEAST_NUMBERED_WIDTH = 24;
/** Narrower columns get a label only so often. */
const LABEL_STEP = 5;

const DIRECTIONS: Record<string, Direction> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

function valueText(value: TileValue | undefined): string {
  if (!value) return '';
  return value.share === null ? `Not known: ${value.text}.` : `${formatShare(value.share, 1)} ${value.text}.`;
}

const isMarked = (tile: Tile): boolean => tracks.value[tile.track]?.group === markedGroup.value;

function Scale({ measure }: { measure: Measure }): JSX.Element {
  const [from, to] = [0, 1].map((share) => shadeOf(measure.color, share, isDark.value));
  return (
    <div class="scale dim">
      0<i class="ramp" style={{ background: `linear-gradient(to right, ${from}, ${to})` }} />
      100%
      <i class="swatch unknown" />
      not known
    </div>
  );
}

function Readout({ tile, measure, meaning }: { tile?: Tile; measure: number; meaning: string }): JSX.Element {
  if (!tile) return <p class="readout dim">{meaning} A click leads to the tile.</p>;
  return (
    <p class="readout">
      <b>{tile.name}</b> {valueText(tile.values[measure])} {tile.verdict}
    </p>
  );
}

interface TilesProperties {
  tiles: Tile[];
  measure: number;
  color: string;
  onPoint: (tile: Tile | undefined) => void;
}

function Tiles({ tiles, measure, color, onPoint }: TilesProperties): JSX.Element {
  const grid = useMemo(() => gridOf(tiles), [tiles]);
  // The map is one stop for the Tab key, and the arrow keys move within it.
  const [tabStop, setTabStop] = useState(tiles[0]);
  const width = clamp(Math.floor(WANTED_WIDTH / grid.columns.length), LEAST_TILE_WIDTH, MOST_TILE_WIDTH);
  const hasNumbers = width >= LEAST_NUMBERED_WIDTH;

  function onKeyDown(event: JSX.TargetedKeyboardEvent<HTMLDivElement>): void {
    const direction = DIRECTIONS[event.key];
    if (!direction || !tabStop) return;
    event.preventDefault();
    const next = neighbourOf(tiles, tabStop, direction);
    if (next) event.currentTarget.querySelector<HTMLElement>(`[data-place="${next.column},${next.row}"]`)?.focus();
  }

  function cell(column: number, row: number): JSX.Element {
    const tile = grid.tileAt(column, row);
    if (!tile) return <span key={column} class="tile untraced" title={`(${column}, ${row}) is not traced`} />;
    const share = tile.values[measure]?.share ?? null;
    const fill = share === null ? undefined : shadeOf(color, share, isDark.value);
    const number = share === null ? '?' : Math.round(100 * share);
    const onFocus = (): void => {
      setTabStop(tile);
      onPoint(tile);
    };
    return (
      <button
        key={column}
        class={classes('tile', share === null && 'unknown')}
        style={{ backgroundColor: fill, color: fill && textOn(fill) }}
        data-place={`${column},${row}`}
        aria-label={`${tile.name}: ${valueText(tile.values[measure])} ${tile.verdict}`.trim()}
        aria-current={isMarked(tile)}
        tabIndex={tile === tabStop ? 0 : -1}
        onClick={() => showGroupOf(tile.track)}
        onPointerEnter={() => onPoint(tile)}
        onFocus={onFocus}
      >
        {hasNumbers && number}
      </button>
    );
  }

  return (
    <div
      class="tiles"
      style={{ '--columns': grid.columns.length, '--rows': grid.rows.length, '--tile': `${width}px` }}
      onKeyDown={onKeyDown}
      onPointerLeave={() => onPoint(undefined)}
    >
      {grid.rows.map((row) => [
        <span key="label" class="axis">
          {row}
        </span>,
        ...grid.columns.map((column) => cell(column, row)),
      ])}
      <span />
      {grid.columns.map((column) => (
        <span key={column} class="axis">
          {(hasNumbers || column % LABEL_STEP === 0) && column}
        </span>
      ))}
    </div>
  );
}

function firstKnownMeasure({ measures, tiles }: TileMapReply): number {
  const index = measures.findIndex((_, each) => tiles.some(({ values }) => values[each]?.share !== null));
  return Math.max(index, 0);
}

function LoadedMap({ map }: { map: TileMapReply }): JSX.Element | null {
  const [pointed, setPointed] = useState<Tile>();
  const index = chosenMeasure.value ?? firstKnownMeasure(map);
  const measure = map.measures[index];
  if (!measure) return null;
  return (
    <section class="tile-map" aria-label="Map of the tiles">
      <div class="bar">
        {map.measures.map(({ name, meaning }, each) => (
          <button key={name} aria-pressed={each === index} title={meaning} onClick={() => (chosenMeasure.value = each)}>
            {name}
          </button>
        ))}
      </div>
      <Tiles tiles={map.tiles} measure={index} color={measure.color} onPoint={setPointed} />
      <Scale measure={measure} />
      <Readout tile={pointed ?? map.tiles.find(isMarked)} measure={index} meaning={measure.meaning} />
    </section>
  );
}

/** It is mounted anew for each view. */
export function TileMap(): JSX.Element | null {
  const map = useLoaded(() => ask('tileMap', {}), []);
  return map && map.tiles.length > 0 ? <LoadedMap map={map} /> : null;
}
