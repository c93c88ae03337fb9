/** What is known of a slice: as a tooltip, and as a pane for the selection. */
import { Fragment, type JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { clamp } from '../clamp';
import { formatDuration, formatTime } from '../format';
import type { Fact, Slice } from '../protocol/types';
import { selected } from '../state/selection';
import { colors } from '../state/stored';
import { tracks, unit } from '../state/trace';
import { hovered } from './gestures';

const POINTER_GAP = 14;

function Facts({ slice }: { slice: Slice }): JSX.Element {
  const times: Fact[] = [
    ['start', formatTime(slice.start, unit.value)],
    ['duration', formatDuration(slice.duration, unit.value)],
  ];
  const track = tracks.value[slice.track];
  return (
    <>
      <div class="slice-title">
        <i class="swatch" style={{ background: colors.value[track?.kind === 'counter' ? track.style : slice.style] }} />
        {slice.title || track?.name}
      </div>
      <dl class="facts">
        {[...(slice.hasTimes ? [] : times.slice(0, slice.duration ? 2 : 1)), ...slice.facts].map(
          ([name, value], index) => (
            <Fragment key={index}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </Fragment>
          ),
        )}
      </dl>
    </>
  );
}

export function Tooltip(): JSX.Element | null {
  const box = useRef<HTMLDivElement>(null);
  const hover = hovered.value;
  useLayoutEffect(() => {
    if (!box.current || !hover) return;
    const { offsetWidth, offsetHeight, style } = box.current;
    const fits = hover.x + POINTER_GAP + offsetWidth < innerWidth;
    style.left = `${Math.max(fits ? hover.x + POINTER_GAP : hover.x - POINTER_GAP - offsetWidth, 0)}px`;
    style.top = `${clamp(hover.y + POINTER_GAP, 0, innerHeight - offsetHeight)}px`;
  });
  if (!hover) return null;
  return (
    <div class="tooltip popup" role="tooltip" ref={box}>
      <Facts slice={hover.slice} />
    </div>
  );
}

export function Details(): JSX.Element {
  return (
    <div class="details">
      {selected.value ? <Facts slice={selected.value} /> : <p class="nothing">Click the timeline to select a slice.</p>}
    </div>
  );
}
