/** Rows of the listing as text for the clipboard. */
import type { CodeRow } from './listing';
import { COST_COLUMNS, type Totals } from './totals';

export type CopyForm = 'addresses' | 'text' | 'table';

/** A spreadsheet would run a cell that starts like a formula. */
const asText = (cell: string): string => (/^\s*[=+\-@"]/.test(cell) ? `'${cell}` : cell);

export function copyText(rows: CodeRow[], form: CopyForm, totals: Totals): string {
  const lines = rows.map(({ label, address, text }) => {
    if (label < 0) return `; ${text}`;
    if (form === 'text') return text;
    if (form === 'addresses') return `${address}  ${text}`;
    return [address, asText(text), ...COST_COLUMNS.map((column) => totals.of(label)[column])].join('\t');
  });
  const heading = form === 'table' ? [['addr', 'instruction', ...COST_COLUMNS].join('\t')] : [];
  return [...heading, ...lines, ''].join('\n');
}
