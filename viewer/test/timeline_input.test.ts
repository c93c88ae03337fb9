/** Names at full zoom, markers, the gestures around the plot, Esc, drop-downs and the search. */
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { takeDrawn, watch } from './canvas';
import { capture, CORPUS, dump, statsRows, view } from './support';

const demo = [capture('demo')];
const narrow = { viewport: { width: 900, height: 800 } };
const gemm = CORPUS && join(CORPUS, 'att/gfx950-mxfp4-gemm');
const hasGemm = gemm && existsSync(gemm) && readdirSync(gemm).some((name) => name.endsWith('.out'));
if (!hasGemm) console.warn("NO CODE OBJECTS: the names at full zoom are not tested on the corpus's GEMM");

const fourCycles = (row) => row.duration === 4 && row.category === 'VALU';
const overlapping = (row, before) => row.time < before.time + before.duration && row.vaddr !== before.vaddr;

for (const [name, trace, isWanted] of [
  ['a 4-cycle instruction', demo, fourCycles],
  ['an instruction in a sub-row', [capture('rdna')], overlapping],
  ['a 4-cycle instruction of the real GEMM', hasGemm && [gemm, '--engine', '0'], fourCycles],
])
  test.skipIf(!trace)(`zoomed in fully, ${name} has its name`, async () => {
    const record = dump(trace, 'records').find((row, at, all) => at > 20 && isWanted(row, all[at - 1]));
    const { instruction } = statsRows(trace).find((row) => row.vaddr === record.vaddr);
    const viewer = await view(trace, { ...narrow, hash: `#range=${record.time + 2}_${record.time + 2}` });
    await watch(viewer);
    await viewer.page.setViewportSize({ width: 899, height: 800 });
    const { texts } = await takeDrawn(viewer);
    expect(texts.map((text) => text.slice(0, 8))).toContain(instruction.slice(0, 8));
    expect((await viewer.range()).span).toBe(10);
  });

test('markers are named, renamed, visited and removed, by mouse and by keys', async () => {
  const viewer = await view(demo, narrow);
  const { page } = viewer;
  const { keyboard, mouse } = page;
  const flags = page.locator('.flag');
  const markers = async () => (await viewer.plot.getAttribute('data-markers')).split(' ').filter(Boolean).map(Number);
  async function enter(name, expected) {
    await page.getByLabel('Name of the marker').fill(name);
    await keyboard.press('Enter');
    await expect.poll(() => flags.allTextContents()).toEqual(expected);
  }
  const ruler = await page.locator('.ruler-area').boundingBox();
  const long = '<img src=x> a name that is far too long for its room';
  await mouse.dblclick(ruler.x + 300, ruler.y + 10);
  await enter(long, [long]);
  await keyboard.press('Escape');
  await keyboard.press('m');
  await enter(' middle ', [long, 'middle']);
  const [first, second] = [await flags.first().boundingBox(), await flags.last().boundingBox()];
  expect(first.x).toBeCloseTo(ruler.x + 300, -1);
  expect(first.x + first.width).toBeLessThanOrEqual(second.x);
  expect(first.y).toBeGreaterThanOrEqual(ruler.y + ruler.height);

  await flags.first().click();
  await keyboard.type('not kept');
  await keyboard.press('Escape');
  await page.reload();
  await viewer.ready();
  expect(await flags.allTextContents()).toEqual([long, 'middle']);
  const [early, late] = await markers();
  await viewer.show(early - 300, early - 100);
  for (const [key, time] of [
    ['j', early],
    ['j', late],
    ['Shift+J', early],
  ]) {
    await keyboard.press(key);
    await expect.poll(async () => (await viewer.range()).from).toBe(time - 100);
  }
  await keyboard.press('Enter');
  await enter('start', ['start']);
  await keyboard.press('Delete');
  await expect.poll(markers).toEqual([late]);
  await keyboard.press('j');
  await flags.click();
  await page.getByRole('button', { name: 'Remove' }).click();
  await expect.poll(markers).toEqual([]);
  expect(await page.locator('.marker-row').count()).toBe(0);
});

