/** Reads the rows of a frame, as src/query/frame.c writes them. */

/** Added to a pixel, which is otherwise 1 plus its style, where that is mostly stalled. */
export const STALLED = 128;
const MARGIN_PIXELS = 16;
const STEPS_IN_PIXEL = 4;

/** Its edges are pixels of the frame. */
export interface FrameSlice {
  left: number;
  issue: number;
  right: number;
  style: number;
  subRow: number;
  label: string;
}

export interface FrameRow {
  slices: FrameSlice[];
  /** None if `slices` is all; else styles, loads or a signal's shares; or a counter's lows and highs. 0 is an empty pixel. */
  layers: Uint8Array[];
}

export function readRows(bytes: Uint8Array, labels: string[], width: number): FrameRow[] {
  const data = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let at = 0;
  let nextLabel = 0;
  const byte = (): number => data.getUint8(at++);
  const word = (): number => byte() | (byte() << 8);
  const edge = (): number => word() / STEPS_IN_PIXEL - MARGIN_PIXELS;

  function readSlice(): FrameSlice {
    const [left, issue, right, style, flags] = [edge(), edge(), edge(), byte(), byte()];
    return {
      left,
      issue,
      right,
      style,
      subRow: flags & 3,
      label: flags & 128 ? (labels[nextLabel++] ?? '') : '',
    };
  }

  function readLayer(): Uint8Array {
    const pixels = new Uint8Array(width);
    for (let x = 0; x < width;) {
      const code = byte();
      if (code < 128) pixels.set(bytes.subarray(at, (at += code + 1)), x);
      else pixels.fill(byte(), x, x + code - 127);
      x += code < 128 ? code + 1 : code - 127;
    }
    return pixels;
  }

  const rows: FrameRow[] = [];
  while (at < bytes.length)
    rows.push({ slices: Array.from({ length: word() }, readSlice), layers: Array.from({ length: byte() }, readLayer) });
  return rows;
}
