/** Why a trace does not open in the page, and the ways round. */

/** An error whose message is complete, and written for the user. */
export class Refusal extends Error {}

export const WAY_ROUND =
  'Open it with `tickscope view`, or export a part of it with `tickscope export --format html` and flags such as ' +
  '--dispatch, --engine or --run.';

const UNITS = ['bytes', 'kB', 'MB', 'GB', 'TB'];

export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), UNITS.length - 1);
  // Rounded up, so that a size above a limit never reads as the limit.
  const amount = Math.ceil((10 * bytes) / 1000 ** power) / 10;
  return `${amount.toLocaleString('en-US')} ${UNITS[power]}`;
}

export function memoryAdvice(traceBytes?: number): string {
  const size = traceBytes === undefined ? '' : ` of ${formatBytes(traceBytes)}`;
  return `This trace${size} needs more memory than the browser gives the page. ${WAY_ROUND}`;
}

export function damageIn(cause: string): Refusal {
  return new Refusal(`This file is damaged: ${cause}. Download it again, or ask for a new export.`);
}

export function describeFailure(error: unknown, traceBytes?: number): string {
  if (error instanceof Refusal) return error.message;
  const cause = error instanceof Error || error instanceof DOMException ? error.message : error;
  const text = (typeof cause === 'string' && cause.replace(/\.$/, '')) || 'the browser gives no reason';
  if (/memory|\bOOM\b|allocation/i.test(text)) return `Out of memory. ${memoryAdvice(traceBytes)}`;
  return `Tickscope failed in this browser: ${text}. \`tickscope view\` may still open the trace.`;
}
