/** Where the rows of tables lead, and that tables, flame graphs and call trees stay as they were left. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { xctraceXml } from './profiles';
import { capture, CORPUS, run, scratch, view } from './support';

const rows = ({ page }) => page.locator('.table .list-rows .row');
const cellsOf = (row) => row.getByRole('gridcell').allTextContents();
const shownRows = (viewer) => rows(viewer).allTextContents();
const tab = async (viewer, name) => {
  await viewer.page.getByRole('tab', { name, exact: true }).dispatchEvent('click');
  await viewer.settle();
};

async function click(viewer, locator) {
  await locator.click({ position: { x: 10, y: 8 } });
  await viewer.settle();
}

async function filter(viewer, text) {
  await viewer.page.getByPlaceholder('Filter rows').fill(text);
  await viewer.settle();
}

async function scrollTo(viewer, selector, place) {
  await viewer.page.locator(selector).evaluate((element, place) => element.scrollTo(place), place);
  await viewer.settle();
}

/** The location is saved a moment after the last change, which must be one that `part` shows. */
async function reload(viewer, part) {
  await expect.poll(() => decodeURIComponent(viewer.page.url())).toMatch(part);
  await viewer.page.reload();
  await viewer.ready();
}

async function expectDetailsOfRowWithoutSlice(viewer, withSlice, without) {
  await filter(viewer, withSlice);
  await click(viewer, rows(viewer).first());
  await expect.poll(() => viewer.page.url()).toContain('select=');
  await filter(viewer, without);
  await click(viewer, rows(viewer).nth(1));
  const cells = await cellsOf(rows(viewer).nth(1));
  expect(Object.values(await viewer.facts('.picked-row')).slice(0, cells.length)).toEqual(cells);
  await expect.poll(() => viewer.page.url()).not.toContain('select=');
}

test('Details has the row that was clicked, and every table leads somewhere', async () => {
  const trace = capture('apple.atrc');
  const stats = JSON.parse(run('stats', trace, '--format', 'json'));
  const viewer = await view([trace], { hash: '#tab=Events' });
  const { page } = viewer;
  const lead = () => page.locator('.row-lead h2, .row-lead .slice-title').allTextContents();
  await expectDetailsOfRowWithoutSlice(viewer, 'fsync(', 'MACH_SCHED');
  await page.keyboard.press('[');
  await expect.poll(async () => (await viewer.facts('.picked-row')).Event).toBe('fsync');

  await tab(viewer, 'System calls');
  const fsync = stats.system_calls.find(({ name }) => name === 'fsync');
  await click(viewer, rows(viewer).filter({ hasText: 'fsync' }));
  expect(await lead()).toEqual(['Its longest call', 'fsync']);
  expect(parseFloat((await viewer.facts('.row-lead')).duration)).toBeCloseTo(fsync.longest_ns / 1000, 0);
  expect((await viewer.range()).span).toBeLessThan(20 * fsync.longest_ns);
  await click(viewer, page.getByRole('button', { name: 'All its calls' }));
  expect(await page.locator('.row-count').textContent()).toBe(`${fsync.count} rows`);
  expect(Number((await cellsOf(rows(viewer).first()))[1])).toBeCloseTo(fsync.longest_ns / 1000, 2);

  await tab(viewer, 'CPU time');
  const app = stats.processes.find(({ process }) => process.startsWith('Photos'));
  const total = page.locator('.row.total', { hasText: app.process });
  expect((await cellsOf(total)).slice(1, 3)).toEqual(['all threads', (app.time_ns / 1000).toFixed(3)]);
  await click(viewer, total);
  expect((await viewer.facts('.row-lead')).thread).toContain(app.process);

  await tab(viewer, 'Hottest addresses');
  await click(viewer, rows(viewer).first());
  expect((await lead())[0]).toBe('The guessed call that holds its longest range');
  await page.keyboard.press('.');
  await expect.poll(() => page.locator('.picked-row').count()).toBe(0);

  // A row without a slice and the link of a report each replace the other's marks, and Esc clears one at a time.
  const marks = async () => ({
    rows: await page.locator('.picked-row').count(),
    measurements: await page.locator('.measurement').count(),
    tracks: await page.locator('.track-name.current').allTextContents(),
  });
  await tab(viewer, 'Events');
  await click(viewer, page.locator('.only-value'));
  await filter(viewer, 'MACH_SCHED');
  await click(viewer, rows(viewer).first());
  const { track } = await viewer.facts('.row-lead');
  await tab(viewer, 'Overview');
  await click(viewer, page.locator('.overview').getByRole('cell', { name: 'ulock_wait' }).first());
  await tab(viewer, 'Events');
  const ofLink = await marks();
  expect(ofLink).toEqual({ rows: 0, measurements: 1, tracks: [expect.not.stringContaining(track)] });
  await click(viewer, rows(viewer).first());
  expect(await marks()).toEqual({ rows: 1, measurements: 1, tracks: [track] });
  await page.keyboard.press('Escape');
  await expect.poll(marks).toMatchObject({ rows: 0, measurements: 1 });
});

