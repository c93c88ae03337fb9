/** The blocks of a report. The program words them; this lays them out. */
import type { JSX } from 'preact';
import type { Block } from '../../protocol/types';
import { leadsSomewhere } from '../../state/links';
import { classes } from '../parts/hooks';
import { Chart } from './Chart';
import { linkProperties } from './linkProperties';

const CELL_CLASSES: Record<string, string> = { r: 'number', c: 'mono' };

function Bar({ row, most }: { row: Block; most: number }): JSX.Element {
  const percent = (value: number): string => `${(100 * value) / most}%`;
  return (
    <td class="gauge">
      <div>
        <span class="range" style={{ left: percent(row.low), width: percent(Math.max(row.high - row.low, 0)) }} />
        <span class="value" style={{ width: percent(row.bar) }} />
      </div>
    </td>
  );
}

function Table({ table, rows }: { table: Block; rows: Block[] }): JSX.Element {
  const cells = rows.map(({ text }) => text.split('\t'));
  const columns = table.text
    .split('\t')
    .map((name, at) => ({ name, at, style: CELL_CLASSES[table.sides.charAt(at)] }))
    .filter(({ at }) => cells.some((row) => row[at]));
  const most = rows.reduce((sofar, { bar, high }) => Math.max(sofar, bar, high), 0);
  return (
    <table>
      <thead>
        <tr>
          {most > 0 && <th />}
          {columns.map(({ name, at, style }) => (
            <th key={at} class={classes(style === 'number' && style)}>
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, index) => (
          <tr key={index} class={classes(row.tone, leadsSomewhere(row) && 'link')} {...linkProperties(row)}>
            {most > 0 && <Bar row={row} most={most} />}
            {columns.map(({ at, style }) => (
              <td key={at} class={style} title={style === 'number' ? undefined : cells[index]?.[at]}>
                {cells[index]?.[at]}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** The blocks from `start` on, for as long as they are of this kind. */
function runOf(blocks: Block[], start: number, wanted: Block['kind']): Block[] {
  let end = start;
  while (blocks[end]?.kind === wanted) end++;
  return blocks.slice(start, end);
}

export function layOut(blocks: Block[]): JSX.Element[] {
  return blocks.flatMap((block, at) => {
    if (block.kind === 'row') return [];
    if (block.kind === 'table') {
      const Shape = block.chart ? Chart : Table;
      return <Shape key={at} table={block} rows={runOf(blocks, at + 1, 'row')} />;
    }
    if (block.kind === 'verbatim') {
      if (blocks[at - 1]?.kind === 'verbatim') return [];
      return <pre key={at}>{runOf(blocks, at, 'verbatim').map(({ text }) => text)}</pre>;
    }
    const Tag = block.kind === 'text' || block.kind === 'code' ? 'p' : 'h2';
    return (
      <Tag
        key={at}
        class={classes(`is-${block.kind}`, block.tone, leadsSomewhere(block) && 'link')}
        style={{ '--indent': block.indent }}
        {...linkProperties(block)}
      >
        {block.text}
      </Tag>
    );
  });
}
