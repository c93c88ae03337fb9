/** The engine's messages are written for the command line. This fits them to a page, which has no flags or paths. */
import { splitReply } from '../../../viewer/src/protocol/reply';
import { memoryAdvice } from '../advice';

/** The trace that messages are about. */
export interface Subject {
  isExported: boolean;
  bytes: number;
}

/** The queries that may have a message besides an error. The replies of others are left unread unless they fail. */
const QUERIES_WITH_MESSAGES = new Set([
  'status',
  'report',
  'survey',
  'iteration',
  'alignedOutline',
  'source',
  'profileLines',
]);
const MESSAGE_MEMBERS = new Set(['error', 'failure', 'missing', 'whyNot']);
/** Blocks of other kinds hold names and code from the trace. */
const PROSE_KINDS = new Set([undefined, 'text', 'finding']);

const ENGINE_FOLDER = /(?<![\w./-])\/files\/(?:(?:trace|source)\/|(?=(?:added-)?baseline\b|trace\b))/g;
const FLAG =
  /(?<![\w-])--(?:agent|baseline|chip|clock-mhz|code-objects|codes|ct|design|dispatch|each|elf|engine|format|kernel|listing|llvm|max-events|process|rules|run|source-root|stream-bits|symbols|timebase|top)(?![\w-])/;
/** What a user opens in place of a flag (files/selection.ts). */
const FILES_OF_FLAGS: [flag: string, file: string][] = [
  ['--design', 'the design'],
  ['--elf', 'the .elf file'],
  ['--listing', 'the code.json or stats CSV'],
  ['--symbols', 'the .dSYM'],
];
const NO_DISASSEMBLER = /^this build of Tickscope cannot read code objects/;
const USE_LLVM = /Let Tickscope use LLVM .* with --listing\./;
const NO_BASELINE = /^There is no baseline\. Run/;
const NO_SOURCE = /^No copy of (.*) was saved with the capture/s;

const DISASSEMBLER_ADVICE =
  'This page has no disassembler for code objects, so records have timing but no instruction. Open the capture ' +
  'together with its code.json or stats CSV; or, on Linux, run `tickscope export CAPTURE --format html -o trace.html` ' +
  'and open that file.';

export const hideEngineFolders = (text: string): string => text.replace(ENGINE_FOLDER, '');

function sourceAdvice(path: string, isExported: boolean): string {
  if (isExported) return `This file does not hold the text of ${path}. An export has it only with --with-source.`;
  return `The text of ${path} is not among the opened files. Open the trace and the folder of its source together.`;
}

export function reword(message: string, { isExported, bytes }: Subject): string {
  const text = hideEngineFolders(message);
  const missingSource = NO_SOURCE.exec(text)?.[1];
  if (missingSource !== undefined) return sourceAdvice(missingSource, isExported);
  if (NO_DISASSEMBLER.test(text)) return DISASSEMBLER_ADVICE;
  if (NO_BASELINE.test(text)) return 'There is no baseline. Add one with the Baseline buttons at the top, or drop it.';
  if (USE_LLVM.test(text)) return text.replace(USE_LLVM, 'The note above the timeline says what to do.');
  const sentence = text.replace(/\.$/, '');
  if (/\bout of memory$/.test(sentence)) return `${sentence}. ${memoryAdvice(bytes)}`;
  if (!FLAG.test(text)) return text;
  const file = FILES_OF_FLAGS.find(([flag]) => text.includes(flag))?.[1];
  if (file && !isExported) return `${sentence}. (This page takes no flags: open ${file} together with the trace.)`;
  return `${sentence}. (Flags are for the tickscope command; this page takes none.)`;
}

/** As splitReply() takes it apart. */
function joinReply(json: string, binary: Uint8Array): Uint8Array<ArrayBuffer> {
  const text = new TextEncoder().encode(json);
  const bytes = new Uint8Array(4 + text.length + binary.length);
  new DataView(bytes.buffer).setUint32(0, text.length, true);
  bytes.set(text, 4);
  bytes.set(binary, 4 + text.length);
  return bytes;
}

const isError = (reply: Uint8Array): boolean => new TextDecoder().decode(reply.subarray(4, 12)) === '{"error"';

export function rewordReply(query: string, reply: Uint8Array<ArrayBuffer>, subject: Subject): typeof reply {
  if (!QUERIES_WITH_MESSAGES.has(query) && !isError(reply)) return reply;
  function rewordMember(this: { kind?: string }, name: string, value: unknown): unknown {
    if (typeof value !== 'string') return value;
    const isMessage = MESSAGE_MEMBERS.has(name) || (name === 'text' && PROSE_KINDS.has(this.kind));
    return isMessage ? reword(value, subject) : hideEngineFolders(value);
  }
  const { members, binary } = splitReply<object>(reply);
  return joinReply(JSON.stringify(members, rewordMember), binary);
}
