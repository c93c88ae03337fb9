/** Unpacks what the page carries as gzip data. */
import { damageIn } from '../advice';
import type { TraceFile } from '../trace';

/** Unpacked bytes go to the browser in pieces of this size, so that the worker never holds a whole file. */
const PIECE_BYTES = 16 << 20;

export async function gunzip(packed: Blob, name: string): Promise<Blob> {
  const reader = packed.stream().pipeThrough<Uint8Array>(new DecompressionStream('gzip')).getReader();
  const pieces: Blob[] = [];
  let chunks: Uint8Array[] = [];
  let chunkBytes = 0;
  for (;;) {
    const { value: chunk } = await reader.read().catch(() => Promise.reject(damageIn(`${name} cannot be unpacked`)));
    if (!chunk) return new Blob([...pieces, ...chunks]);
    chunks.push(chunk);
    chunkBytes += chunk.length;
    if (chunkBytes < PIECE_BYTES) continue;
    pieces.push(new Blob(chunks));
    chunks = [];
    chunkBytes = 0;
  }
}

export async function unpack({ path, content, unpackedSize }: TraceFile): Promise<TraceFile> {
  if (unpackedSize === undefined) return { path, content };
  const unpacked = await gunzip(content, path);
  if (unpacked.size !== unpackedSize) throw damageIn(`${path} has ${unpacked.size} bytes instead of ${unpackedSize}`);
  return { path, content: unpacked };
}
