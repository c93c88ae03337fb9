/** The main gestures in Firefox. Starting it takes long, so they share one page. */
import { expect, test } from 'vitest';
import { useFirefox } from './browsers';
import { capture, dump, hex, view } from './support';

useFirefox();

test('zooming, panning, measuring, marking, hovering, selecting and stepping', async () => {
  const demo = [capture('demo')];
  const records = dump(demo, 'records');
  const lane = records.filter((row) => ['se', 'simd', 'slot'].every((key) => row[key] === records[0][key]));
  const wait = lane.slice(lane.length >> 2).find((record) => record.category === 'IMMED' && record.duration >= 48);
  const viewer = await view(demo, { permissions: [] });
  const { page } = viewer;
  expect(await page.evaluate(() => navigator.userAgent)).toContain('Firefox');

  const whole = await viewer.range();
  const pointer = await viewer.pointAt(whole.from + whole.span * 0.6);
  const pointed = await viewer.timeAt(pointer.x);
  await page.mouse.move(pointer.x, pointer.y);
  await page.mouse.wheel(0, -100);
  await expect.poll(async () => (await viewer.range()).span).toBeCloseTo(whole.span * 0.85, 3);
  expect(await viewer.timeAt(pointer.x)).toBeCloseTo(pointed, 0);
  await page.keyboard.press('w');
  await expect.poll(async () => (await viewer.range()).span).toBeCloseTo(whole.span * 0.85 ** 2, 3);
  const grabbed = await viewer.timeAt(pointer.x);
  await viewer.drag(pointer, { ...pointer, x: pointer.x + 40 });
  await expect.poll(() => viewer.timeAt(pointer.x + 40)).toBeCloseTo(grabbed, 0);

  await viewer.show(wait.time - 200, wait.time + 400);
  const [start, inside, end] = await Promise.all(
    [-100, 24, 300].map((offset) => viewer.pointAt(wait.time + offset, 4)),
  );
  await viewer.withKey('Control', () => viewer.drag(start, end));
  await expect.poll(() => page.locator('.measurement').textContent()).toContain('Δ 400 cycles');
  await viewer.withKey('Alt', () => page.mouse.click(end.x, end.y));
  await expect.poll(() => viewer.plot.getAttribute('data-markers')).toBe(String(wait.time + 300));

  await page.mouse.move(inside.x, inside.y);
  await expect.poll(() => viewer.facts('.tooltip')).toMatchObject({ t0: String(wait.time) });
  const drawnPixels = await viewer.plot.evaluate(
    (canvas) => canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.filter(Boolean).length,
  );
  expect(drawnPixels).toBeGreaterThan(10_000);
  await page.mouse.click(inside.x, inside.y);
  await expect.poll(() => viewer.selectedAddress()).toBe(hex(wait.vaddr));
  await page.keyboard.press('.');
  await expect.poll(() => viewer.selectedAddress()).toBe(hex(lane[lane.indexOf(wait) + 1].vaddr));
  await page.keyboard.press('[');
  await expect.poll(() => viewer.selectedAddress()).toBe(hex(wait.vaddr));

  // Playwright sends each press as an action of its own, and Firefox never counts two of those as a double click.
  await viewer.plot.dispatchEvent('dblclick', { clientX: inside.x, clientY: inside.y });
  await page.locator('.occurrences .row.selected').waitFor();
  await viewer.tab('Overview');
  await page.locator('.overview .whole').waitFor();
});
