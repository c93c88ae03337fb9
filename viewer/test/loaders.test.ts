/** The tables and flame graphs that a reader fills, on the Apple and NPU demos. */
import { expect, test } from 'vitest';
import { capture, run, view } from './support';

const column = (viewer, number) => viewer.page.locator(`.table .row:has(.cell:not([role])) .cell:nth-child(${number})`);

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
