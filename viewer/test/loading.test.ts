/** Loading, and choosing a view. */
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { capture, CORPUS, scratch, view } from './support';

const demo = [capture('demo')];

test('missing code is explained, and so is the end of the program', async () => {
  const folder = scratch();
  cpSync(demo[0], folder, { recursive: true, filter: (file) => !file.endsWith('.out') });
  const viewer = await view([folder]);
  const { page, program } = viewer;
  await expect.poll(() => page.locator('.notes .warning').first().textContent()).toContain('--code-objects');
  await expect.poll(() => page.getByRole('button', { name: 'Source' }).isDisabled()).toBe(true);
  await page.getByPlaceholder('Search timeline').fill('VALU');
  await page.keyboard.press('Enter');
  await viewer.tab('Occurrences');
  await page.getByText('The instruction of the selected record is not known').waitFor();
  program.kill('SIGKILL');
  await expect
    .poll(() => page.keyboard.press('w').then(() => page.getByRole('alert').allTextContents()))
    .toEqual([expect.stringContaining('has stopped')]);
});

test('a long trace shows while it loads, and loading can be cancelled', async () => {
  const { page, plot } = await view([capture('endless')], { waits: false });
  await page.locator('main[data-state=loading] .track-name').first().waitFor();
  await page.getByRole('button', { name: 'Cancel' }).click();
  await page.getByText('Loading was cancelled').waitFor();
  await page.keyboard.press('b');
  await page.getByText('Causes need the analyses').waitFor();
  expect(await page.getByRole('button', { name: 'Analyse' }).count()).toBe(0);
  await page.getByRole('tab', { name: 'Flame graph' }).click();
  await expect.poll(() => page.getByLabel('Costs of').locator(':checked').textContent()).toBe('loaded part');
  await expect.poll(async () => Number(await plot.getAttribute('data-to'))).toBeGreaterThan(1000);
});

test.skipIf(!CORPUS)('a dispatch is picked by its kernel, and an empty one is explained', async () => {
  const folder = join(CORPUS, 'att/gfx950-torch');
  const viewer = await view([
    folder,
    ...[1, 2, 6].flatMap((each) => ['--listing', join(folder, `expected/stats_${each}.csv`)]),
  ]);
  await viewer.page.getByLabel('View').selectOption({ label: 'Dispatch 6: __amd_rocclr_fillBufferAligned' });
  await viewer.page.getByText('2,464 instructions').waitFor();
  await viewer.ready();
  await expect.poll(() => viewer.page.url()).toContain('view=2');
  await (await viewer.reveal(18688)).waitFor();
  const empty = await view([join(CORPUS, 'att/gfx950-empty')]);
  await empty.page.getByText('nothing but s_endpgm').waitFor();
  await empty.page.keyboard.press('b');
  await empty.page.getByText('The analyses have no causes to show').waitFor();
});