test.skipIf(!CORPUS)('a real event without a slice has its own details', async () => {
  const viewer = await view([join(CORPUS, 'kdebug/real-ios-v2-coreprofile/trace.kdebug')], { hash: '#tab=Events' });
  await expectDetailsOfRowWithoutSlice(viewer, 'DBG_DYLD_TIMING', 'PERF_THD_CSwitch');
});

test("each table's filter, order and scroll, and each flame graph's zoom, outlive their tab and a reload", async () => {
  const viewer = await view([capture('apple.atrc')], { hash: '#tab=Logs' });
  const { page } = viewer;
  const boxes = () => page.locator('.flame div').evaluateAll((all) => all.map((box) => box.title + box.style.width));
  const tableView = async () => [
    await page.getByPlaceholder('Filter rows').inputValue(),
    await page.getByRole('grid').evaluate(({ scrollLeft, scrollTop }) => [scrollLeft, scrollTop]),
    await shownRows(viewer),
  ];
  const views = { Logs: tableView, 'Flame graph': boxes, 'CPU Trace': boxes, Events: tableView };
  const [left, whole] = [{}, {}];

  await filter(viewer, 'a&b=1 µ');
  left.Logs = await tableView();
  for (const name of ['Flame graph', 'CPU Trace']) {
    await tab(viewer, name);
    whole[name] = await boxes();
    await page.locator('.flame div:not([title$="100.0%"])').first().click();
    await viewer.settle();
    left[name] = await boxes();
    expect(left[name]).not.toEqual(whole[name]);
  }
  await tab(viewer, 'Events');
  await filter(viewer, 'Photos');
  await click(viewer, page.getByRole('columnheader', { name: 'Duration' }));
  await click(viewer, rows(viewer).nth(2));
  await scrollTo(viewer, '.table .list', { top: 9000, left: 40 });
  left.Events = await tableView();
  expect(left.Events.slice(0, 2)).toEqual(['Photos', [40, 9000]]);
  const details = await viewer.facts('.picked-row');

  async function expectAllAsLeft() {
    for (const [name, shown] of Object.entries(views)) {
      await tab(viewer, name);
      expect(await shown(), name).toEqual(left[name]);
    }
    expect(await viewer.facts('.picked-row')).toEqual(details);
  }
  await expectAllAsLeft();
  await reload(viewer, /tab=Events.*Events.top=9000.*Events.left=40/);
  await expect.poll(tableView).toEqual(left.Events);
  await expectAllAsLeft();

  // A location of another trace names things that this one lacks.
  const foreign = { tables: 'Logs.up=Size&Logs.top=900', flames: 'CPU Trace.focus=99999', picked: '99999_Logs' };
  await page.evaluate((members) => (location.hash = new URLSearchParams({ tab: 'Logs', ...members })), foreign);
  await expect.poll(() => rows(viewer).count()).toBe(14);
  await tab(viewer, 'CPU Trace');
  expect(await boxes()).toEqual(whole['CPU Trace']);
  expect(await page.getByRole('alert').count()).toBe(0);
});

