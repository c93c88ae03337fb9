/** The tables and flame graphs that a reader fills, on the Apple and NPU demos. */
import { expect, test } from 'vitest';
import { capture, run, view } from './support';

const column = (viewer, number) => viewer.page.locator(`.table [role=gridcell]:nth-child(${number})`);

test('a table sorts both ways by text and by number, with the values of `aie report`', async () => {
  const layers = run('aie', 'report', capture('npu'), '--format', 'csv')
    .trim()
    .split('\n')
    .slice(1)
    .map((line) => line.replaceAll('"', '').split(','))
    .map((cells) => ({ name: cells[5], time: Number(cells[7]) }));
  const names = layers.map(({ name }) => name);
  const viewer = await view([capture('npu')]);
  await viewer.tab('Layers');
  const shown = () => column(viewer, 2).allTextContents();
  const sortBy = (name) => viewer.page.getByRole('columnheader').getByText(name, { exact: true }).click();
  await expect.poll(shown).toEqual(names);

  await sortBy('Layer');
  await expect.poll(shown).toEqual([...names].sort());
  await sortBy('Layer');
  await expect.poll(shown).toEqual([...names].sort().reverse());
  await sortBy('Median µs');
  layers.sort((a, b) => b.time - a.time);
  await expect.poll(shown).toEqual(layers.map(({ name }) => name));
  await expect.poll(() => column(viewer, 5).allTextContents()).toEqual(layers.map(({ time }) => time.toFixed(2)));
});

test('a table is filtered, and a row leads to its slice', async () => {
  const calls = run('kdebug', 'traces', capture('apple.atrc')).match(/ fsync\(/g).length;
  const viewer = await view([capture('apple.atrc')]);
  await viewer.tab('Events');
  await viewer.page.getByPlaceholder('Filter rows').fill('FSYNC(');
  await expect.poll(() => column(viewer, 6).allTextContents()).toEqual(Array(calls).fill('fsync'));

  const start = Number(await column(viewer, 1).last().textContent()) * 1e6;
  await column(viewer, 6).last().click();
  await viewer.page.locator('.details').getByText('fsync').first().waitFor();
  const { from, to } = await viewer.range();
  expect(from < start && start < to).toBe(true);
});

test.each(['Flame graph', 'CPU Trace'])('the flame graph %s zooms in and out', async (name) => {
  const { page } = await view([capture('apple.atrc')]);
  await page.getByRole('tab', { name, exact: true }).click();
  const boxes = page.locator('.flame div');
  const titles = () => boxes.evaluateAll((all) => all.map(({ title }) => title));
  await boxes.first().waitFor();
  const whole = await titles();

  const part = whole.findIndex((title) => /, [1-9]\d\.\d ?%$/.test(title));
  const widths = () => boxes.evaluateAll((all) => all.map(({ title, style }) => [title, parseFloat(style.width)]));
  await expect.poll(async () => (await widths())[part][1]).toBeCloseTo(parseFloat(whole[part].split(', ').pop()), 0);
  await boxes.nth(part).click();
  await expect.poll(widths).toContainEqual([whole[part], 100]);
  await boxes.first().click();
  await expect.poll(titles).toEqual(whole);
});

test('the keys reach a table, move through it, sort it and pick a row', async () => {
  const viewer = await view([capture('apple.atrc')], { hash: '#tab=Events' });
  const { page } = viewer;
  const grid = page.getByRole('grid');
  const press = async (key) => {
    await page.keyboard.press(key);
    await viewer.settle();
    // The heading is row 1.
    return grid.evaluate(
      (list) => document.getElementById(list.getAttribute('aria-activedescendant')).ariaRowIndex - 2,
    );
  };
  const last = Number(await grid.getAttribute('aria-rowcount')) - 2;
  await page.getByPlaceholder('Filter rows').focus();
  expect([await press('Tab'), await press('ArrowDown'), await press('End')]).toEqual([0, 1, last]);
  const cursor = page.locator('[data-cursor]');
  expect(await cursor.evaluate((row) => getComputedStyle(row).outlineStyle)).toBe('solid');
  expect([await press('ArrowDown'), await press('ArrowUp'), await press('Home')]).toEqual([last, last - 1, 0]);
  const pageRows = await press('PageDown');
  expect(pageRows).toBeGreaterThan(5);
  expect(await press('PageUp')).toBe(0);

  for (const key of ['Tab', 'Tab', 'Enter']) await press(key);
  expect(await page.locator('[aria-sort=descending]').textContent()).toBe('Duration (µs)');
  await press('Home');
  await press('Enter');
  expect(await page.locator('.table .selected').getAttribute('aria-rowindex')).toBe('2');
});
