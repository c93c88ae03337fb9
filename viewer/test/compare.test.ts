/** The typical iteration, Diff and Side by side. tests/gpu/two_versions.py has the two synthetic kernels. */
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { changesOf, firstLinesOfChanges, rowOfLine, rowsOf, wordsAgainst } from '../src/code/sideBySide';
import { rowsOfPass } from '../src/iteration/pieces';
import { capture, CORPUS, grouped, hex, run, view } from './support';

const [BEFORE, AFTER] = ['before', 'after'].map((name) => capture(`versions/${name}`));
const WIDE = { viewport: { width: 1920, height: 1080 } };
const REAL = ['gemm', 'pingpong'].map((name) => join(CORPUS ?? '', `att/gfx950-mxfp4-${name}`));
const hasRealCode = REAL.every((path) => existsSync(path) && readdirSync(path).some((name) => name.endsWith('.out')));
if (!hasRealCode) console.warn('NO CODE OBJECTS in the corpus: the viewer is not tested on a real diff');

const mainLoop = (trace) =>
  JSON.parse(run('explain', trace, '--format', 'json')).dispatches[0].loops.find(({ main }) => main);
const button = (viewer, name) => viewer.root.getByRole('button', { name, exact: true });
const texts = (locator) => expect.poll(() => locator.allTextContents());
const scrollOf = (viewer) => expect.poll(() => viewer.root.locator('.report').evaluate(({ scrollTop }) => scrollTop));

async function press(viewer, name) {
  await button(viewer, name).click();
  await viewer.settle();
}

/** The point of a cycle in a row of the picture, whose scale is `cycles` long. */
async function pointIn(canvas, cycle, cycles) {
  const { x, y, width } = await canvas.boundingBox();
  return { x: x + (cycle / cycles) * width, y: y + 9 };
}

/** Runs in the page. The texts of Side by side that are cut, or that reach into their neighbour or out of the pane. */
function cutTexts(pane) {
  const faults = [];
  for (const cell of pane.querySelectorAll('.bar > *, .pair > *, .side > *')) {
    const [box, holder] = [cell, cell.parentElement].map((element) => element.getBoundingClientRect());
    const edge = Math.min(holder.right, pane.getBoundingClientRect().right);
    const isCut = cell.scrollWidth > cell.clientWidth + 1 || box.right > edge + 1 || box.bottom > holder.bottom + 1;
    if (box.width > 0 && isCut) faults.push(cell.textContent);
  }
  return faults;
}

test('changed operands are found by their place, and modifiers by their presence', () => {
  const changed = (text, other) => wordsAgainst(text, other).flatMap((word) => (word.isChanged ? [word.text] : []));
  expect(changed('v_sub_f32 v0, v1, v2', 'v_sub_f32 v0, v2, v1')).toEqual(['v1', 'v2']);
  expect(changed('buffer_load v1, 0 offen sc0 nt', 'buffer_load v1, 0 offen nt')).toEqual(['sc0']);
  expect(changed('s_waitcnt lgkmcnt(0)', 's_waitcnt vmcnt(0) lgkmcnt(0)')).toEqual([]);
});

test('folds keep three lines around a change, and end with their stretch', () => {
  const outline = { fates: '=========+r=========', stretches: [{ line: 0 }, { line: 17 }] };
  const folds = (rows) => rows.flatMap(({ kind, line, end }) => (kind === 'fold' ? [`${line}-${end}`] : []));
  const rows = rowsOf(outline, changesOf(outline.fates, false), []);
  expect(folds(rows)).toEqual(['0-6', '14-17', '17-20']);
  expect(folds(rowsOf(outline, changesOf(outline.fates, true), [0]))).toEqual(['13-17', '17-20']);
  expect([3, 6, 17].map((line) => rows[rowOfLine(rows, line)].kind)).toEqual(['fold', 'line', 'fold']);
  expect(firstLinesOfChanges('=rr++=+', changesOf('=rr++=+', false))).toEqual([1, 3, 6]);
});

test('the steps of a sampled pass fill the stretches that they stand for, and are not counted', () => {
  const steps = [4, 14].map((start) => ({ row: 0, start, stall: 0, issue: 4, style: 'VALU' }));
  const pass = { cycles: 20, grain: 10, slots: [{ slot: 0, lives: [], steps }], pipe: [], instructions: {} };
  const [sampled] = rowsOfPass(pass);
  expect(sampled.pieces.map(({ from, to }) => `${from}-${to}`)).toEqual(['0-10', '10-20']);
  expect(sampled.captions).toEqual([]);
  expect(rowsOfPass({ ...pass, grain: 1 })[0].captions).toEqual([{ from: 4, to: 18, text: '2 VALU' }]);
});

