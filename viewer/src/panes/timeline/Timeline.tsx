import { computed } from '@preact/signals';
import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { clamp } from '../../clamp';
import { drawRuler, measurementLabel } from '../../drawing/ruler';
import { drawTimeline } from '../../drawing/timeline';
import { markedTrack } from '../../state/follow';
import { frame } from '../../state/frames';
import { markers } from '../../state/markers';
import { markedGroup, type Row, rows, setFolded, totalHeight, trackFilter, visibleRows } from '../../state/rows';
import { hasCode, loaded, tracks } from '../../state/trace';
import { height, range, scrollTop, width } from '../../state/view';
import { classes, useCanvas, useResize, useScroll } from '../parts/hooks';
import { headingGestures, plotGestures, rulerGestures } from './gestures';
import { MarkerRow } from './Markers';

/** About, in pixels. Capitals are wider. */
const textWidth = (text: string): number => 6.5 * text.length + text.replace(/[^A-Z]/g, '').length;

/** In pixels. Threads and events have long names that differ only at their ends, so the column grows for them. */
const namesWidth = computed(() => {
  const widest = tracks.value.reduce((most, { name }) => Math.max(most, textWidth(name)), 0);
  return hasCode.value ? 150 : clamp(24 + widest, 150, 260);
});

function RowLabel({ row }: { row: Row }): JSX.Element {
  const { track, group, isFolded } = row;
  const style = { top: row.top, height: row.height };
  if (track)
    return (
      <div
        class={classes('track-name', track.id === markedTrack.value && 'current')}
        style={style}
        title={track.name}
        data-group={group}
      >
        {track.name}
      </div>
    );
  const toggle = (event: MouseEvent): void =>
    setFolded(event.shiftKey ? rows.value.map((each) => each.group) : [group], !isFolded);
  return (
    <button
      class="group"
      style={style}
      aria-expanded={!isFolded}
      aria-current={group === markedGroup.value}
      {...headingGestures(toggle)}
      title="Shift+click for all groups"
    >
      {group}
    </button>
  );
}

function Measurement(): JSX.Element | null {
  const label = measurementLabel();
  if (!label) return null;
  return (
    <div class="measurement" style={{ left: label.middle }}>
      {label.text}
    </div>
  );
}

/** The data attributes say what the canvas shows, for tests and for those who inspect the page. */
function Plot(): JSX.Element {
  const canvas = useCanvas(drawTimeline);
  const held = frame.value;
  return (
    <canvas
      ref={canvas}
      class="plot"
      data-from={range.value.from}
      data-to={range.value.to}
      data-markers={markers.value.join(' ')}
      data-current={held?.from === range.value.from && held.to === range.value.to && held.rows.size > 0}
      {...plotGestures}
    />
  );
}

function Tracks(): JSX.Element {
  const scroller = useRef<HTMLDivElement>(null);
  const plotArea = useRef<HTMLDivElement>(null);
  const onScroll = useScroll(scroller, scrollTop);
  useResize(scroller, (element) => (height.value = element.clientHeight));
  useResize(plotArea, (element) => (width.value = element.clientWidth));
  return (
    <div class="tracks" ref={scroller} onScroll={onScroll}>
      <div class="all-rows" style={{ height: Math.max(totalHeight.value, height.value) }}>
        <div class="plot-area" ref={plotArea}>
          <Plot />
        </div>
        {visibleRows.value.map((row) => (
          <RowLabel key={row.top} row={row} />
        ))}
        {rows.value.length === 0 && loaded.value !== undefined && (
          <p class="nothing">
            {tracks.value.length ? 'No track matches the filter.' : 'There is nothing to show on the timeline.'}
          </p>
        )}
      </div>
    </div>
  );
}

function FlowNote(): JSX.Element | null {
  return frame.value?.hidesFlows ? <span class="flow-note">Zoom in to see arrows</span> : null;
}

export function Timeline(): JSX.Element {
  const ruler = useCanvas(drawRuler);
  return (
    <section class="timeline" aria-label="Timeline" style={{ '--names': `${Math.round(namesWidth.value)}px` }}>
      <div class="ruler">
        <input
          type="search"
          name="tracks"
          placeholder="Filter tracks"
          value={trackFilter.value}
          onInput={(event) => (trackFilter.value = event.currentTarget.value)}
        />
        <div class="ruler-area" {...rulerGestures}>
          <canvas ref={ruler} />
          <Measurement />
          <FlowNote />
        </div>
      </div>
      <MarkerRow />
      <Tracks />
    </section>
  );
}
