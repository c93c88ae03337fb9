/** What a piece of a pass stands for: the facts of its tooltip, and where a click on it leads. */
import { formatCount, formatNumber } from '../format';
import type { Fact, Pass, PassStep, PipeStretch } from '../protocol/types';
import { follow } from '../state/follow';
import { jump } from '../state/history';
import { showInBaseline } from '../state/sideBySide';
import type { PassRow, Piece } from './pieces';

export interface Description {
  title: string;
  facts: Fact[];
}

const isStep = (subject: Piece['of']): subject is PassStep => 'style' in subject;

function instructionFacts(pass: Pass, name: string, row: number | undefined): Fact[] {
  const instruction = row === undefined ? undefined : pass.instructions[row];
  if (!instruction) return [];
  const source = instruction.source && ` (${instruction.source})`;
  return [[name, `${instruction.address} ${instruction.text}${source}`]];
}

function describeStep(pass: Pass, step: PassStep): Description {
  const { address = '', text = '', source = '' } = pass.instructions[step.row] ?? {};
  const facts: Fact[] = [['from cycle', formatNumber(step.start)]];
  if (step.cause) facts.push([step.cause, formatCount(step.stall, 'cycle')]);
  facts.push(...instructionFacts(pass, 'blocked on', step.producer));
  if (step.issue) facts.push(['issuing', formatCount(step.issue, 'cycle')]);
  if (source) facts.push(['source', source]);
  return { title: `${address} ${text}`, facts };
}

function describePipe(pass: Pass, { from, to, slot, row, idleCause }: PipeStretch): Description {
  const facts: Fact[] = [['from cycle', formatNumber(from)]];
  const length = formatCount(to - from, 'cycle');
  if (!idleCause) {
    facts.push(['fed by', `slot ${slot}`], ...instructionFacts(pass, 'with', row));
    return { title: `The matrix pipe is full for ${length}`, facts };
  }
  facts.push(['next fed by', `slot ${slot}, which was mainly ${idleCause}`], ...instructionFacts(pass, 'at', row));
  return { title: `The matrix pipe is idle for ${length}`, facts };
}

export const describePiece = (pass: Pass, { of }: Piece): Description =>
  isStep(of) ? describeStep(pass, of) : describePipe(pass, of);

/** The time in which its wave ran the piece's instruction. A link leads to the last execution that starts in it. */
function spanOfSubject(subject: Piece['of']): { from: number; to: number } {
  if (isStep(subject)) return { from: subject.start, to: subject.start + Math.max(subject.stall + subject.issue, 1) };
  if (subject.idleCause) return subject;
  return { from: subject.issued, to: subject.issued + 1 };
}

/** The baseline has no timeline, so its instructions lead to their lines in "Side by side". */
export function openPiece(pass: Pass, row: PassRow, { of }: Piece, isBaseline: boolean): void {
  if (isBaseline) return jump(() => showInBaseline(of.row));
  const slot = isStep(of) ? row.slot : pass.slots.find((each) => each.slot === of.slot);
  const label = of.row === undefined ? undefined : pass.instructions[of.row]?.label;
  const { from, to } = spanOfSubject(of);
  const place = { track: slot?.track, from: pass.begin + from, to: pass.begin + to };
  void follow({ label, place: slot?.track === undefined ? undefined : place });
}

export function openPass(pass: Pass, isBaseline: boolean): void {
  if (isBaseline) return jump(() => showInBaseline(pass.header));
  const track = pass.slots.find(({ slot }) => slot === pass.slot)?.track;
  const place = { track, from: pass.begin, to: pass.begin + pass.cycles };
  void follow({ label: pass.instructions[pass.header]?.label, place: track === undefined ? undefined : place });
}