test('the typical iteration is drawn for both versions, and leads to its instructions', async () => {
  const viewer = await view([AFTER, '--baseline', BEFORE], { hash: '', ...WIDE });
  const { page, root } = viewer;
  const picture = root.getByRole('figure', { name: 'A typical iteration' });
  await texts(picture.locator('.pass p')).toEqual([
    expect.stringMatching(/^Before: 336 cycles and 10 instructions .* slot 0, iteration 10 of 10\. .* median of 20 /),
    expect.stringMatching(/^After: 140 cycles and 11 instructions .* Synthetic data\.$/),
  ]);
  const names = ['slot 0', 'slot 1', expect.stringMatching(/^matrix pipe \d/)];
  await texts(picture.locator('.name')).toEqual([...names, 'cycles', ...names]);

  // One scale: the shorter pass ends early. Its wait has the colour that the key gives.
  const [before, after] = await picture.getByRole('img', { name: /^slot 0; .*5 MFMA/ }).all();
  const colorAt = (canvas, cycle) =>
    canvas.evaluate((element, share) => {
      const [red, green, blue, alpha] = element.getContext('2d').getImageData(share * element.width, 12, 1, 1).data;
      return alpha === 255 ? `rgb(${red}, ${green}, ${blue})` : '';
    }, cycle / 336);
  const waiting = await picture
    .locator('.pass-key > *', { hasText: 'waiting for vector memory' })
    .locator('i')
    .evaluate(({ style }) => style.backgroundColor);
  await expect.poll(() => colorAt(after, 125)).toBe(waiting);
  expect([await colorAt(before, 235), await colorAt(after, 235)]).toEqual([waiting, '']);

  const wait = await pointIn(after, 100, 336);
  await page.mouse.move(wait.x, wait.y);
  await expect
    .poll(() => viewer.facts('[role=tooltip]'))
    .toMatchObject({ 'waiting for vector memory': '100 cycles', 'blocked on': expect.stringContaining('global_load') });
  expect(await root.getByRole('tooltip').isVisible()).toBe(true);
  await page.mouse.click(wait.x, wait.y);
  const { begin } = mainLoop(AFTER).typical;
  await expect.poll(() => page.url()).toContain(`measure=${begin + 36}_${begin + 136}`);
  await texts(root.locator('aside .listing .row.selected')).toEqual([expect.stringContaining('s_waitcnt')]);

  await viewer.settle();
  const load = await pointIn(before, 30, 336);
  await page.mouse.click(load.x, load.y);
  await texts(root.locator('.pair.current .before .text')).toEqual([expect.stringContaining('global_load_dword')]);
  await press(viewer, 'Back');
  await picture.waitFor();

  // The chosen loop holds for both sections, and outlives a reload.
  await press(viewer, 'Iteration');
  await root.getByLabel('Loop').selectOption('1');
  await texts(picture.locator('.pass p')).toEqual([expect.stringMatching(/^32 cycles and 3 instructions/)]);
  await expect.poll(() => page.url()).toContain('loop=1');
  await page.reload();
  await press(viewer, 'Diff');
  await texts(picture.locator('.pass button')).toEqual([
    expect.stringMatching(/^20 cycles/),
    expect.stringMatching(/^32 cycles/),
  ]);
});

test('Side by side has both kernels whole, marks what changed, and cuts nothing', async () => {
  const viewer = await view([AFTER, '--baseline', BEFORE], { hash: '#tab=Explain&section=aligned', ...WIDE });
  const { page, root } = viewer;
  const pane = root.locator('.side-by-side');
  const rows = pane.locator('.list :is(.pair, .fold)');
  await texts(rows.first().locator('b')).toEqual(Array(2).fill(expect.stringMatching(/^main loop at/)));
  await texts(pane.locator('.list .after .sign').filter({ hasText: /./ })).toEqual(['↕', '≈', '+', '≠', '≠']);
  await texts(pane.locator('.pair.renamed :is(del, ins)')).toEqual(['v5', 'v7']);
  const marked = pane.locator('.pair.changed ins').first();
  await texts(marked).toEqual(['lgkmcnt(0)']);
  expect(await marked.evaluate((word) => getComputedStyle(word).textDecorationLine)).toBe('underline');
  expect(await pane.getByText(/cbsz:4 blgp:4$/).count()).toBe(2);
  expect(await pane.evaluate(cutTexts)).toEqual([]);

  await press(viewer, 'Next change');
  await texts(pane.locator('.current .text')).toEqual([expect.stringContaining('global_load_dword')]);
  await pane.getByText('moved from').click();
  await texts(pane.locator('.current .before .text')).toEqual([expect.stringContaining('global_load_dword')]);

  // A line selects its instruction, which opens the listing beside it.
  await marked.click();
  await texts(root.locator('aside .listing .row.selected')).toEqual([expect.stringContaining('s_waitcnt')]);
  for (const width of [1920, 900]) {
    await page.setViewportSize({ width, height: 1080 });
    await root.getByLabel('Part').selectOption('3');
    await pane.locator('.after', { hasText: 'blgp:4' }).waitFor();
    expect(await pane.evaluate(cutTexts)).toEqual([]);
  }

  await root.getByLabel('Part').selectOption('0');
  await press(viewer, 'Fold unchanged');
  await texts(rows.nth(1)).toEqual(['⋯ 57 instructions without a change']);
  await texts(pane.locator('.pair.removed .text').first()).toEqual(['s_sleep 1']);
  await rows.nth(1).click();
  await texts(rows.nth(1).locator('.after .text')).toEqual([expect.stringContaining('v_add_f32')]);
  await press(viewer, 'Fold unchanged');
  await pane.locator('.list').evaluate((list) => (list.scrollTop = list.scrollHeight));
  await texts(rows.locator('.after .text')).toEqual(['s_endpgm']);
  await expect.poll(() => page.url()).toMatch(/alignedTop=1\d\d/);
  await page.reload();
  await texts(rows.locator('.after .text')).toEqual(['s_endpgm']);
});

