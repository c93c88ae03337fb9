/** Source text as lines of coloured pieces. Prism only splits the text: nothing here is ever markup. */
import Prism from 'prismjs/components/prism-core';
import 'prismjs/components/prism-clike';
import 'prismjs/components/prism-c';
import 'prismjs/components/prism-cpp';
import 'prismjs/components/prism-objectivec';
import 'prismjs/components/prism-python';
import 'prismjs/components/prism-rust';
import 'prismjs/components/prism-swift';

/** Colouring takes time on the page's one thread. */
const MAX_COLOURED_LENGTH = 400_000;

/** By a file's ending. Any other is coloured as C++. */
const LANGUAGES = new Map(
  Object.entries({ py: 'python', mojo: 'python', rs: 'rust', swift: 'swift', m: 'objectivec', mm: 'objectivec' }),
);

export interface SourcePiece {
  text: string;
  kind: string;
}

/** The program has converted any encoding that a byte-order mark names. What is not UTF-8 shows as U+FFFD. */
export function decodeSource(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes);
}

export function splitSource(text: string, path: string): SourcePiece[][] {
  const plain = text.replace(/\r\n?/g, '\n').replace(/\n$/, '');
  const ending = path.slice(path.lastIndexOf('.') + 1).toLowerCase();
  const grammar = Prism.languages[LANGUAGES.get(ending) ?? 'cpp'];
  const lines: SourcePiece[][] = [[]];
  function add(stream: Prism.TokenStream, kind: string): void {
    if (Array.isArray(stream)) stream.forEach((part) => add(part, kind));
    else if (typeof stream !== 'string') add(stream.content, stream.type);
    else
      stream.split('\n').forEach((part, index) => {
        if (index > 0) lines.push([]);
        if (part) lines[lines.length - 1]?.push({ text: part, kind });
      });
  }
  add(grammar && plain.length <= MAX_COLOURED_LENGTH ? Prism.tokenize(plain, grammar) : plain, '');
  return lines;
}
