/** Several tabs on one program, long queries, and a program that was restarted. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { capture, CORPUS, PROGRAM, scratch, view, Viewer } from './support';

const baseOf = (page) => page.url().split('#')[0];
const hashOf = (page) => new URL(page.url()).hash;
const pick = (viewer, index) => viewer.page.getByLabel('View').selectOption({ index });

/** Asks as another tab would, without the cost of a page. */
async function askAs(tab, url, query, members = {}) {
  const response = await fetch(`${url}query`, { method: 'POST', body: JSON.stringify({ ...members, query, tab }) });
  const reply = Buffer.from(await response.arrayBuffer());
  return JSON.parse(reply.subarray(4, 4 + reply.readUInt32LE()));
}

function manyDispatches(count) {
  const folder = scratch();
  cpSync(capture('demo'), folder, { recursive: true });
  for (const name of readdirSync(folder).filter((each) => each.endsWith('_1.att')))
    for (let dispatch = 2; dispatch <= count; dispatch++)
      copyFileSync(join(folder, name), join(folder, name.replace('_1.att', `_${dispatch}.att`)));
  return folder;
}

async function hover(viewer) {
  const { from, span } = await viewer.range();
  const { x, y } = await viewer.pointAt(from + span / 2);
  await viewer.page.mouse.move(x + 3, y);
  await viewer.page.mouse.move(x, y);
  await viewer.settle();
}

/** Zooms in and selects a slice. Gives a function that tells what the tab shows. */
async function makeOwn(viewer) {
  await viewer.page.keyboard.press('w');
  await viewer.page.keyboard.press('/');
  await viewer.page.keyboard.type('s_');
  await viewer.page.keyboard.press('Enter');
  await viewer.page.evaluate(() => document.activeElement.blur());
  await expect.poll(() => hashOf(viewer.page)).toMatch(/range=.*select=/);
  await viewer.settle();
  return async () => ({
    view: await viewer.page.getByLabel('View').inputValue(),
    range: await viewer.range().then(({ from, to }) => [from, to].map(Math.round)),
    select: new URLSearchParams(hashOf(viewer.page).slice(1)).get('select'),
    viewInUrl: new URLSearchParams(hashOf(viewer.page).slice(1)).get('view'),
  });
}

async function checkTwoTabs(first, otherView) {
  const look = await makeOwn(first);
  const before = await look();
  const page = await first.page.context().newPage();
  await page.goto(baseOf(first.page));
  const second = await new Viewer(page).ready();
  await pick(second, otherView);
  await expect.poll(() => hashOf(page)).toContain(`view=${otherView}`);
  await second.ready();
  await first.page.bringToFront();
  await hover(first);
  expect(before.view).not.toBe(String(otherView));
  expect(await look()).toEqual(before);
  expect(await page.getByLabel('View').inputValue()).toBe(String(otherView));
  return { look, before, second };
}

test('each tab keeps its own view, also after that was dropped to make room', async () => {
  const first = await view([manyDispatches(6)], { hash: '#view=1' });
  const url = baseOf(first.page);
  const { look, before, second } = await checkTwoTabs(first, 2);
  expect(before.view).toBe('1');

  // A tab that closes says so, and its view goes with the next pick.
  const { generation: ofSecond } = await askAs(1, url, 'status', { shows: 2 });
  await second.page.goto('about:blank');
  await expect
    .poll(async () => {
      await askAs(1, url, 'selectView', { view: 2 });
      return (await askAs(1, url, 'status')).generation;
    })
    .not.toBe(ofSecond);

  // The program holds four views.
  const { generation: ofFirst } = await askAs(9, url, 'status', { shows: 1 });
  for (const shows of [0, 3, 4, 5])
    await expect.poll(async () => (await askAs(10 + shows, url, 'status', { shows })).state).toBe('done');
  expect(await askAs(9, url, 'tracks', { generation: ofFirst })).toEqual({ stale: true });
  const restoresSelection = first.page.waitForResponse((response) =>
    response.request().postData()?.includes('"query":"slice"'),
  );
  await hover(first);
  await restoresSelection;
  await first.ready();
  await expect.poll(look).toEqual(before);
  await first.page.keyboard.press('0');
  await expect.poll(() => hashOf(first.page)).not.toContain('range=');
  expect(await look()).toMatchObject({ select: before.select, viewInUrl: '1' });
});

test('a saved view is restored although the program has begun with another, as it does in an editor', async () => {
  const viewer = await view([manyDispatches(2)], { waits: false });
  const url = baseOf(viewer.page);
  await viewer.page.goto('about:blank');
  await viewer.page.route('**/query', (route) =>
    route.continue({ postData: { ...route.request().postDataJSON(), shows: 0 } }),
  );
  await viewer.page.goto(`${url}#view=1&range=2000_4000`);
  await expect.poll(() => viewer.range()).toMatchObject({ from: 2000, to: 4000 });
  expect(await viewer.page.getByLabel('View').inputValue()).toBe('1');
});