test('a filter that takes a while shows its progress, and never the rows of the one before', async () => {
  const viewer = await view([capture('apple.atrc')], { hash: '#tab=Events' });
  const count = viewer.page.locator('.row-count');
  // The trace is too small to take more than one slice of work, so the first reply is replaced by an unfinished one.
  await viewer.page.evaluate(() => {
    const { fetch } = window;
    const json = new TextEncoder().encode('{"count":7,"rows":[],"progress":{"stage":"filtering","share":0.25}}');
    const unfinished = new Blob([new Uint32Array([json.length]), json]);
    let asked = 0;
    window.fetch = async (url, options) => {
      if (!options.body.includes('fsync(') || asked > 1) return fetch(url, options);
      await new Promise((resolve) => (window.answer = resolve));
      return asked++ === 0 ? new Response(unfinished) : fetch(url, options);
    };
  });
  const answer = async () => {
    await viewer.page.waitForFunction(() => window.answer);
    await viewer.page.evaluate(() => (window.answer = window.answer()));
  };
  await filter(viewer, 'fsync(');
  expect([await count.textContent(), await rows(viewer).count()]).toEqual(['', 0]);
  await answer();
  await expect.poll(() => count.textContent()).toBe('Filtering, 25%: 7 rows so far');
  await answer();
  await expect.poll(() => count.textContent()).toBe('12 rows');
});

test('the call tree keeps its open nodes, its cursor and its scroll', async () => {
  const path = join(scratch(), 'profile.xml');
  const many = Array.from({ length: 60 }, (_, index) => [`main;wide;f${index}`, 1000 + index]);
  writeFileSync(path, xctraceXml([['main;heavy;heavier', 100_000], ['main;light;lighter', 1], ...many]));
  const viewer = await view([path], { hash: '#tab=Call+tree' });
  const { page } = viewer;
  const item = (name) => page.getByRole('treeitem').filter({ has: page.getByText(name, { exact: true }) });
  const shown = async () => [
    await page.locator('.call-tree .list').evaluate(({ scrollTop }) => scrollTop),
    await page.locator('.call-tree .call-name').allTextContents(),
    await page.locator('.call-tree .selected .call-name').textContent(),
    await page.locator('aside').textContent(),
  ];
  await click(viewer, page.getByText('show lighter ones'));
  for (const name of ['heavy', 'light', 'wide']) await click(viewer, item(name).locator('.twisty'));
  await scrollTo(viewer, '.call-tree .list', { top: 10_000 });
  await click(viewer, item('f2'));
  const left = await shown();
  expect([left[0] > 500, left[1].slice(-2), left[2]]).toEqual([true, ['light', 'lighter'], 'f2']);

  await tab(viewer, 'Flame graph');
  await tab(viewer, 'Call tree');
  expect(await shown()).toEqual(left);
  for (const name of ['bottom-up', 'top-down']) await click(viewer, page.getByRole('button', { name }));
  expect(await shown()).toEqual(left);
  await reload(viewer, new RegExp(`tab=Call\\+tree&tree=[^&]*_${left[0]}_`));
  expect(await shown()).toEqual(left);
});

test('the flame graph of inlined code keeps its zoom', async () => {
  const viewer = await view([capture('demo')], { hash: '#tab=Flame+graph' });
  const titles = () => viewer.page.locator('.flame div').evaluateAll((all) => all.map(({ title }) => title));
  const whole = await titles();
  await viewer.page.locator('.flame div[title^="gemm.hip:"]').first().click();
  await viewer.settle();
  const zoomed = await titles();
  expect(zoomed.length).toBeLessThan(whole.length);
  await tab(viewer, 'Disasm');
  await tab(viewer, 'Flame graph');
  expect(await titles()).toEqual(zoomed);
  await reload(viewer, /tab=Flame.*code.focus/);
  expect(await titles()).toEqual(zoomed);
});
