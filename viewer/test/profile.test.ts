/** The call tree, the flame graph and the source pane of a profile, and the tables of an Instruments bundle. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { xctraceXml } from './profiles';
import { capture, run, scratch, view } from './support';

const SOURCE_ROOT = 'tests/apple/writer';
const SAMPLES = [
  ['main;draw;blit', 50],
  ['main;draw', 10],
  ['main;load;blit', 15],
  ['main;load;<b>parse</b>', 25],
];

function profileOf(samples) {
  const path = join(scratch(), 'profile.xml');
  writeFileSync(path, xctraceXml(samples));
  return [path];
}

async function callTree(trace, options) {
  const viewer = await view(trace, options);
  await viewer.tab('Call tree');
  return viewer;
}

/** Each row as its name, indented by its level, then its total and its own weight with their shares. */
const outline = ({ page }) =>
  page.getByRole('treeitem').evaluateAll((rows) =>
    rows.map((row) => {
      const figures = [...row.querySelectorAll('.number')].map((cell) => cell.textContent || '-');
      return `${' '.repeat(row.ariaLevel - 1)}${row.querySelector('.call-name').textContent} ${figures.join(' ')}`;
    }),
  );
const names = async (viewer) => (await outline(viewer)).map((row) => /^ *\S+/.exec(row)[0]);
const current = ({ page }) => page.locator('.call-tree .selected .call-name').textContent();
const button = ({ page }, name) => page.getByRole('button', { name, exact: true });
const flameTitles = ({ page }) => page.locator('.flame div').evaluateAll((all) => all.map(({ title }) => title));

test('the call tree opens along the heaviest path, and bottom-up lists callers', async () => {
  const viewer = await callTree(profileOf(SAMPLES));
  await expect
    .poll(() => outline(viewer))
    .toEqual([
      'all 100.0 ms 100.0% - -',
      ' main 100.0 ms 100.0% - -',
      '  draw 60.00 ms 60.0% 10.00 ms 10.0%',
      '   blit 50.00 ms 50.0% 50.00 ms 50.0%',
      '  load 40.00 ms 40.0% - -',
    ]);
  expect(await current(viewer)).toBe('blit');
  expect(await button(viewer, 'only running').count()).toBe(0);

  await button(viewer, 'bottom-up').click();
  await viewer.settle();
  await viewer.page.getByRole('treeitem', { name: 'blit' }).locator('.twisty').click();
  await expect
    .poll(() => outline(viewer))
    .toEqual([
      'all 100.0 ms 100.0% - -',
      ' blit 65.00 ms 65.0% 65.00 ms 65.0%',
      '  draw - - 50.00 ms 50.0%',
      '  load - - 15.00 ms 15.0%',
      ' <b>parse</b> 25.00 ms 25.0% 25.00 ms 25.0%',
      ' draw 60.00 ms 60.0% 10.00 ms 10.0%',
    ]);

  // A row of the overview selects its function among all samples, and "back" undoes all of that.
  const { page } = viewer;
  await page.evaluate(() => (location.hash = 'measure=0_500000&tab=Overview'));
  await page.locator('.overview').getByRole('cell', { name: 'draw' }).click();
  await expect.poll(() => current(viewer)).toBe('draw');
  expect(await outline(viewer)).toContain(' draw 60.00 ms 60.0% 10.00 ms 10.0%');
  expect(await page.locator('.measurement').count()).toBe(0);
  await page.keyboard.press('[');
  await page.locator('.overview').getByText('The heaviest functions').click();
  await page.locator('.report[data-section=cpu]').waitFor();
  await page.keyboard.press('[');
  await page.locator('.overview').waitFor();
  expect(await page.locator('.measurement').count()).toBe(1);

  // A location without a tab is older than the overview, which is why every newer one names its tab.
  await page.evaluate(() => (location.hash = 'range=0_2000000'));
  await expect.poll(() => page.getByRole('tab', { selected: true }).textContent()).toBe('Explain');
});

test('a row of the table of versions compares the trace with that version', async () => {
  const [first, second, last] = [25, 50, 100].flatMap((weight) => profileOf([['main', weight]]));
  const { page } = await view([last, '--baseline', first, '--baseline', second], { hash: '' });
  await page.getByText(`Before: ${second}`).waitFor();
  await page.getByRole('cell', { name: first }).click();
  await page.getByText(`Before: ${first}`).waitFor();
  await expect.poll(() => page.url()).toContain('against=1');
  await page.keyboard.press('[');
  await page.getByText(`Before: ${second}`).waitFor();
});

test('the keys move through the call tree, and open and close it', async () => {
  const viewer = await callTree(profileOf(SAMPLES));
  await viewer.page.getByRole('tree').focus();
  const press = async (key) => {
    await viewer.page.keyboard.press(key);
    await viewer.settle();
    return current(viewer);
  };
  expect([await press('ArrowLeft'), await press('ArrowLeft')]).toEqual(['draw', 'draw']);
  expect(await names(viewer)).toEqual(['all', ' main', '  draw', '  load']);
  expect([await press('ArrowDown'), await press('ArrowRight')]).toEqual(['load', 'load']);
  expect([await press('ArrowRight'), await press('End'), await press('Home')]).toEqual(['<b>parse</b>', 'blit', 'all']);
  expect(await press('*')).toBe('blit');
  expect(await names(viewer)).toEqual(['all', ' main', '  draw', '   blit', '  load', '   <b>parse</b>', '   blit']);
});

