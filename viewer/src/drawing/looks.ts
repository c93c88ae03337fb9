/** The default colours and shapes, by the name of a style or of a cause.
 *
 * Hue alone never tells work from lost time. Work stands out most from the page, a stall less, and a wait least; and each
 * has a shape that still shows in a column one pixel wide. */

/** `solid` fills its row, `slim` leaves a margin, `railed` lies between two lines, and `underlined` lies on one. */
export type Shape = 'solid' | 'slim' | 'railed' | 'underlined';

export interface Look {
  light: string;
  dark: string;
  shape: Shape;
}

const shaped =
  (shape: Shape) =>
  (light: string, dark: string): Look => ({ light, dark, shape });
const work = shaped('solid');
const wait = shaped('slim');
const barrier = shaped('railed');
const stall = shaped('underlined');

const MATRIX = work('#0b7a53', '#4fd6a0');
const VECTOR = work('#2563c9', '#6fb1ff');
const MEMORY = work('#7a3b00', '#ffd9a0');
const SCALAR = work('#343b4a', '#dfe5f0');

/** By their labels in the budget of `explain`. */
export const CAUSE_LOOKS: ReadonlyMap<string, Look> = new Map([
  ['issuing matrix instructions', MATRIX],
  ['issuing vector instructions', VECTOR],
  ['issuing memory and LDS instructions', MEMORY],
  ['issuing scalar and control instructions', SCALAR],
  ['stalled at a matrix instruction', stall('#e8907e', '#b0523f')],
  ['stalled at a vector instruction', stall('#d98ac4', '#a04f8c')],
  ['stalled at a memory instruction', stall('#f0802c', '#c25a0c')],
  ['stalled at an LDS instruction', stall('#f5748f', '#c23b5e')],
  ['stalled at a scalar or control instruction', stall('#bd9a82', '#8a6850')],
  ['waiting for vector memory', wait('#9ccbf2', '#27507a')],
  ['waiting for LDS', wait('#d3c6f5', '#4d3f7d')],
  ['waiting for scalar memory', wait('#a5ded6', '#1f5654')],
  ['waiting, for something else or unknown', wait('#c3cad6', '#454c59')],
  ['waiting at a barrier', barrier('#f7dc5c', '#5f5010')],
  ['in s_nop', wait('#c9d6ab', '#434f2b')],
  ['in s_sleep', wait('#e6cfdc', '#553a4a')],
  ['in a gap after a branch', wait('#dbd2c1', '#4a4336')],
  ['in a gap between instructions', wait('#dfe1e5', '#363940')],
  ['before the first instruction', wait('#cfe3e6', '#2b4046')],
  ['ending', wait('#c8c4c4', '#4d4747')],
]);
