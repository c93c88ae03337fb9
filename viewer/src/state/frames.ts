/** The latest frame from the program. The timeline draws from it, moved and scaled, until the next one comes. */
import { computed, effect, signal } from '@preact/signals';
import { flattenCrowd } from '../drawing/crowds';
import { ask, latestOnly } from '../protocol/client';
import { type FrameRow, readRows } from '../protocol/frame';
import type { Flow } from '../protocol/types';
import { drawnLevel } from './coloring';
import type { Range } from './range';
import { visibleRows } from './rows';
import { onNewView, revision } from './trace';
import { range, width } from './view';

const MAX_WIDTH = 8192;
const MAX_ROWS = 1024;

export interface Frame extends Range {
  width: number;
  /** By rowKey(). */
  rows: Map<number, FrameRow>;
  flows: Flow[];
  hidesFlows: boolean;
}

export const frame = signal<Frame | undefined>(undefined);

const rowKey = (track: number, level: number): number => track * 256 + level;

/** The bands in view that the frame has. */
export const shownRows = computed(() =>
  visibleRows.value.flatMap(({ track, bands }) =>
    bands.flatMap((band) => {
      const row = track && frame.value?.rows.get(rowKey(track.id, band.level));
      return track && row ? [{ track, band, row }] : [];
    }),
  ),
);

export function followFrames(): void {
  const schedule = latestOnly();
  onNewView(() => (frame.value = undefined));
  effect(() => {
    const wanted = visibleRows.value
      .flatMap(({ track, bands }) => (track ? bands.map(({ level }) => ({ track, level })) : []))
      .slice(0, MAX_ROWS);
    const levels = wanted.flatMap(({ track, level }) => [track.id, drawnLevel(track, level)]);
    const request = { ...range.value, width: Math.min(Math.round(width.value), MAX_WIDTH), rows: levels };
    if (revision.value === undefined || request.width < 1) return;
    schedule(async () => {
      const reply = await ask('frame', request);
      if (!reply) return;
      const read = readRows(reply.binary, reply.labels, request.width);
      const rows = new Map(
        wanted.map(({ track, level }, index) => {
          const row = read[index] ?? { slices: [], layers: [] };
          return [rowKey(track.id, level), flattenCrowd(track, level, row, request.width)];
        }),
      );
      frame.value = { ...request, rows, flows: reply.flows, hidesFlows: reply.hidesFlows };
    });
  });
}
