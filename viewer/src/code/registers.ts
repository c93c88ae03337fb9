/** The mnemonics and registers in an instruction's text. */
import type { RegisterUse } from '../protocol/types';
import type { CodeRow } from './listing';

const USES: RegisterUse[] = ['read', 'write', 'update'];
const NUMBERS_IN_REGISTER = 5;

export interface Piece {
  text: string;
  /** `operand` counts the row's registers from 0. */
  register?: { operand: number; use: RegisterUse };
  isMnemonic?: boolean;
}

/** The program gives five numbers for each: the letters before it and in it, its first and last, and its use. */
export function splitRegisters({ text, registers }: Pick<CodeRow, 'text' | 'registers'>): Piece[] {
  const pieces: Piece[] = [];
  let end = 0;
  const take = (length: number): string => text.slice(end, (end += length));
  for (let at = 0; at < registers.length; at += NUMBERS_IN_REGISTER) {
    const [before = 0, length = 0, , , use = 0] = registers.slice(at, at + NUMBERS_IN_REGISTER);
    const register = { operand: at / NUMBERS_IN_REGISTER, use: USES[use] ?? 'read' };
    pieces.push({ text: take(before) }, { text: take(length), register });
  }
  return [...pieces, { text: text.slice(end) }];
}

/** A mnemonic starts the text, and a dual instruction has a second one after its "::". */
export function splitInstruction(row: Pick<CodeRow, 'text' | 'registers'>): Piece[] {
  return splitRegisters(row).flatMap((piece, index) => {
    if (piece.register) return [piece];
    const parts = piece.text.split(index === 0 ? /((?:^|(?<=:: ))\S+)/ : /((?<=:: )\S+)/);
    return parts.map((text, place) => ({ text, isMnemonic: place % 2 === 1 }));
  });
}
