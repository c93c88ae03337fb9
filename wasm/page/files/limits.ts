/** What is too large for a browser. docs/html.md lists these. `export` has lower limits of its own. */
import { formatBytes, Refusal, WAY_ROUND } from '../advice';
import { filesOf, sizeOf, type Trace } from '../trace';

/** As much as the engine can count on of its memory. Files are read in place, so a smaller trace may still not fit. */
const MAX_BYTES = 3e9;
const MAX_FILES = 100_000;

export const LIMIT_TEXT = formatBytes(MAX_BYTES);

export function checkSize(trace: Trace): void {
  const size = sizeOf(filesOf(trace));
  if (size <= MAX_BYTES) return;
  const subject = trace.baseline ? `${trace.name} with its baseline` : trace.name;
  throw new Refusal(
    `${subject} is too large for a browser: it has ${formatBytes(size)}, and the limit is ${LIMIT_TEXT}. ${WAY_ROUND}`,
  );
}

export function checkFileCount(count: number): void {
  if (count <= MAX_FILES) return;
  throw new Refusal(
    `That is more than ${MAX_FILES.toLocaleString('en-US')} files, which is too many for a browser. Choose only the ` +
      "trace's own folder, or open it with `tickscope view`.",
  );
}
