/** The gestures, on synthetic and real traces, against the command line's values. */
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { capture, CORPUS, dump, grouped, hex, scratch, statsRows, view } from './support';

const skinny = CORPUS && join(CORPUS, 'att/gfx950-mxfp4-skinny');
const traces = [
  ['the demo', [capture('demo')]],
  ['the RDNA4 demo', [capture('rdna')]],
  ['a real MI350 trace', CORPUS && [skinny, '--listing', join(skinny, 'expected/stats.csv')]],
  ['a real decoded folder', CORPUS && [join(CORPUS, 'rocprofv3/mi350-attention-4-waves')]],
];

for (const [name, trace] of traces)
  describe.skipIf(!trace)(name, () => {
    let lane, wait, links;

    // The first lane's records, and of them a long wait for memory in the middle of its first wave.
    beforeAll(() => {
      const records = dump(trace, 'records');
      const onLane = (row) => ['se', 'simd', 'slot'].every((key) => row[key] === records[0][key]);
      lane = records.filter(onLane);
      const all = dump(trace, 'waits').filter((link) => onLane(link) && link.wave_begin === lane[0].wave_begin);
      const candidates = all.map((link) => lane[link.wait_index]).filter((record) => record.duration >= 24);
      wait = candidates[candidates.length >> 1];
      links = all.filter((link) => link.wait_index === wait.index);
    });

    async function viewWait(options) {
      const viewer = await view(trace, options);
      await viewer.show(wait.time - 200, wait.time + 400);
      return [viewer, await viewer.pointAt(wait.time + 12, 4)];
    }

    // Neither of the two tests that use this depends on what the trace holds.
    const testOnce = name === traces[0][0] ? test : () => undefined;

    testOnce('wheel, drags and keys zoom and pan', async () => {
      const viewer = await view(trace);
      const { page } = viewer;
      const whole = await viewer.range();
      const pointer = await viewer.pointAt(whole.from + whole.span * 0.6);
      const pointed = await viewer.timeAt(pointer.x);
      let last = whole;
      async function expectChange(factor, shift) {
        await expect.poll(async () => (await viewer.range()).from).not.toBe(last.from);
        const now = await viewer.range();
        expect(now.span / last.span).toBeCloseTo(factor, 5);
        if (shift !== undefined)
          expect((now.from + now.to - last.from - last.to) / 2 / last.span).toBeCloseTo(shift, 4);
        last = now;
      }
      await page.mouse.move(pointer.x, pointer.y);
      for (const [step, factor] of [...Array(8).fill([-100, 0.85]), [100, 1.18]]) {
        await page.mouse.wheel(0, step);
        await expectChange(factor);
      }
      await expect.poll(() => viewer.timeAt(pointer.x)).toBeCloseTo(pointed, 0);
      for (const [key, factor, shift] of [
        ['w', 0.85, 0],
        ['Shift+W', 0.75, 0],
        ['s', 1.18, 0],
        ['Shift+S', 1.35, 0],
        ['a', 1, -0.1],
        ['d', 1, 0.1],
        ['Shift+A', 1, -0.4],
        ['Shift+D', 1, 0.4],
      ]) {
        await page.keyboard.press(key);
        await expectChange(factor, shift);
      }
      const { width } = await viewer.plot.boundingBox();
      for (const [button, pixels] of [
        ['left', 100],
        ['right', -50],
      ]) {
        await viewer.drag(pointer, { ...pointer, x: pointer.x + pixels }, button);
        await viewer.settle();
        await expectChange(1, -pixels / width);
      }
      await page.getByPlaceholder('Search timeline').press('w');
      await page.keyboard.press('Escape');
      await page.keyboard.press('Alt+w');
      await viewer.settle();
      await expect.poll(() => viewer.range()).toEqual(last);
      for (let step = 0; step < 40; step++) await page.keyboard.press('Shift+W');
      await expect.poll(async () => (await viewer.range()).span).toBeCloseTo(10, 4);
      await page.keyboard.press('0');
      await page.keyboard.press('a');
      await viewer.settle();
      await expect.poll(() => viewer.range()).toEqual(whole);
    });

    test('hover, click, the wait arrow, stepping, fitting and history', async () => {
      const [viewer, point] = await viewWait();
      const { page } = viewer;
      await page.mouse.move(point.x, point.y);
      await expect
        .poll(() => viewer.facts('.tooltip'))
        .toMatchObject({
          pc: `${hex(wait.vaddr)} in code object ${wait.code_object}`,
          category: 'IMMED',
          t0: String(wait.time),
          t_end: String(wait.time + wait.duration),
          stall: String(wait.stall),
          where: expect.stringContaining(`SIMD ${wait.simd}, slot ${wait.slot}`),
        });
      await page.mouse.click(point.x, point.y);
      await expect.poll(() => viewer.selectedAddress()).toBe(hex(wait.vaddr));
      const targets = () =>
        page.locator('.arrows .wait').evaluateAll((arrows) => arrows.map((arrow) => arrow.dataset.target).sort());
      await expect.poll(targets).toEqual([...new Set(links.map((link) => hex(link.vaddr)))].sort());
      const newest = links.at(-1);
      await expect
        .poll(() => viewer.row(wait.vaddr).locator('.badge').last().textContent())
        .toContain(`(${newest.count}) ↖ ${hex(newest.vaddr)}`);

      await viewer.tab('Details');
      const start = async () => Number((await viewer.facts('.details')).t0);
      await page.keyboard.press('.');
      await expect.poll(start).toBe(lane[wait.index + 1].time);
      await page.keyboard.press(',');
      await expect.poll(start).toBe(wait.time);
      const before = await viewer.range();
      await page.keyboard.press('f');
      const first = Math.min(...links.map((link) => lane[link.index].time));
      await expect
        .poll(async () => (await viewer.range()).span)
        .toBeCloseTo(Math.max((wait.time + wait.duration - first) * 1.2, 40), 3);
      await page.keyboard.press('[');
      await expect.poll(() => viewer.range()).toEqual(before);
      await page.getByLabel('Back').click();
      await expect.poll(start).toBe(lane[wait.index + 1].time);
      await page.keyboard.press(']');
      await expect.poll(start).toBe(wait.time);
    });

    test('occurrences, by slot and with their period', async () => {
      const [viewer, point] = await viewWait();
      const { page } = viewer;
      await page.mouse.dblclick(point.x, point.y);
      await viewer.settle();
      const hits = statsRows(trace).find((row) => row.vaddr === wait.vaddr).hits;
      await page.getByText(`${grouped(hits)} executions`).waitFor();
      await page.getByLabel('Slot').selectOption({ index: 1 });
      const times = lane.filter((row) => row.vaddr === wait.vaddr).map((row) => row.time);
      await page.getByText(`${grouped(times.length)} executions`).waitFor();
      const second = page.locator('.occurrences .list-rows .row').nth(1);
      await expect
        .poll(async () => (await second.locator('span').allTextContents()).slice(2, 4))
        .toEqual([grouped(times[1]), grouped(times[1] - times[0])]);
      await viewer.settle();
      await second.click();
      await expect.poll(async () => (await viewer.range()).from).toBeCloseTo(times[1] - 0.35 * 600, 3);
      await viewer.tab('Details');
      for (const [key, time] of [
        ['Shift+N', times[0]],
        ['n', times[1]],
      ]) {
        await page.keyboard.press(key);
        await expect.poll(async () => (await viewer.facts('.details')).t0).toBe(String(time));
      }
    });

    test('measuring, and the costs of a range or a wave', async () => {
      const [viewer, point] = await viewWait();
      const { page } = viewer;
      const row = await viewer.reveal(wait.vaddr);
      const costs = () => row.locator('.cost').allTextContents();
      const expected = statsRows(trace).find((each) => each.vaddr === wait.vaddr);
      const texts = (...values) => values.map((value) => (value ? grouped(value) : ''));
      await expect.poll(costs).toEqual(texts(expected.hits, expected.latency, expected.stall, expected.idle));

      const [from, to] = [await viewer.pointAt(wait.time - 2), await viewer.pointAt(wait.time + 298)];
      await viewer.withKey('Control', () => viewer.drag(to, from));
      await expect
        .poll(() => page.locator('.measurement').textContent())
        .toBe(`Δ 300 cycles [${grouped(wait.time - 2)}, ${grouped(wait.time + 298)}]`);
      await page.getByLabel('Costs of').selectOption('range');
      await viewer.settle();
      await expect.poll(async () => Number((await costs())[0])).toBeLessThan(expected.hits / 2);
      await viewer.withKey('Control', () => page.mouse.click(from.x, from.y));
      await expect.poll(() => page.locator('.measurement').count()).toBe(0);

      await page.mouse.click(point.x, point.y);
      await page.getByLabel('Costs of').selectOption('wave');
      const own = lane.filter((each) => each.vaddr === wait.vaddr && each.wave_begin === wait.wave_begin);
      await expect
        .poll(async () => (await costs()).slice(0, 2))
        .toEqual(
          texts(
            own.length,
            own.reduce((sum, each) => sum + each.duration, 0),
          ),
        );
    });

    testOnce('markers and colours outlast a restart, and the URL restores the view', async () => {
      const home = scratch();
      const [first, point] = await viewWait({ home, deviceScaleFactor: 2 });
      const markers = (viewer) => viewer.plot.getAttribute('data-markers');
      for (const [time, expected] of [
        [100, [100]],
        [200, [100, 200]],
        [101, [200]],
      ]) {
        const { x, y } = await first.pointAt(wait.time + time);
        await first.withKey('Alt', () => first.page.mouse.click(x, y));
        await expect.poll(() => markers(first)).toBe(expected.map((each) => wait.time + each).join(' '));
      }
      await expect.poll(() => first.colorAt({ ...point, y: point.y + 2 })).toBe('#c3cfdf');
      await first.page.getByRole('button', { name: 'Colors' }).click();
      const saved = first.page.waitForResponse((response) => response.request().postData().includes('#102030'));
      await first.page.getByLabel('IMMED').fill('#102030');
      await saved;
      await first.page.keyboard.press('Escape');
      await expect.poll(() => first.colorAt({ ...point, y: point.y + 2 })).toBe('#102030');
      await first.page.mouse.click(point.x, point.y);
      await expect.poll(() => first.page.url()).toContain('select=');
      first.program.kill();

      const second = await view(trace, { home, hash: new URL(first.page.url()).hash, colorScheme: 'dark' });
      await expect.poll(() => second.range()).toEqual(await first.range());
      await expect.poll(() => markers(second)).toBe(String(wait.time + 200));
      await expect.poll(() => second.selectedAddress()).toBe(hex(wait.vaddr));
      const inside = { x: point.x, y: point.y + 2 };
      await expect.poll(() => second.colorAt(inside)).toBe('#102030');
      await second.page.getByRole('button', { name: 'Colors' }).click();
      await second.page.getByText('Reset defaults').click();
      await expect.poll(() => second.colorAt(inside)).toBe('#39465a');
    });
  });
