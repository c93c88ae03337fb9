/** A table of a report as a chart: its rows as the parts of one bar, or as a bar each. */
import type { JSX } from 'preact';
import { cssOfPaint } from '../../drawing/paints';
import type { Block } from '../../protocol/types';
import { leadsSomewhere } from '../../state/links';
import { paintOfLook } from '../../state/palette';
import { classes } from '../parts/hooks';
import { linkProperties } from './linkProperties';

/** overview.css has so many colours for parts that name none. */
const PART_COLORS = 8;

interface ChartProps {
  table: Block;
  rows: Block[];
}

const plain = (color: string): JSX.CSSProperties => ({ backgroundColor: color, borderColor: color });

/** A row with a style looks as it does on the timeline. */
function looksOf({ table, rows }: ChartProps): JSX.CSSProperties[] {
  const usesOwnColors = table.chart === 'shares' && rows.every(({ style }) => !style);
  return rows.map(({ style, isRest }, index) => {
    if (usesOwnColors && !isRest && index < PART_COLORS) return plain(`var(--part-${index})`);
    const paint = paintOfLook(style);
    return paint ? cssOfPaint(paint) : plain('var(--plain-part)');
  });
}

function Whole({ rows, looks }: { rows: Block[]; looks: JSX.CSSProperties[] }): JSX.Element {
  // The key below has the same figures and links, so a screen reader and the Tab key skip the bar.
  return (
    <div class="whole" aria-hidden>
      {rows.map((row, index) => (
        <span
          key={index}
          class={classes(leadsSomewhere(row) && 'link')}
          style={{ flexGrow: row.bar, ...looks[index] }}
          title={row.text.split('\t', 2).join(': ')}
          onClick={linkProperties(row).onClick}
        />
      ))}
    </div>
  );
}

export function Chart({ table, rows }: ChartProps): JSX.Element {
  const looks = looksOf({ table, rows });
  const isShares = table.chart === 'shares';
  const most = rows.reduce((sofar, { bar, high }) => Math.max(sofar, bar, high), 0);
  const [nameHeading, ...headings] = table.text.split('\t');
  const alignment = (column: number): string => classes('figure', table.sides.charAt(column + 1) === 'r' && 'number');
  const renderRow = (row: Block, index: number): JSX.Element => {
    const [name, ...figures] = row.text.split('\t');
    return (
      <tr key={index} class={classes(row.tone, leadsSomewhere(row) && 'link')} {...linkProperties(row)}>
        <td class="name" title={name}>
          {isShares && <i class="part" style={looks[index]} />}
          {name}
        </td>
        {!isShares && (
          <td class="length">
            <span style={{ width: `${most > 0 ? (100 * row.bar) / most : 0}%`, ...looks[index] }} />
          </td>
        )}
        {headings.map((_, column) => (
          <td key={column} class={alignment(column)} title={figures[column]}>
            {figures[column]}
          </td>
        ))}
      </tr>
    );
  };
  return (
    <div class={`chart ${table.chart}`}>
      {isShares && <Whole rows={rows} looks={looks} />}
      <table>
        <thead>
          <tr>
            <th colSpan={isShares ? 1 : 2}>{nameHeading}</th>
            {headings.map((heading, column) => (
              <th key={column} class={alignment(column)}>
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{rows.map(renderRow)}</tbody>
      </table>
    </div>
  );
}