test('calls that are too light for the first reply can still be reached', async () => {
  const viewer = await callTree(
    profileOf([
      ['main;heavy', 100_000],
      ['main;light;lighter', 1],
    ]),
  );
  await viewer.page.getByText('show lighter ones').click();
  await viewer.page.getByRole('treeitem', { name: 'light' }).dblclick();
  await expect.poll(() => names(viewer)).toEqual(['all', ' main', '  heavy', '  light', '   lighter']);
  expect(await viewer.page.locator('.row.rest').count()).toBe(0);
});

test('the end of a very deep path is in sight', async () => {
  const stack = Array.from({ length: 300 }, (_, depth) => `f${depth}`);
  const viewer = await callTree(profileOf([[stack.join(';'), 1]]));
  await expect.poll(() => current(viewer)).toBe('f299');
  const name = await viewer.page.locator('.selected .call-name').boundingBox();
  const pane = await viewer.page.getByRole('tree').boundingBox();
  expect(name.width).toBeGreaterThan(20);
  expect(name.x + name.width).toBeLessThan(pane.x + pane.width);
});

test('the range, the threads and the state narrow both the tree and the flame graph, and survive a reload', async () => {
  // The demo's main thread sorts from 1,200 ms, and is blocked from 1,620 to 1,760 ms.
  const viewer = await view([capture('apple.trace')], { hash: '#measure=1200000000_1760000000' });
  const { page } = viewer;
  const whole = async () => (await flameTitles(viewer))[0];
  await viewer.tab('Flame graph');
  expect(await page.locator('.profile-range').textContent()).toBe('measured range, 1.200 s to 1.760 s');
  await button(viewer, 'all 3 threads ▾').click();
  await page.getByRole('checkbox', { name: 'Main Thread' }).check();
  await page.keyboard.press('Escape');
  await expect.poll(whole).toBe('all\n560.0 ms, 100.0%');
  await button(viewer, 'only running').click();
  await expect.poll(whole).toBe('all\n420.0 ms, 100.0%');

  await viewer.tab('Call tree');
  await button(viewer, 'bottom-up').click();
  await expect.poll(() => page.url()).toContain('inverted=on');
  await page.reload();
  await expect.poll(async () => (await outline(viewer))[0]).toBe('all 420.0 ms 100.0% - -');
  expect(await page.getByTitle('Choose threads').textContent()).toBe('Main Thread 7001');

  await page.evaluate(() => (location.hash = 'tab=Call+tree&measure=1700000000_1710000000&threads=0&running=on'));
  await page.getByText('These threads have no samples in this range.').waitFor();
  await button(viewer, 'Whole trace').click();
  await page.getByRole('tree').waitFor();
});

test("a function's source has the weights of `stats`, and without the file its lines are still listed", async () => {
  const trace = capture('apple.trace');
  const line =
    1 +
    readFileSync(join(SOURCE_ROOT, 'gallery.swift'), 'utf8')
      .split('\n')
      .findIndex((text) => text.includes('source.neighbours'));
  const milliseconds = parseFloat(
    run('stats', trace, '--by', 'line')
      .split('\n')
      .find((row) => row.includes(`gallery.swift:${line}`)),
  );
  for (const flags of [['--source-root', SOURCE_ROOT], []]) {
    const viewer = await callTree([trace, ...flags], { hash: '#inverted=on' });
    const { page } = viewer;
    const call = page.getByRole('treeitem', { name: 'Thumbnailer.average' });
    expect(await call.locator('.remark, .call-image').allTextContents()).toEqual(['inlined', 'Gallery']);
    await call.click();
    const row = page.locator('.source .row.selected');
    expect(await row.getAttribute('data-line')).toBe(String(line));
    expect((await row.locator('.weight').allTextContents()).map(parseFloat)).toEqual([milliseconds, milliseconds]);
    expect(await row.textContent()).toContain(flags.length ? 'source.neighbours(of: point)' : 'Thumbnailer.average');
    expect(await page.locator('.missing', { hasText: '--source-root' }).count()).toBe(flags.length ? 0 : 1);

    await page.getByRole('treeitem', { name: 'nanov2_allocate' }).click();
    await page.getByText('no source lines for nanov2_allocate').waitFor();
  }
});

test('many tables share a tab, and a row brings back the details', async () => {
  const viewer = await view([capture('apple.trace.zip')]);
  const { page } = viewer;
  expect(await page.getByRole('tab').allTextContents()).toEqual([
    'Overview',
    'Explain',
    'Call tree',
    'Flame graph',
    'Tables',
  ]);
  await button(viewer, 'Source').click();
  await viewer.tab('Tables');
  await page.getByLabel('Table').selectOption('os-log');
  await page.getByText('saved the index').click();
  await expect.poll(() => viewer.facts('.details')).toMatchObject({ message: 'saved the index' });
});

test('a finding that names no thread measures its range for the call tree', async () => {
  const viewer = await view([capture('apple.trace')], { hash: '#tab=Explain' });
  await button(viewer, 'Launch').click();
  await viewer.page.locator('.report tr.link', { hasText: /static/i }).click();
  await viewer.tab('Call tree');
  expect(await viewer.page.locator('.profile-range').textContent()).toBe('measured range, 70 ms to 310 ms');
  await expect.poll(async () => (await outline(viewer))[0]).toBe('all 240.0 ms 100.0% - -');
});
