/** The default colours and shapes, by the name of a style or of a cause. A style that is not here is solid, in the colour
 * that its loader gave it.
 *
 * Hue alone never tells work from lost time. Work stands out most from the page, a stall less, and a wait least; and each
 * has a shape that still shows in a column one pixel wide. test/colors.test.ts holds the colours to that. */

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
const solid = shaped('solid');
const wait = shaped('slim');
const barrier = shaped('railed');
const stall = shaped('underlined');

const MATRIX = solid('#0b7a53', '#3fcf97');
const VECTOR = solid('#2563d9', '#6fb1ff');
const MEMORY = solid('#8f4200', '#fdd690');
const SCALAR = solid('#2c3350', '#e4e8f7');
const WAIT = wait('#c3cfdf', '#39465a');
const BARRIER = barrier('#c4a208', '#e3bc29');
const GAP = wait('#d6d6d6', '#383f40');

/** By their labels in the budget of `explain`. */
export const CAUSE_LOOKS: ReadonlyMap<string, Look> = new Map([
  ['issuing matrix instructions', MATRIX],
  ['issuing vector instructions', VECTOR],
  ['issuing memory and LDS instructions', MEMORY],
  ['issuing scalar and control instructions', SCALAR],
  ['stalled at a matrix instruction', stall('#e49394', '#965a55')],
  ['stalled at a vector instruction', stall('#d783e0', '#9a4aab')],
  ['stalled at a memory instruction', stall('#f66b3d', '#b7530c')],
  ['stalled at an LDS instruction', stall('#f36aa2', '#c73778')],
  ['stalled at a scalar or control instruction', stall('#b39b7d', '#806b4f')],
  ['waiting for vector memory', wait('#9fd2fb', '#174a7a')],
  ['waiting for LDS', wait('#d6c8f7', '#4a3d73')],
  ['waiting for scalar memory', wait('#9fe0d3', '#12504b')],
  ['waiting, for something else or unknown', WAIT],
  ['waiting at a barrier', BARRIER],
  ['in s_nop', wait('#c6d9a0', '#3a4a22')],
  ['in s_sleep', wait('#ebc9dc', '#57374a')],
  ['in a gap after a branch', wait('#e0d0b4', '#4d412d')],
  ['in a gap between instructions', GAP],
  ['before the first instruction', wait('#b9d6d9', '#2b484d')],
  ['ending', wait('#d1c5c2', '#4d403e')],
]);

export const CATEGORY_LOOKS: ReadonlyMap<string, Look> = new Map([
  ['MFMA', MATRIX],
  ['VALU', VECTOR],
  ['VMEM', MEMORY],
  ['FLAT', solid('#94601f', '#dba368')],
  ['BVH', solid('#4a5208', '#c4d98a')],
  ['LDS', solid('#8f2a85', '#f09be0')],
  ['SALU', SCALAR],
  ['SMEM', solid('#6f7300', '#cfd13f')],
  ['JUMP', solid('#006f8f', '#45cfe6')],
  ['NEXT', solid('#14505c', '#ade1e1')],
  ['MESSAGE', solid('#a3202f', '#ffb3b3')],
  ['CONTEXT', solid('#4d6b66', '#94b8b1')],
  ['NONE', solid('#666666', '#b0b0b0')],
  ['UNFINISHED', solid('#705a5a', '#c7adad')],
  ['IMMED', WAIT],
  ['barrier', BARRIER],
]);

export const LOOKS: ReadonlyMap<string, Look> = new Map([
  ...CATEGORY_LOOKS,
  ...CAUSE_LOOKS,
  ['stall', solid('#c4111f', '#ff876b')],
  ['wave executing', solid('#566070', '#a3adbb')],
  ['wave stalled', solid('#f08573', '#b5483a')],
  ['wave waiting', WAIT],
  ['wave idle', solid('#e8e2cf', '#332f22')],
  ['bubble: wait', WAIT],
  ['bubble: barrier', BARRIER],
  ['bubble: other', wait('#e3d3c9', '#4a3d36')],
  // Apple's threads
  ['Waiting', WAIT],
  ['Runnable', wait('#e6cf6b', '#6b5c17')],
]);
