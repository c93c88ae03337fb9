import { expect, test } from 'vitest';
import { layOutBranches } from '../src/code/branches';
import { decodeSource, splitSource } from '../src/code/syntax';
import { legibleText, luminance } from '../src/drawing/colors';
import { formatDuration, formatTime } from '../src/format';
import { readRows } from '../src/protocol/frame';
import { clampRange, roundStep } from '../src/state/range';

test.each(['\n', '\r\n', '\r'])('source with lines ending in %j has the same lines', (ending) => {
  const lines = ['// Größe', '', 'int a;'];
  const text = decodeSource(Buffer.from(lines.join(ending) + ending, 'utf8'));
  expect(splitSource(text, 'k.hip').map((line) => line.map((piece) => piece.text).join(''))).toEqual(lines);
});

test('only the bytes of a source that are not UTF-8 become replacement characters', () => {
  const bytes = [...Buffer.from('// Größe\n', 'latin1'), ...Buffer.from('// Größe', 'utf8')];
  expect(decodeSource(new Uint8Array(bytes))).toBe('// Gr\ufffd\ufffde\n// Größe');
});

test('nested branches take separate columns', () => {
  const targets = [5, undefined, undefined, 1, undefined, undefined, 7, undefined];
  expect(layOutBranches(targets.map((target, index) => ({ index, target })))).toEqual([
    { from: 6, to: 7, column: 0 },
    { from: 3, to: 1, column: 0 },
    { from: 0, to: 5, column: 1 },
  ]);
});

test('a frame has slices and packed pixels', () => {
  const slice = [64, 0, 72, 0, 84, 0, 6, 128 | 2];
  expect(readRows(new Uint8Array([1, 0, ...slice, 1, 130, 9, 1, 4, 5]), ['name'], 5)).toEqual([
    {
      slices: [{ left: 0, issue: 2, right: 5, style: 6, subRow: 2, label: 'name' }],
      layers: [new Uint8Array([9, 9, 9, 4, 5])],
    },
  ]);
});

test('ranges stay inside the trace, and ticks are round', () => {
  expect(clampRange({ from: 998, to: 1000 }, { from: 0, to: 1000 })).toEqual({ from: 990, to: 1000 });
  expect([0.1, 11, 20, 21, 51].map(roundStep)).toEqual([1, 20, 20, 50, 100]);
});

test('nanoseconds take a fitting unit', () => {
  expect([999, 1500, 2_345_678].map((value) => formatDuration(value, 'ns'))).toEqual([
    '999 ns',
    '1.500 µs',
    '2.346 ms',
  ]);
  expect(formatTime(1_200_050_000, 'ns', 50_000)).toBe('1.20005 s');
});

test.each(['#000000', '#114d05', '#cad256', '#ffffff'])('%s can be read on both themes', (color) => {
  expect((luminance(legibleText(color, true)) + 0.05) / (luminance('#17191d') + 0.05)).toBeGreaterThan(4.5);
  expect(1.05 / (luminance(legibleText(color, false)) + 0.05)).toBeGreaterThan(4.5);
});
