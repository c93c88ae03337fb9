/** The tracks beside the lanes, and what surrounds them. */
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { capture, dump, hex, scratch, statsRows, view } from './support';

const demo = [capture('demo')];
let rows, matrix;

beforeAll(() => {
  rows = statsRows(demo);
  matrix = rows.find((row) => row.instruction.startsWith('v_mfma'));
});

test('the other tracks show what dump lists', async () => {
  const viewer = await view(demo);
  const { page } = viewer;
  async function hover(filter, time) {
    await viewer.show(time - 100, time + 100);
    await page.getByPlaceholder('Filter tracks').fill(filter);
    await viewer.settle();
    const point = await viewer.pointAt(time, 4);
    await page.mouse.move(point.x, point.y);
    return point;
  }
  const marker = dump(demo, 'shaderdata')[2];
  await hover('shader data', marker.time);
  await expect.poll(async () => (await viewer.facts('.tooltip')).value).toBe(`${marker.value} (${hex(marker.value)})`);
  const sample = dump(demo, 'perf').filter((row) => row.c0 > 0)[5];
  await hover('counter 0', sample.time - 8);
  await expect.poll(async () => (await viewer.facts('.tooltip')).value).toBe(`${sample.c0} per sample`);
  const events = dump(demo, 'occupancy').filter((row) => row.se === 0);
  const time = events[0].time + 5000;
  await hover('occupancy', time);
  const running = events.filter((row) => row.time <= time).reduce((sum, row) => sum + (row.start ? 1 : -1), 0);
  await expect.poll(async () => (await viewer.facts('.tooltip')).value).toBe(`${running} waves`);
  await hover("every CU's waves CU 3", time);
  await expect.poll(() => page.locator('.tooltip').textContent()).toMatch(/^synthetic_gemm.*engine 0, CU 3/);

  const record = dump(demo, 'records').find((row) => row.vaddr === matrix.vaddr && row.stall > 8);
  const issue = record.time + record.stall;
  const point = await hover('sm0 matrix', issue + 2);
  await expect.poll(() => viewer.colorAt({ ...point, y: point.y + 5 })).toBe('#0b7a53');
  await hover('sm0 sl0', issue + 2);
  await expect.poll(async () => (await viewer.facts('.tooltip')).category).toBe('MFMA (raw VALU)');
  await expect.poll(async () => viewer.colorAt(await viewer.pointAt(issue - 4, 16.5))).toBe('#c4111f');
});

test('the timeline is searched, groups fold, and ? lists the keys', async () => {
  const viewer = await view(demo);
  const { page } = viewer;
  await page.keyboard.press('/');
  await page.keyboard.type('V_MFMA');
  await page.keyboard.press('Enter');
  await expect.poll(() => viewer.selectedAddress()).toBe(hex(matrix.vaddr));
  await page.keyboard.press('Escape');
  // The first matrix instruction is engine 1's, so that group is in view.
  await page.getByRole('button', { name: 'Engine 1, CU 1' }).click();
  await expect.poll(() => page.locator('[data-group="Engine 1, CU 1"]').count()).toBe(0);
  await page.keyboard.press('?');
  await expect.poll(() => page.getByRole('dialog', { name: 'Keys' }).textContent()).toContain('add or remove a marker');
});

test('a stored marker without a time is reported, and the others show', async () => {
  const home = scratch();
  const first = await view(demo, { home });
  await first.withKey('Alt', () => first.plot.click());
  await expect.poll(() => first.plot.getAttribute('data-markers')).toMatch(/^\d+$/);
  const name = readdirSync(join(home, 'tickscope/markers')).find((each) => each.endsWith('.json'));
  writeFileSync(join(home, 'tickscope/markers', name), '{"version": 1, "markers": [{"time": "n/a"}, {"time": 900}]}');
  await first.page.reload();
  await first.page.getByRole('alert').getByText(`1 of the markers in markers/${name}`).waitFor();
  await expect.poll(() => first.plot.getAttribute('data-markers')).toBe('900');
});
