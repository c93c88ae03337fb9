/** Puts what the program found about a register's value in executed order, and words what it did not find. */
import type { RegisterUse, RegisterUsesReply, ValueEnd, ValueLink, ValueSide } from '../protocol/types';

export interface Remark {
  text: string;
  /** It says that something is not known, or may be wrong. */
  isCaution: boolean;
}

export interface Chapter {
  key: 'written' | 'read' | 'overwritten';
  title: string;
  links: ValueLink[];
  remarks: Remark[];
}

const plain = (text: string): Remark => ({ text, isCaution: false });
const caution = (text: string): Remark => ({ text, isCaution: true });

type EndWords = Record<ValueEnd, Remark>;

const TOO_MANY = caution('not known: there are too many writes to follow');
const BEFORE_IN_WAVE: EndWords = {
  wave: plain('as the launch left it'),
  trace: caution("not known: the wave's start was not traced"),
  code: caution('not known: the wave came through code that is not known'),
  limit: TOO_MANY,
};
const AFTER_IN_WAVE: EndWords = {
  wave: plain('kept until the wave ends'),
  trace: caution("not known: the wave's end was not traced"),
  code: caution('not known: the wave goes on into code that is not known'),
  limit: TOO_MANY,
};
const BEFORE_IN_GRAPH: EndWords = {
  ...BEFORE_IN_WAVE,
  wave: plain('on some path, as the launch left it'),
  code: caution('not known: a path comes from outside this function'),
};
const AFTER_IN_GRAPH: EndWords = {
  ...AFTER_IN_WAVE,
  wave: plain('on some path, kept until the wave ends'),
  code: caution('not known: a path leaves this function'),
};

function endRemarks(side: ValueSide, words: EndWords, whole: string | undefined): Remark[] {
  const ends = Object.entries(side.ends) as [ValueEnd, string][];
  return [
    ...ends.map(([end, registers]) => ({
      ...words[end],
      text: registers === whole ? words[end].text : `${registers}: ${words[end].text}`,
    })),
    ...side.doubts.map((doubt) => caution(`not certain past ${doubt}`)),
  ];
}

/** A value is dead only if the search saw all that became of it. */
function readRemarks({ before, after, origin, mayHaveGaps }: RegisterUsesReply, use: RegisterUse): Remark[] {
  if (before?.omitsReads || after?.omitsReads) return [caution('and more, which are not listed')];
  if (!after || after.links.some(({ writes }) => !writes)) return [];
  const isComplete = Object.keys(after.ends).every((end) => end === 'wave') && !after.doubts.length && !mayHaveGaps;
  if (!isComplete) return [caution('whether it is read later is not known')];
  if (use === 'read') return [plain(origin ? 'nothing reads it later' : 'no later read on any path')];
  return [plain(origin ? 'this wave never reads the result' : 'no path reads the result')];
}

export function tellStory(reply: RegisterUsesReply, use: RegisterUse): Chapter[] {
  const { before, after, origin, registers } = reply;
  if (!after) return [];
  const earlier = [...(before?.links ?? [])].reverse();
  const written: Chapter | undefined = before && {
    key: 'written',
    title: 'written by',
    links: earlier.filter(({ writes }) => writes),
    remarks: endRemarks(before, origin ? BEFORE_IN_WAVE : BEFORE_IN_GRAPH, registers),
  };
  const earlierReads = earlier.filter(({ writes }) => !writes);
  const laterReads = after.links.filter(({ writes }) => !writes);
  // An update reads one value and leaves another, whose readers are the ones of interest.
  const read: Chapter = {
    key: 'read',
    title: { read: 'also read by', write: 'read by', update: 'result read by' }[use],
    links: use === 'read' ? [...earlierReads, ...laterReads] : laterReads,
    remarks: readRemarks(reply, use),
  };
  const overwritten: Chapter = {
    key: 'overwritten',
    title: 'overwritten by',
    links: after.links.filter(({ writes }) => writes),
    remarks: endRemarks(after, origin ? AFTER_IN_WAVE : AFTER_IN_GRAPH, registers),
  };
  return written ? [written, read, overwritten] : [read, overwritten];
}

/** For a row, a bit for each operand that plays each part. */
export type Marks = Partial<Record<Chapter['key'], number>>;

export function marksByLabel(story: Chapter[]): Map<number, Marks> {
  const marks = new Map<number, Marks>();
  for (const { key, links } of story)
    for (const { label, operands } of links) {
      const known = marks.get(label) ?? {};
      marks.set(label, { ...known, [key]: (known[key] ?? 0) | operands });
    }
  return marks;
}