test.skipIf(!CORPUS)('two tabs show two dispatches of a real run', async () => {
  const folder = join(CORPUS, 'att/gfx950-torch');
  const listings = [1, 2, 6].flatMap((each) => ['--listing', join(folder, `expected/stats_${each}.csv`)]);
  await checkTwoTabs(await view([folder, ...listings], { hash: '#view=1' }), 2);
});

test('a long filter shows how far it is, holds up no frame, and stops when another is typed', async () => {
  const viewer = await view([capture('many.ktrace')]);
  const { page } = viewer;
  await viewer.tab('Events');
  const count = page.locator('.row-count');
  const all = await count.textContent();

  // The second slice of the first filter waits here, which makes that filter as long as the test needs.
  const asked = [];
  let openGate;
  const gate = new Promise((resolve) => (openGate = resolve));
  await page.route('**/query', async (route) => {
    const { query, filter } = route.request().postDataJSON();
    if (query === 'table') asked.push(filter);
    if (query === 'table' && asked.length === 2) await gate;
    await route.continue();
  });
  await page.getByPlaceholder('Filter rows').fill('absent');
  await expect.poll(() => page.locator('.row-count').textContent()).toMatch(/^Filtering, [1-9]\d?%/);
  const frame = page.waitForResponse((response) => response.request().postData()?.includes('"query":"frame"'));
  await viewer.plot.hover();
  await page.mouse.wheel(0, -200);
  expect((await frame).ok()).toBe(true);

  await page.getByPlaceholder('Filter rows').fill('PERF_Event');
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
  openGate();
  await expect.poll(() => asked.length).toBeGreaterThan(3);
  await page.locator('.row-count', { hasText: /^[\d,]+ rows$/ }).waitFor();
  await viewer.settle();
  expect(asked.filter((filter) => filter === 'absent')).toHaveLength(2);
  let reply;
  do reply = await askAs(1, baseOf(page), 'table', { table: 0, filter: 'PERF_Event' });
  while (reply.progress);
  expect(await count.textContent()).toBe(`${reply.count.toLocaleString('en-US')} rows`);
  expect(await count.textContent()).not.toBe(all);
});

test('after a restart on the same port, an open tab and a bookmark get their view back', async () => {
  const viewer = await view([capture('demo')]);
  await viewer.show(2000, 4000);
  const bookmark = viewer.page.url();
  const page = await viewer.page.context().newPage();
  await page.goto(bookmark);
  const openTab = await new Viewer(page).ready();
  await viewer.page.close();

  viewer.program.kill();
  await once(viewer.program, 'exit');
  const alertAfterHover = () => hover(openTab).then(() => page.getByRole('alert').allTextContents());
  await expect.poll(alertAfterHover).toEqual([expect.stringContaining('has stopped')]);
  const words = ['view', capture('demo'), '--no-open', '--port', new URL(bookmark).port];
  const program = spawn(PROGRAM, words, { env: { ...process.env, XDG_DATA_HOME: scratch() } });
  onTestFinished(() => program.kill());
  const url = String(await once(program.stdout, 'data')).trim();
  await expect.poll(alertAfterHover).toEqual([expect.stringContaining('has been restarted')]);

  const paste = async (text) => {
    await page.getByLabel('New URL').fill(text);
    await page.getByLabel('New URL').press('Enter');
  };
  const expectViewBack = async () => {
    await page.waitForURL((now) => now.href.startsWith(url));
    await openTab.ready();
    expect(await openTab.range()).toMatchObject({ from: 2000, to: 4000 });
  };
  await paste(url);
  await expectViewBack();

  expect((await page.goto(bookmark)).status()).toBe(403);
  await page.getByText('from an earlier run').waitFor();
  for (const [text, complaint] of [
    [bookmark, 'That is the old URL'],
    [url.slice(0, -5), 'not the whole URL'],
    ['javascript:alert(1)', 'not the whole URL'],
  ]) {
    await paste(text);
    await page.getByText(complaint).waitFor();
  }
  expect(page.url()).toBe(bookmark);
  await paste(`  ${url}#tab=Details `);
  await expectViewBack();
});

test('a baseline of another family gets a note', async () => {
  const { page } = await view([capture('demo'), '--baseline', capture('events')]);
  expect(await page.locator('.notes .warning').allTextContents()).toEqual([
    expect.stringMatching(/^The baseline is ignored: .*events is of another family/),
  ]);
});
