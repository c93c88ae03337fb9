/** Below the listing: where the followed register's value was written, read and overwritten. */
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Chapter } from '../../code/valueStory';
import { formatCount, formatNumber } from '../../format';
import type { Place, ValueLink } from '../../protocol/types';
import { listing, wholeRuns } from '../../state/code';
import { waveName } from '../../state/lanes';
import { followed, story, type Value, value, visitLink } from '../../state/registers';
import { coverage } from '../../state/scope';
import { selectById, selected, selectedLabel, selectLabel } from '../../state/selection';
import { classes } from '../parts/hooks';
import { ROW_HEIGHT, visibleRange } from '../parts/VirtualList';
import { listingViewport } from './listingView';

function distanceOf(place: Place, origin: Place): string {
  const records = place.index - origin.index;
  if (records === 0) return 'This same execution.';
  const cycles = formatCount(Math.abs(place.start - origin.start), 'cycle');
  return `${formatCount(Math.abs(records), 'record')} and ${cycles} ${records < 0 ? 'earlier' : 'later'}.`;
}

function explain(link: ValueLink, origin: Place | undefined): string {
  const count = link.count ?? 0;
  return [
    `${link.writes ? 'Writes' : 'Reads'} ${link.registers}.`,
    link.place && origin && distanceOf(link.place, origin),
    origin && !link.place && 'It leaves no record, so it has no place on the timeline.',
    count > 1 && `It does so ${formatCount(count, 'time')}; click again for the next.`,
    link.partial && 'It may write only some lanes or bytes, so the search went on past it.',
    origin && !link.certain && 'Something in between may have replaced the value.',
  ]
    .filter(Boolean)
    .join(' ');
}

function isSelected({ label, place, firstIndex = 0, endIndex = 0 }: ValueLink): boolean {
  const slice = selected.value;
  if (selectedLabel.value !== label) return false;
  return !place || (slice?.track === place.track && slice.index >= firstIndex && slice.index < endIndex);
}

function Link({ link, shown }: { link: ValueLink; shown: Value }): JSX.Element {
  const row = listing.value.byLabel.get(link.label);
  const { origin, registers } = shown.reply;
  const isUnsure = origin !== undefined && !link.certain;
  return (
    <button
      class={classes('value-link', isUnsure && 'unsure')}
      aria-pressed={isSelected(link)}
      title={`${row?.text}\n${explain(link, origin)}`}
      onClick={() => (link.place ? visitLink(link) : void selectLabel(link.label, false))}
    >
      {row?.address}
      <span class="opcode"> {row?.text.split(' ')[0]}</span>
      {link.registers !== registers && ` ${link.registers}`}
      {(link.count ?? 0) > 1 && ` ×${formatNumber(link.count ?? 0)}`}
      {link.partial && ' in part'}
      {isUnsure && ' ?'}
    </button>
  );
}

function Line({ chapter, shown }: { chapter: Chapter; shown: Value }): JSX.Element {
  return (
    <>
      <dt class={chapter.key}>{chapter.title}</dt>
      <dd class={chapter.key}>
        {chapter.links.map((link, index) => (
          <Link key={index} link={link} shown={shown} />
        ))}
        {chapter.remarks.map(({ text, isCaution }) => (
          <span key={text} class={isCaution ? 'caution' : 'dim'}>
            {text}
          </span>
        ))}
      </dd>
    </>
  );
}

function whyNoOrigin(row: number): string {
  const kind = wholeRuns.value[row]?.kind;
  if (coverage.value === 'samples') return 'Samples hold no executions';
  if (kind === 'never')
    return coverage.value === 'part' ? 'This row did not run in the loaded part' : 'No traced wave ran this row';
  return kind === 'recorded' ? 'This row has no recorded execution here' : 'This row leaves no record';
}

function Origin({ shown }: { shown: Value }): JSX.Element {
  const { origin, wave, mayHaveGaps } = shown.reply;
  if (!origin || wave === undefined)
    return (
      <span class="caution">
        {whyNoOrigin(shown.followed.row)}, so these are the possible ones, by the control-flow graph.
      </span>
    );
  return (
    <span>
      <span class="dim">
        as {waveName({ track: origin.track, wave })} ran it at cycle {formatNumber(origin.start)}
      </span>
      {mayHaveGaps && <span class="caution"> Records of this trace are lost or misplaced, so links may be wrong.</span>}
    </span>
  );
}

/** The bar takes its room from the list, and must not hide the row that was just clicked. */
function keepInSight(row: number, bar: HTMLElement): void {
  const { first, end } = visibleRange(listingViewport, Infinity);
  const list = bar.parentElement?.querySelector('.list');
  if (!list || row < first || row >= end) return;
  const room = list.clientHeight - ROW_HEIGHT;
  listingViewport.scroll.value = Math.max(listingViewport.scroll.value, (row + 1) * ROW_HEIGHT - room);
}

export function ValueBar(): JSX.Element | null {
  const bar = useRef<HTMLElement>(null);
  const shown = value.value;
  useLayoutEffect(() => {
    if (shown && bar.current) keepInSight(shown.followed.row, bar.current);
  }, [shown]);
  const row = listing.value.rows[shown?.followed.row ?? -1];
  if (!shown || !row) return null;
  const { origin, registers } = shown.reply;
  return (
    <section class="value-bar" ref={bar} aria-label="The register's value">
      <div class="value-title">
        <button
          class="value-link"
          title={`${row.text}\nGo back to it`}
          onClick={() => void (origin ? selectById(origin, { pans: 'hidden' }) : selectLabel(row.label, false))}
        >
          <strong>{registers}</strong> at {row.address}
        </button>
        <Origin shown={shown} />
        <button class="close" aria-label="Stop following" title="Esc" onClick={() => (followed.value = undefined)}>
          ×
        </button>
      </div>
      <dl>
        {story.value.map((chapter) => (
          <Line key={chapter.key} chapter={chapter} shown={shown} />
        ))}
      </dl>
    </section>
  );
}
