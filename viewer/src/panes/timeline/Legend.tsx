/** The legend: a swatch for each colour and each sign that the timeline draws. */
import type { ComponentChildren, JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { COUNTER_OPACITY, PRESENCE_OPACITY, SPREAD_OPACITY } from '../../drawing/atlas';
import { withOpacity } from '../../drawing/colors';
import { cssOfPaint } from '../../drawing/paints';
import { type Entry, legendEntries, shownTracks } from '../../state/legend';
import { colors, paints, stalledPaints } from '../../state/palette';
import { hasCode, status } from '../../state/trace';
import { classes, useResize } from '../parts/hooks';

/** In pixels: three lines. What does not fit opens on request, so that a narrow window keeps its room for the tracks. */
const FOLDED_HEIGHT = 51;

/** A swatch is a row of stripes. */
function stripesOf({ sample, styles }: Entry): JSX.CSSProperties[] {
  return styles.flatMap((style) => {
    const paint = (sample === 'stall' ? stalledPaints : paints).value[style];
    const color = colors.value[style];
    if (!paint || !color) return [];
    if (sample === 'strip') return [{ backgroundColor: paint.body }];
    if (sample === 'faint')
      return [{ backgroundColor: withOpacity(color, PRESENCE_OPACITY), borderBottomColor: color }];
    if (sample === 'graph')
      return [
        { backgroundColor: withOpacity(color, COUNTER_OPACITY), borderTopColor: withOpacity(color, SPREAD_OPACITY) },
      ];
    return [cssOfPaint(paint)];
  });
}

function Item({ entry }: { entry: Entry }): JSX.Element {
  return (
    <span class="entry" title={entry.meaning}>
      <span class={`sample ${entry.sample}-sample`}>
        {stripesOf(entry).map((style, index) => (
          <i key={index} style={style} />
        ))}
      </span>
      {entry.text}
    </span>
  );
}

/** One with a name stays on one line if it can, since its entries say little without the name. */
function Group({ name }: { name: string }): JSX.Element {
  const entries = legendEntries.value.filter(({ group }) => group === name);
  return (
    <span class={classes(name && 'named-group')}>
      {name && <span class="entry dim group-name">{name}</span>}
      {entries.map((entry) => (
        <Item key={entry.meaning} entry={entry} />
      ))}
    </span>
  );
}

/** What lies over the tracks, in the theme's colours. */
function Signs(): JSX.Element {
  const hasLanes = shownTracks.value.some(({ kind }) => kind === 'lane');
  const signs: [applies: boolean | undefined, sign: string, text: string, meaning: string][] = [
    [hasLanes, 'wave', 'wave', "a wave's life, with a line where it begins and ends"],
    [status.value?.hasFlows, 'flow', 'wake-up', 'an arrow from the thread that woke another'],
    [true, 'selected', 'selected', 'the selected slice'],
    [hasCode.value, 'awaited', 'waited for', 'what the selected wait waited for'],
    [true, 'measured', 'measured', 'the measured range; Ctrl+drag makes one'],
    [true, 'marker', 'marker', 'a marker; Alt+click or M makes one'],
  ];
  return (
    <span class="named-group">
      {signs
        .filter(([applies]) => applies)
        .map(([, sign, text, meaning]) => (
          <span key={sign} class="entry" title={meaning}>
            <span class="sample">
              <i class={`${sign}-sign`} />
            </span>
            {text}
          </span>
        ))}
    </span>
  );
}

/** It flows around its children. */
export function Legend({ children }: { children: ComponentChildren }): JSX.Element {
  const lines = useRef<HTMLDivElement>(null);
  const [isLong, setLong] = useState(false);
  const [isOpen, setOpen] = useState(false);
  useResize(lines, ({ clientHeight }) => setLong(clientHeight > FOLDED_HEIGHT));
  const groups = [...new Set(legendEntries.value.map(({ group }) => group))];
  return (
    <div class="key" style={{ maxHeight: isOpen ? undefined : FOLDED_HEIGHT }}>
      <div class="key-lines" ref={lines}>
        {children}
        {isLong && (
          <button class="more" aria-expanded={isOpen} title="The whole legend" onClick={() => setOpen(!isOpen)}>
            {isOpen ? 'Less' : 'More'}
          </button>
        )}
        <div class="legend" role="group" aria-label="Legend">
          {groups.map((name) => (
            <Group key={name} name={name} />
          ))}
          {groups.length > 0 && <Signs />}
        </div>
      </div>
    </div>
  );
}
