/** NPU results in the viewer, counters, and the overviews of NPU and Apple traces. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { capture, CORPUS, run, view } from './support';

const SMALL = { hash: '', viewport: { width: 900, height: 800 } };
const WIDE = { hash: '', viewport: { width: 1920, height: 1080 } };

/** Whether all of it is in the window, and nothing lies over it or has scrolled it away. */
const isInSight = (locator) =>
  locator.evaluate((element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    return [left + 2, right - 2].every((x) => element.contains(document.elementFromPoint(x, (top + bottom) / 2)));
  });

const row = (page, text) => page.locator('.table .row', { hasText: text });

test('runs of one channel say so in sight, name their outlier, and invent no duration', async () => {
  const report = run('aie', 'report', capture('npu-incomplete'));
  const [note] = report.match(/reads are of channel.*/);
  const [outlier] = report.match(/dtrace_dump\S*/);
  const viewer = await view([capture('npu-incomplete')], SMALL);
  const { page } = viewer;
  expect(await isInSight(page.locator('.notes p', { hasText: note }))).toBe(true);
  expect(await page.locator('.track-name').allTextContents()).toContain('read, channel 1');
  await expect.poll(() => page.url()).toContain('tab=Overview');

  await page.locator('.overview').getByText(`The run ${outlier} is an outlier in dense`).click();
  await expect.poll(() => page.locator('.measurement').textContent()).toContain('Δ 60.00 µs');

  await viewer.tab('Runs');
  await row(page, 'unfinished').click();
  await expect.poll(async () => (await viewer.facts('.details')).Duration).toBe('not known: it left no result');
  expect(await page.locator('.details').textContent()).not.toMatch(/\d [nµm]s/);

  await page.getByRole('button', { name: 'Details' }).click();
  await viewer.tab('Layers');
  expect(await isInSight(row(page, 'dense').getByText('5.00 (channel 1)'))).toBe(true);
  expect(await row(page, 'dense').textContent()).toContain(outlier);
});

const swapped = CORPUS && join(CORPUS, 'aie-newer/swapped-ports');
const hasSwapped = Boolean(swapped) && existsSync(swapped);
if (!hasSwapped) console.warn('NO corpus/aie-newer: the note on one channel is tested on synthetic results only');

test.skipIf(!hasSwapped)("a script of AMD's plugin that captures one channel gets the note too", async () => {
  const [note] = run('aie', 'report', swapped).match(/writes are of channel.*/);
  const { page } = await view([swapped], SMALL);
  expect(await isInSight(page.locator('.notes p', { hasText: note }))).toBe(true);
});

/** Runs in the page. It draws again without any text, and compares: where text was, nothing else may be. */
async function lookAtCounters(canvas) {
  const context = canvas.getContext('2d');
  const alphas = () => context.getImageData(0, 0, canvas.width, canvas.height).data.filter((_, at) => at % 4 === 3);
  const captions = [];
  context.fillText = (text, x, y) => {
    const { actualBoundingBoxAscent: up, actualBoundingBoxDescent: down } = context.measureText(text);
    if (text.startsWith('max ')) captions.push({ text, x, y, top: Math.floor(y - up), bottom: Math.ceil(y + down) });
  };
  location.hash = 'range=1000_29000';
  while (canvas.dataset.from !== '1000' || canvas.dataset.current !== 'true' || captions.length === 0)
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const drawn = alphas();
  const filled = (x, from, to) =>
    Array.from({ length: to - from }, (_, down) => drawn[(from + down) * canvas.width + x]).filter(
      (alpha) => alpha > 128,
    ).length;
  // The columns are level, so one line of pixels through a caption tells all. It lies beside the grid's lines.
  const seen = captions.map(({ text, x, y, top, bottom }) => [
    text,
    { under: filled(x + 9, top, bottom), below: filled(x + 9, bottom, y + 29) },
  ]);
  return Object.fromEntries(seen);
}

test("a counter's caption lies clear of its columns, and shares are drawn on one scale", async () => {
  const viewer = await view([capture('npu-incomplete')], WIDE);
  const counters = await viewer.plot.evaluate(lookAtCounters);
  expect(Object.keys(counters)).toEqual(['max 5 GB/s', 'max 0%', 'max 40%', 'max 2%']);
  expect(Object.values(counters).map(({ under }) => under)).toEqual([0, 0, 0, 0]);
  const heightOf = (caption) => counters[caption].below;
  expect(heightOf('max 5 GB/s')).toBeGreaterThanOrEqual(20);
  expect(heightOf('max 40%') / heightOf('max 5 GB/s')).toBeCloseTo(0.4, 1);
  expect(heightOf('max 2%')).toBe(1);
});

test.each([
  ['npu', /^The model is bound by compute/, 'classifier'],
  ['events', /^16 cores: 4 bound by compute/, 'waiting for buffers'],
  ['apple.trace', /^Static initialisers are the longest phase/, 'Static Runtime Initialization'],
  ['apple.atrc', /spends .* in ulock_wait$/, 'fsync'],
])('%s opens on an overview that fits, and whose rows lead to the timeline', async (name, verdict, rowName) => {
  const { page } = await view([capture(name)], WIDE);
  const overview = page.locator('.overview');
  expect(await overview.locator('.is-title').textContent()).toMatch(verdict);
  const [box, cards] = [await overview.boundingBox(), await overview.locator('.cards').boundingBox()];
  expect(cards.y + cards.height - box.y).toBeLessThan(Math.min(box.height, 400));

  const bar = overview.locator('.whole');
  const parts = await bar
    .locator('span')
    .evaluateAll((all) => all.reduce((sum, { offsetWidth }) => sum + offsetWidth, 0));
  expect(parts / (await bar.boundingBox()).width).toBeGreaterThan(0.95);

  await overview.locator('tr', { hasText: rowName }).click();
  await page.locator('.measurement').waitFor();
});
