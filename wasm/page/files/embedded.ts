/** Takes the engine, and the trace that `tickscope export` may have put there, out of the page's own text. */
import { damageIn, Refusal } from '../advice';
import type { ExportFacts, Trace } from '../trace';

/** A multiple of 4. Between two such pieces the page gets time to draw. */
const PIECE_LETTERS = 4 << 20;

interface Manifest extends ExportFacts {
  name: string;
  path: string;
  flags: string[];
  files: { path: string; size: number }[];
}

function decodePiece(base64: string): Blob {
  const letters = atob(base64);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < letters.length; i++) bytes[i] = letters.charCodeAt(i);
  return new Blob([bytes]);
}

/** A timer would be slowed to one a second in a tab that is in the background. */
function nextTask(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(0);
  return new Promise((resolve) => (port1.onmessage = resolve));
}

/** The element leaves the document, which frees its text. */
async function takeBytes(element: Element, name: string): Promise<Blob> {
  const base64 = (element.textContent ?? '').replace(/\s+/g, '');
  element.textContent = '';
  element.remove();
  const pieces: Blob[] = [];
  for (let start = 0; start < base64.length; start += PIECE_LETTERS) {
    if (start > 0) await nextTask();
    try {
      pieces.push(decodePiece(base64.slice(start, start + PIECE_LETTERS)));
    } catch (error) {
      throw error instanceof DOMException ? damageIn(`the text of ${name} is not base64`) : error;
    }
  }
  return new Blob(pieces);
}

function parseManifest(text: string): Manifest {
  try {
    const manifest = JSON.parse(text) as Manifest;
    const { name, path, id, version, flags, files, holds, markers } = manifest;
    const hasTexts = [name, path, id, version].every((member) => typeof member === 'string');
    if (hasTexts && [flags, files, holds, markers].every(Array.isArray)) return manifest;
  } catch {
    // Where the JSON breaks is of no use to a reader.
  }
  throw damageIn('its list of contents cannot be read');
}

/** As gzip data. Fails unless the page is whole. */
export function takeEngine(): Promise<Blob> {
  if (!document.getElementById('end-of-page'))
    throw new Refusal('This file is cut short: its end is missing. Download it again, or ask for a new copy.');
  const element = document.getElementById('engine');
  if (!element) throw damageIn('its engine is missing, as after "Save page as" in a browser');
  return takeBytes(element, 'the engine');
}

export async function takeExportedTrace(): Promise<Trace | undefined> {
  const manifestElement = document.getElementById('manifest');
  const elements = [...document.querySelectorAll('script[type="application/gzip"]')];
  if (!manifestElement && elements.length === 0) return undefined;
  const { name, path, flags, files: listed, ...exported } = parseManifest(manifestElement?.textContent ?? '');
  const trace: Trace = { name, path, flags, files: [], exported };
  if (elements.length !== listed.length) throw damageIn(`it holds ${elements.length} of its ${listed.length} files`);
  for (const [place, file] of listed.entries()) {
    const content = await takeBytes(elements[place] as Element, file.path);
    trace.files.push({ path: file.path, content, unpackedSize: file.size });
  }
  return trace;
}
