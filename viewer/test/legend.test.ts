/** The colours on the timeline: that the legend has them, the two colourings, and the preset. */
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CAUSE_LOOKS } from '../src/drawing/looks';
import { legendColors, takeDrawn, watch } from './canvas';
import { capture, dump, hex, run, scratch, view } from './support';

const demo = [capture('demo')];
const narrow = { viewport: { width: 900, height: 2400 } };

async function expectExplained(viewer, least) {
  const { colors } = await takeDrawn(viewer);
  const explained = await legendColors(viewer);
  expect(colors.length).toBeGreaterThanOrEqual(least);
  expect(colors.filter((color) => !explained.includes(color))).toEqual([]);
  expect((await viewer.page.locator('header').boundingBox()).height).toBeLessThan(90);
  return colors;
}

/** Unfolds all groups, and goes past every track. */
async function showEverything(viewer) {
  const folded = viewer.page.locator('.group[aria-expanded=false]');
  if (await folded.count()) await folded.first().click({ modifiers: ['Shift'] });
  await viewer.page.keyboard.press('w');
  await viewer.settle();
  await viewer.page.locator('.tracks').evaluate((tracks) => tracks.scrollBy(0, tracks.clientHeight));
}

test.each([
  ['apple.atrc', 'light'],
  ['apple.trace', 'dark'],
  ['npu', 'dark'],
  ['events', 'light'],
])('the legend has every colour of %s', async (name, colorScheme) => {
  const viewer = await view([capture(name)], { ...narrow, colorScheme });
  await watch(viewer);
  await showEverything(viewer);
  await expectExplained(viewer, 4);
});

test('waits, barriers and stalls look unlike work, the causes are those of the budget, and the legend has them all', async () => {
  const records = dump(demo, 'records');
  const lane = records.filter((row) => ['se', 'simd', 'slot'].every((key) => row[key] === records[0][key]));
  const { rows } = JSON.parse(run('stats', ...demo, '--format', 'json')).dispatches[0];
  const longest = (opcode) =>
    lane
      .filter(({ vaddr }) => rows.find((row) => row.vaddr === vaddr)?.instruction.startsWith(opcode))
      .sort((a, b) => b.duration - a.duration)[0];
  const [wait, barrier, matrix] = ['s_waitcnt vmcnt', 's_barrier', 'v_mfma'].map(longest);
  const viewer = await view(demo, narrow);
  const { page } = viewer;
  await watch(viewer);
  await page.evaluate(() => (CanvasRenderingContext2D.prototype.fillText = () => undefined));

  /** The top edge, the body and the bottom edge of the first lane. */
  async function column(time, span, hash = '') {
    await page.evaluate((text) => (location.hash = text), `range=${time - span / 2}_${time + span / 2}${hash}`);
    await viewer.settle();
    const points = await Promise.all([3.5, 10, 16.5].map((down) => viewer.pointAt(time, down)));
    return Promise.all(points.map((point) => viewer.colorAt(point)));
  }
  // Odd, and so not on a line of the grid.
  const middleOf = ({ time, duration }) => (time + (duration >> 1)) | 1;
  // The wider view has too many slices, and comes as pixels.
  for (const span of [100, 8000]) {
    expect(await column(middleOf(wait), span)).toEqual(['', '#c3cfdf', '']);
    expect(await column(middleOf(barrier), span)).toEqual(['#c4a208', '#f7f2dc', '#c4a208']);
  }
  expect(await column(matrix.time + 2, 100)).toEqual(['#8abfac', '#8abfac', '#c4111f']);
  expect(await column(matrix.time + matrix.stall + 2, 100)).toEqual(['#0b7a53', '#0b7a53', '#0b7a53']);
  await page.keyboard.press('0');
  await showEverything(viewer);
  await expectExplained(viewer, 20);

  await page.getByRole('button', { name: 'Cause', exact: true }).click();
  await expect.poll(() => page.url()).toContain('color=cause');
  await takeDrawn(viewer);
  const waiting = CAUSE_LOOKS.get('waiting for vector memory').light;
  expect(await column(middleOf(wait), 400, '&color=cause')).toEqual(['', waiting, '']);
  const point = await viewer.pointAt(middleOf(wait));
  await page.mouse.move(point.x, point.y);
  await expect.poll(() => page.locator('.tooltip .slice-title').textContent()).toBe('waiting for vector memory');
  await page.mouse.click(point.x, point.y);
  await viewer.tab('Disasm');
  await expect.poll(() => viewer.selectedAddress()).toBe(hex(wait.vaddr));
  await viewer.withKey('Alt', () => page.mouse.click(point.x, point.y));
  await viewer.withKey('Control', () => viewer.drag(point, { ...point, x: point.x + 40 }));
  await page.keyboard.press('0');
  await showEverything(viewer);
  expect(await expectExplained(viewer, 20)).toContain(waiting);
  await page.getByRole('button', { name: 'More' }).click();
  expect(await page.locator('.key').textContent()).toMatch(/waiting for.*a barrierin a gap.*other causes.*endingwave/);
  const [key, last] = [await page.locator('.key').boundingBox(), await page.locator('.entry').last().boundingBox()];
  expect(last.y + last.height).toBeLessThanOrEqual(key.y + key.height);

  await page.getByRole('button', { name: 'Colors' }).click();
  const { budget } = JSON.parse(run('explain', ...demo, '--format', 'json')).dispatches[0];
  expect(await page.locator('.palette h2 ~ .choice').count()).toBe(budget.length);
});

test("the extension's colours are a preset, under the user's own", async () => {
  const home = scratch();
  const file = join(home, 'tickscope/palette.json');
  mkdirSync(join(home, 'tickscope'));
  writeFileSync(file, '{"version": 1, "colors": {"LDS": "#123456"}, "preset": " ATT"}');
  const viewer = await view(demo, { home });
  const { page } = viewer;
  await watch(viewer);
  await page.getByRole('button', { name: 'Colors' }).click();
  expect(await page.getByLabel('ATT Trace Viewer').isChecked()).toBe(true);
  await page.getByLabel('Tickscope').click();
  await expect.poll(() => page.getByLabel('IMMED').inputValue()).toBe('#c3cfdf');
  await page.getByLabel('ATT Trace Viewer').click();
  await expect
    .poll(() => JSON.parse(readFileSync(file, 'utf8')))
    .toEqual({ version: 1, colors: { LDS: '#123456' }, preset: 'att' });
  await takeDrawn(viewer);
  await page.keyboard.press('w');
  expect(await expectExplained(viewer, 10)).toEqual(
    expect.arrayContaining(['#123456', '#7f228c', '#114d05', '#f90617']),
  );
  await page.getByLabel('Tickscope').click();
  await expect.poll(() => page.getByLabel('IMMED').inputValue()).toBe('#c3cfdf');
  expect(await page.getByLabel('LDS', { exact: true }).inputValue()).toBe('#123456');
});
