/** The default colours, as people with and without a colour blindness see them. */
import { describe, expect, test } from 'vitest';
import { luminance, rgbOf } from '../src/drawing/colors';
import { CATEGORY_LOOKS, CAUSE_LOOKS, LOOKS } from '../src/drawing/looks';
import { colorFor, paintOf, shapeFor, stalledPaintOf } from '../src/drawing/paints';

/** On linear RGB. The dichromats are those of Machado, Oliveira and Fernandes (2009), at severity 1. */
const VISIONS = {
  'full colour vision': [1, 0, 0, 0, 1, 0, 0, 0, 1],
  protanopia: [0.152286, 1.052583, -0.204868, 0.114503, 0.786281, 0.099216, -0.003882, -0.048116, 1.051998],
  deuteranopia: [0.367322, 0.860646, -0.227968, 0.280085, 0.672501, 0.047413, -0.01182, 0.04294, 0.968881],
  tritanopia: [1.255528, -0.076749, -0.178779, -0.078411, 0.930809, 0.147602, 0.004733, 0.691367, 0.3039],
};
/** From linear RGB to XYZ, over the white of D65. */
const XYZ = [0.4339, 0.3762, 0.1899, 0.2126, 0.7152, 0.0722, 0.0177, 0.1095, 0.8728];

const apply = (matrix, [a, b, c]) => [0, 3, 6].map((at) => matrix[at] * a + matrix[at + 1] * b + matrix[at + 2] * c);

/** CIELAB. A distance of about 2.3 is the least that people notice. */
function labOf(color, vision) {
  const linear = rgbOf(color).map((part) => (part <= 10 ? part / 3294.6 : ((part / 255 + 0.055) / 1.055) ** 2.4));
  const seen = apply(VISIONS[vision], linear).map((part) => Math.min(Math.max(part, 0), 1));
  const [x, y, z] = apply(XYZ, seen).map((part) => (part > 0.008856 ? Math.cbrt(part) : 7.787 * part + 16 / 116));
  return [116 * y - 16, 500 * (x - y), 200 * (y - z)];
}

const distance = (a, b, vision) => Math.hypot(...labOf(a, vision).map((part, at) => part - labOf(b, vision)[at]));
const lightnessGap = (a, b, vision) => Math.abs(labOf(a, vision)[0] - labOf(b, vision)[0]);
const pairsOf = (list) => list.flatMap((one, at) => list.slice(at + 1).map((other) => [one, other]));

function paintsOf(looks, isDark) {
  const scheme = { isDark, preset: 'default', own: new Map() };
  const colorOf = (name) => colorFor({ name, color: '#000000' }, scheme);
  return [...looks.keys()].flatMap((name) => {
    const [color, kind] = [colorOf(name), shapeFor(name, scheme)];
    const paint = { name, kind, color, ...paintOf(color, kind, colorOf('stall'), isDark) };
    if (looks === CAUSE_LOOKS || kind !== 'solid') return [paint];
    return [paint, { name: `stalled ${name}`, kind: 'underlined', ...stalledPaintOf(color, colorOf('stall'), isDark) }];
  });
}

/** The pairs that are closer than `least`, so that a failure names them. */
const closerThan = (least, pairs, measure) =>
  pairs
    .filter(([a, b]) => !(measure(a, b) >= least))
    .map(([a, b]) => `${a.name} / ${b.name}: ${measure(a, b).toFixed(1)}`);

test('the simulation confuses what such people confuse', () => {
  for (const [vision, one, other] of [
    ['protanopia', '#d94040', '#4f6b40'],
    ['deuteranopia', '#d9534f', '#5f9a50'],
    ['tritanopia', '#3f8fd0', '#009a90'],
  ])
    expect(distance(one, other, vision), vision).toBeLessThan(distance(one, other, 'full colour vision') / 3);
});

describe.each([
  ['light', false, '#ffffff'],
  ['dark', true, '#17191d'],
])('on the %s theme', (_, isDark, page) => {
  const colorings = [CATEGORY_LOOKS, CAUSE_LOOKS].map((looks) => paintsOf(looks, isDark));
  const unlike = colorings.flatMap(pairsOf).filter(([a, b]) => a.kind !== b.kind);

  describe.each(Object.keys(VISIONS))('with %s', (vision) => {
    test('work, stalls, waits and barriers differ in lightness, most of all work from waits', () => {
      const gap = (a, b) => lightnessGap(a.body, b.body, vision);
      const waits = ['slim', 'railed'];
      const workAndWait = unlike.filter(
        (pair) => pair.every(({ kind }) => kind !== 'underlined') && pair.some(({ kind }) => !waits.includes(kind)),
      );
      expect(workAndWait.length).toBeGreaterThan(50);
      expect.soft(closerThan(25, workAndWait, gap)).toEqual([]);
      expect.soft(closerThan(5, unlike, gap)).toEqual([]);
    });

    test('they also differ in shape, in a column of one pixel', () => {
      const outline = ({ top = page, body, bottom = page }) =>
        [top, bottom].map(
          (edge) => edge !== body && lightnessGap(edge, body, vision) >= 10 && (edge === page ? 'gap' : 'line'),
        );
      const expected = {
        solid: [false, false],
        slim: ['gap', 'gap'],
        railed: ['line', 'line'],
        underlined: [false, 'line'],
      };
      for (const paint of colorings.flat()) expect.soft(outline(paint), paint.name).toEqual(expected[paint.kind]);
    });

    test('the main categories, the main causes and the states are apart from each other', () => {
      const named = (...names) => pairsOf(paintsOf(LOOKS, isDark).filter(({ name }) => names.includes(name)));
      const apart = (a, b) => distance(a.color, b.color, vision);
      const causes = [...CAUSE_LOOKS.keys()].filter((name) =>
        /^issuing|^stalled at an? (m|L)|barrier|for vector/.test(name),
      );
      expect(causes).toHaveLength(9);
      expect.soft(closerThan(12, named('MFMA', 'VALU', 'VMEM', 'LDS', 'SALU'), apart)).toEqual([]);
      expect.soft(closerThan(12, named(...causes), apart)).toEqual([]);
      expect
        .soft(closerThan(12, named('wave executing', 'wave stalled', 'wave waiting', 'wave idle'), apart))
        .toEqual([]);
    });
  });

  test('a name can be read on each', () => {
    const contrast = ({ body, text }) => (luminance(body) + 0.05) / (luminance(text) + 0.05);
    for (const paint of colorings.flat())
      expect.soft(Math.max(contrast(paint), 1 / contrast(paint)), paint.name).toBeGreaterThan(4);
  });
});

test("the user's colours lie over a preset, and both are kept exactly", () => {
  const scheme = { isDark: true, preset: 'att', own: new Map([['LDS', '#010203']]) };
  expect(colorFor({ name: 'LDS', color: '#a87329' }, scheme)).toBe('#010203');
  expect(colorFor({ name: 'MFMA', color: '#114d05' }, scheme)).toBe('#114d05');
  expect(shapeFor('IMMED', scheme)).toBe('solid');
});
