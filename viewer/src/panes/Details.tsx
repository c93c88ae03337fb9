/** What is known of a slice, as a tooltip. And a pane for the selection, or for the picked row of a table. */
import { Fragment, type JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { clamp } from '../clamp';
import { formatDuration, formatTime } from '../format';
import type { Fact, RowPlace, Slice } from '../protocol/types';
import { colors } from '../state/palette';
import { type PickedRow, pickedRow } from '../state/pickedRow';
import { selected } from '../state/selection';
import { followRowLink } from '../state/tables';
import { status, tracks, unit } from '../state/trace';
import { verdictOnRow } from './code/Scope';
import { hovered } from './timeline/gestures';

const POINTER_GAP = 14;

function FactList({ facts }: { facts: Fact[] }): JSX.Element {
  return (
    <dl class="facts">
      {facts.map(([name, value], index) => (
        <Fragment key={index}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
    </dl>
  );
}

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
      <FactList facts={[...(slice.hasTimes ? [] : times.slice(0, slice.duration ? 2 : 1)), ...slice.facts]} />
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

/** What a row leads to where that is no slice. */
function placeFacts({ track, start, duration }: RowPlace): Fact[] {
  const facts: Fact[] = [['start', formatTime(start, unit.value)]];
  const name = tracks.value[track ?? -1]?.name;
  if (duration > 0) facts.push(['duration', formatDuration(duration, unit.value)]);
  if (name) facts.push(['track', name]);
  return facts;
}

function RowFacts({ row, slice }: { row: PickedRow; slice: Slice | undefined }): JSX.Element {
  return (
    <>
      <section class="picked-row">
        <h2>Row of {row.table}</h2>
        {row.links.length > 0 && (
          <div class="row-links">
            {row.links.map((link) => (
              <button key={link.text} onClick={() => followRowLink(link)}>
                {link.text}
              </button>
            ))}
          </div>
        )}
        <FactList facts={row.facts} />
      </section>
      {row.lead && (
        <section class="row-lead">
          <h2>{row.lead}</h2>
          {slice ? <Facts slice={slice} /> : row.place && <FactList facts={placeFacts(row.place)} />}
        </section>
      )}
    </>
  );
}

function Selection(): JSX.Element {
  if (pickedRow.value) return <RowFacts row={pickedRow.value} slice={selected.value} />;
  if (selected.value) return <Facts slice={selected.value} />;
  const verdict = verdictOnRow();
  if (verdict) return <p class="nothing">{verdict}</p>;
  const hasTables = (status.value?.tables.length ?? 0) > 0;
  return <p class="nothing">Click a slice on the timeline{hasTables && ', or a row of a table'}.</p>;
}

export function Details(): JSX.Element {
  // Each row starts at the top, however far the stack of the one before was scrolled.
  return (
    <div class="details" key={pickedRow.value}>
      <Selection />
    </div>
  );
}