test('the ruler and the headings take the gestures, Esc clears one thing at a time, and a drop-down passes keys on', async () => {
  const viewer = await view(demo);
  const { page } = viewer;
  const heading = page.locator('.group').first();
  const measurement = page.locator('.measurement');
  const markerCount = async () => (await viewer.plot.getAttribute('data-markers')).split(' ').filter(Boolean).length;

  // The last tick has no room for its number, of which a part would read as another.
  await page.locator('.ruler-area canvas').evaluate((canvas) => {
    window.numbers = [];
    canvas.getContext('2d').fillText = (text) => window.numbers.push(text);
  });
  await viewer.show(20_100, 30_100);
  expect(await page.evaluate(() => window.numbers.at(-1))).toBe('29,000');
  // The same goes for a number under the measurement's label.
  await page.evaluate(() => {
    window.numbers = [];
    location.hash = 'tab=Disasm&range=20100_30100&measure=24000_26000';
  });
  await measurement.waitFor();
  await viewer.settle();
  const numbers = await page.evaluate(() => window.numbers);
  expect(numbers.slice(numbers.lastIndexOf('21,000'))).toEqual(expect.not.arrayContaining(['25,000']));
  expect(numbers.at(-1)).toBe('29,000');
  await page.keyboard.press('0');
  await viewer.settle();

  for (const [index, element] of [page.locator('.ruler-area'), heading].entries()) {
    const point = { x: 600 + 200 * index, y: (await element.boundingBox()).y + 8 };
    const moved = { ...point, x: point.x + 30 };
    const before = await viewer.range();
    await page.mouse.move(point.x, point.y);
    await page.mouse.wheel(0, -100);
    await expect.poll(async () => (await viewer.range()).span).toBeCloseTo(before.span * 0.85, 3);
    const grabbed = await viewer.timeAt(point.x);
    await viewer.drag(point, moved);
    await expect.poll(() => viewer.timeAt(moved.x)).toBeCloseTo(grabbed, 0);
    await viewer.withKey('Control', () => viewer.drag(point, moved));
    await expect.poll(() => measurement.textContent()).toContain(`${Math.round(grabbed).toLocaleString('en-US')}]`);
    await viewer.withKey('Alt', () => page.mouse.click(point.x, point.y));
    await expect.poll(markerCount).toBe(index + 1);
  }
  for (const [act, isOpen] of [
    [() => undefined, 'true'],
    [() => heading.click(), 'false'],
    [() => heading.press('Enter'), 'true'],
  ]) {
    await act();
    await viewer.settle();
    expect(await heading.getAttribute('aria-expanded')).toBe(isOpen);
  }

  await viewer.tab('Disasm');
  const costs = page.getByLabel('Costs of');
  const before = await viewer.range();
  await costs.press('s');
  await expect.poll(async () => (await viewer.range()).span).toBeCloseTo(before.span * 1.18, 3);
  expect(await costs.evaluate((list) => list.selectedIndex)).toBe(0);
  await costs.press('ArrowDown');
  expect(await costs.evaluate((list) => list.selectedIndex)).toBe(1);

  const point = await viewer.pointAt(await viewer.timeAt(700));
  await page.mouse.click(point.x, point.y);
  await page.locator('.track-name.current').waitFor();
  await page.keyboard.press('?');
  const counts = () =>
    Promise.all(['.sheet', '.track-name.current', '.measurement'].map((each) => page.locator(each).count()));
  await expect.poll(counts).toEqual([1, 1, 1]);
  for (const expected of [
    [0, 1, 1],
    [0, 0, 1],
    [0, 0, 0],
  ]) {
    await page.keyboard.press('Escape');
    await expect.poll(counts).toEqual(expected);
  }
});

test('the search finds an argument, goes on while the program asks for it, and stops when the text changes', async () => {
  const viewer = await view([capture('apple.atrc')]);
  const { page } = viewer;
  const box = page.getByPlaceholder('Search timeline');
  const path = 'Caches/3.jpg';
  // The trace is too short for a pause, so the first reply to each search is made one. The program answers the rest.
  const resumed = [];
  let release = () => undefined;
  await page.route('**/query', async (route) => {
    const { query, text, resume } = route.request().postDataJSON();
    if (query === 'find' && resume) resumed.push(text);
    if (query !== 'find' || resume) return route.continue();
    if (text === 'abandoned') await new Promise((resolve) => (release = resolve));
    const json = Buffer.from(JSON.stringify({ resume: { start: -1, track: 0, level: 0, index: 0 } }));
    await route.fulfill({ body: Buffer.concat([Buffer.from(Uint32Array.of(json.length).buffer), json]) });
  });
  await box.fill('abandoned');
  await Promise.all([page.waitForRequest((request) => request.postData()?.includes('abandoned')), box.press('Enter')]);
  await box.fill(path);
  release();
  await box.press('Enter');
  await expect.poll(() => page.locator('.details').textContent()).toContain(path);
  expect(resumed).toEqual([path]);

  // Nanoseconds zoom as far as cycles do.
  await box.press('Escape');
  await page.keyboard.press('f');
  for (let step = 0; step < 40; step++) await page.keyboard.press('Shift+W');
  await expect.poll(async () => (await viewer.range()).span).toBeCloseTo(10, 3);
});