test('the lines of Diff lead somewhere, and each section keeps its place', async () => {
  const viewer = await view([AFTER, '--baseline', BEFORE, '--baseline', AFTER, '--baseline', BEFORE], { hash: '' });
  const { page, root } = viewer;
  const report = root.locator('.report');
  const row = (text) => report.locator('tr', { hasText: text }).first();
  await row('waiting for vector memory').click();
  await texts(root.locator('aside .listing .row.selected')).toEqual([expect.stringContaining('s_waitcnt')]);
  expect(await report.locator('tbody tr:not(.link)').count()).toBe(0);

  const tail = report.locator('tr', { hasText: 'v_mul_f32' });
  expect(await tail.count()).toBeLessThan(40);
  await report
    .getByText(/^and \d+ more$/)
    .last()
    .click();
  await expect.poll(() => tail.count()).toBe(40);

  await row(/gone\s*s_sleep/).click();
  await texts(root.locator('.pair.current.removed .text')).toEqual(['s_sleep 1']);
  await press(viewer, 'Diff');
  await report.locator('tbody tr').nth(1).click();
  await expect.poll(() => root.getByLabel('Baseline').inputValue()).toBe('2');
  await texts(root.locator('.change-count')).toEqual(['0 changes']);

  await press(viewer, 'Diff');
  await report.evaluate((element) => (element.scrollTop = element.scrollHeight));
  const end = await report.evaluate(({ scrollTop }) => Math.round(scrollTop));
  await expect.poll(() => page.url()).toContain(`scrolled=diff.${end}`);
  await press(viewer, 'Findings');
  await scrollOf(viewer).toBe(0);
  await press(viewer, 'Diff');
  await viewer.tab('Disasm');
  await viewer.tab('Explain');
  await scrollOf(viewer).toBe(end);
  await expect.poll(() => page.url()).toMatch(/tab=Explain.*section=diff/);
  await page.reload();
  await scrollOf(viewer).toBe(end);

  // While the reply for another section is held back, nothing of this one shows.
  const held = [];
  await page.route('**/query', (route) => held.push(route));
  await button(viewer, 'Budget').click();
  await expect.poll(() => held.length).toBeGreaterThan(0);
  expect([await button(viewer, 'Budget').getAttribute('aria-pressed'), await report.textContent()]).toEqual([
    'true',
    '',
  ]);
  await page.unroute('**/query');
  await report.getByText('Where wave time goes').waitFor();
});

test.skipIf(!hasRealCode)('a real pair is drawn, and set side by side without cuts', async () => {
  const viewer = await view([REAL[1], '--baseline', REAL[0]], { hash: '', ...WIDE });
  const loops = REAL.map(mainLoop);
  await texts(viewer.root.locator('.pass button')).toEqual(
    loops.map(
      (loop) =>
        `${grouped(loop.median)} cycles and ${loop.instructions / loop.iterations} instructions in the loop at ${hex(loop.vaddr)}`,
    ),
  );
  await press(viewer, 'Side by side');
  const pane = viewer.root.locator('.side-by-side');
  // The loop ends in matrix instructions, which are the longest.
  await viewer.root.getByLabel('Part').selectOption({ label: 'epilogue' });
  await pane.locator('.list').evaluate((list) => (list.scrollTop -= 200));
  await pane.getByText('v_mfma_scale').first().waitFor();
  expect(await pane.evaluate(cutTexts)).toEqual([]);
});
