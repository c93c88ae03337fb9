/** The listing, the source, the flame graph, and what surrounds the timeline. */
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { capture, CORPUS, dump, grouped, hex, scratch, statsRows, view } from './support';

const demo = [capture('demo')];
let rows, matrix;

beforeAll(() => {
  rows = statsRows(demo);
  matrix = rows.find((row) => row.instruction.startsWith('v_mfma'));
});

const addresses = (locator) => locator.evaluateAll((all) => all.map((row) => row.dataset.address));

test('a register highlights those that overlap it, writes apart from reads', async () => {
  const viewer = await view(demo);
  const row = await viewer.reveal(matrix.vaddr);
  const token = await row.locator('.register').nth(1).textContent();
  const [low, high] = token.match(/\d+/g).map(Number);
  await row.locator('.register').nth(1).click();
  const shown = new Set(await addresses(viewer.page.locator('.listing .row')));
  const expected = rows
    .filter((each) => shown.has(hex(each.vaddr)))
    .flatMap((each) => [...each.instruction.matchAll(/\bv(?:(\d+)|\[(\d+):(\d+)\])/g)])
    .filter(([, one, first = one, last = one]) => Number(first) <= high && Number(last) >= low)
    .map(([text]) => text);
  expect(expected.length).toBeGreaterThan(1);
  await expect.poll(() => viewer.page.locator('.register.marked').allTextContents()).toEqual(expected);
  const writer = viewer.page.locator('.listing .row', { has: viewer.page.locator('.marked.write') });
  await expect.poll(() => writer.first().textContent()).toContain('ds_read');
  await expect.poll(() => row.locator('.marked').getAttribute('class')).toContain('read');
  await row.locator('.register').nth(1).click();
  await expect.poll(() => viewer.page.locator('.register.marked').count()).toBe(0);
});

test('a row selects its first execution, and a branch leads to its target', async () => {
  const viewer = await view(demo);
  const branch = rows.find((row) => /^s_cbranch\S* 6\d{4}$/.test(row.instruction) && row.hits);
  const target = branch.vaddr + 4 + 4 * (Number(branch.instruction.split(' ')[1]) - 65536);
  for (let step = 0; step < 13; step++) await viewer.page.keyboard.press('Shift+W');
  const row = await viewer.reveal(branch.vaddr);
  await row.locator('.address').click();
  await expect.poll(() => viewer.page.locator('.arrows .branch.current').getAttribute('data-target')).toBe(hex(target));
  await row.locator('.target').click();
  await expect.poll(() => viewer.selectedAddress()).toBe(hex(target));
  await viewer.row(target).locator('.address').dblclick();
  await viewer.settle();
  const first = Number(
    (await viewer.page.locator('.occurrences .row.selected span').nth(2).textContent()).replaceAll(',', ''),
  );
  const { from, span } = await viewer.range();
  expect((first - from) / span).toBeCloseTo(0.35, 4);
  await expect.poll(() => viewer.page.locator('.occurrences .row.selected span').first().textContent()).toBe('0');
});

test('find steps, wraps, and knows case and patterns', async () => {
  const { page } = await view(demo);
  const count = page.locator('.find-count');
  const matches = rows.filter((row) => row.instruction.startsWith('s_barrier'));
  await page.locator('.listing .list').evaluate((list) => list.scrollTo(0, 0));
  await page.locator('.row.function').waitFor();
  await page.keyboard.press('Control+f');
  await page.keyboard.type('S_BARRIER');
  await expect.poll(() => count.textContent()).toBe(`1/${matches.length}`);
  await page.keyboard.press('Shift+Enter');
  await expect.poll(() => addresses(page.locator('.found-current'))).toEqual([hex(matches.at(-1).vaddr)]);
  await page.keyboard.press('Enter');
  await expect.poll(() => addresses(page.locator('.found-current'))).toEqual([hex(matches[0].vaddr)]);
  await expect.poll(() => page.locator('.listing .row.selected').count()).toBe(0);
  await page.getByTitle('Match case').click();
  await expect.poll(() => count.textContent()).toBe('0/0');
  await page.getByTitle('Regular expression').click();
  await page.getByPlaceholder('Find').fill('^[sv]_');
  await expect
    .poll(() => count.textContent())
    .toMatch(`/${rows.filter((row) => /^[sv]_/.test(row.instruction) && row.hits).length}`);
  await page.getByPlaceholder('Find').fill('(');
  await expect.poll(() => count.textContent()).toBe('bad pattern');
  await page.keyboard.press('Escape');
  await expect.poll(() => count.count()).toBe(0);
});

test('ranges of rows are selected and copied', async () => {
  const viewer = await view(demo);
  const { page } = viewer;
  const at = rows.indexOf(matrix);
  const centre = async (row) => {
    const box = await viewer.row(row.vaddr).locator('.address').boundingBox();
    return { x: box.x + 20, y: box.y + 9 };
  };
  await viewer.reveal(matrix.vaddr);
  await viewer.drag(await centre(matrix), await centre(rows[at + 2]));
  await page.keyboard.press('Control+c');
  await expect
    .poll(() => viewer.clipboard())
    .toBe(
      rows
        .slice(at, at + 3)
        .map((row) => `${hex(row.vaddr)}  ${row.instruction}\n`)
        .join(''),
    );
  await viewer
    .row(rows[at - 1].vaddr)
    .locator('.address')
    .click({ modifiers: ['Shift'] });
  await page.getByRole('button', { name: 'Copy 2' }).waitFor();
  await viewer.row(matrix.vaddr).click({ button: 'right' });
  await page.getByText('Copy as TSV').click();
  await expect
    .poll(async () => (await viewer.clipboard()).split('\n')[2])
    .toBe([hex(matrix.vaddr), matrix.instruction, matrix.hits, matrix.latency, matrix.stall, matrix.idle].join('\t'));

  const start = await centre(matrix);
  await page.mouse.move(start.x, start.y);
  await page.mouse.down();
  await page.mouse.move(start.x, 300);
  await page.getByRole('button', { name: `Copy ${at + 2}` }).waitFor();
  await page.mouse.up();
  await page.keyboard.press('Control+a');
  await page.getByRole('button', { name: `Copy ${rows.length + 1}` }).waitFor();
  await page.keyboard.press('Escape');
  await expect.poll(() => page.locator('.in-range').count()).toBe(0);
  await page.getByText('copy path').click();
  await expect.poll(() => viewer.clipboard()).toMatch(/^\/.*code_object_id_1\.out$/);
});

test('each slot has its count, and the heat strip scrolls', async () => {
  const viewer = await view(demo);
  await viewer.page.getByRole('button', { name: 'slots' }).click();
  const counts = (await viewer.reveal(matrix.vaddr)).locator('.lane-count');
  await expect.poll(async () => (await counts.allTextContents()).map(Number)).toEqual(Array(16).fill(matrix.hits / 16));
  await viewer.page.locator('.heat-strip').click({ position: { x: 5, y: 0 } });
  await viewer.row(rows[0].vaddr).waitFor();
});

test('the source follows the selection, with its inlined stack and costs', async () => {
  const viewer = await view([...demo, '--source-root', 'examples']);
  const { page } = viewer;
  const text = readFileSync('examples/gemm/gemm.hip', 'utf8').split('\n');
  const [inner, outer] = [matrix.source[0], matrix.source.at(-1)];
  await (await viewer.reveal(matrix.vaddr)).locator('.address').click();
  const current = page.locator('.source .list .row.selected');
  await expect.poll(() => current.locator('.source-text').textContent()).toBe(text[inner.line - 1]);
  await expect.poll(() => page.locator('.origin').textContent()).toBe('working tree');
  await expect
    .poll(() => page.locator('.call-stack .clipped').allTextContents())
    .toEqual(matrix.source.map((frame) => frame.function));
  await page.locator('.call-stack .row').last().click();
  await expect.poll(() => current.getAttribute('data-line')).toBe(String(outer.line));
  const inlined = rows.filter((row) => row.source.some((frame) => frame.line === outer.line));
  await expect
    .poll(() => current.locator('.latency').getAttribute('title'))
    .toMatch(`${grouped(inlined.reduce((sum, row) => sum + row.latency, 0))}:`);
  await current.click();
  await expect.poll(async () => (await addresses(page.locator('.listing .tinted')))[0]).toBe(hex(inlined[0].vaddr));
  await current.click();
  await expect.poll(() => page.locator('.tinted').count()).toBe(0);

  await viewer.drag(
    await page
      .locator('.divider.upright')
      .boundingBox()
      .then(({ x, y }) => ({ x: x + 3, y: y + 80 })),
    { x: 1390, y: 700 },
  );
  await expect.poll(async () => (await page.locator('aside').boundingBox()).width).toBe(220);
  await viewer.drag(
    await page
      .locator('.divider')
      .first()
      .boundingBox()
      .then(({ y }) => ({ x: 700, y: y + 3 })),
    { x: 700, y: 895 },
  );
  await expect.poll(async () => (await page.locator('.lower').boundingBox()).height).toBe(120);
});

test('a URL that names only a range leaves the listing at its hottest row', async () => {
  const viewer = await view(demo);
  const hottest = viewer.row(rows.reduce((best, row) => (row.latency > best.latency ? row : best)).vaddr);
  await hottest.waitFor();
  await viewer.show(2000, 3000);
  await expect.poll(() => hottest.count()).toBe(1);
});

test('the flame graph adds up by inlined source', async () => {
  const viewer = await view(demo);
  await viewer.tab('Flame graph');
  const { line } = matrix.source.at(-1);
  const latency = rows.filter((row) => row.source.at(-1)?.line === line).reduce((sum, row) => sum + row.latency, 0);
  const box = viewer.page.locator(`.flame div[title^="gemm.hip:${line}"]`);
  await expect.poll(() => box.getAttribute('title')).toContain(`${grouped(latency)} cycles`);
  await box.click();
  await expect.poll(() => box.evaluate((element) => element.style.width)).toBe('100%');
  await viewer.page.locator(`.flame div[title*="(${hex(matrix.vaddr)})"]`).click();
  await viewer.page.locator('.flame .current').waitFor();
  await viewer.tab('Disasm');
  await expect.poll(() => viewer.selectedAddress()).toBe(hex(matrix.vaddr));
});

test('the other tracks show what dump lists', async () => {
  const viewer = await view(demo);
  const { page } = viewer;
  async function hover(filter, time) {
    await page.getByPlaceholder('Filter tracks').fill(filter);
    await viewer.show(time - 100, time + 100);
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
  await expect.poll(() => viewer.colorAt({ ...point, y: point.y + 5 })).toBe('#2b8a1c');
  await hover('sm0 sl0', issue + 2);
  await expect.poll(async () => (await viewer.facts('.tooltip')).category).toBe('MFMA (raw VALU)');
  await expect.poll(async () => viewer.colorAt(await viewer.pointAt(issue - 4, 16.5))).toBe('#f90617');
});

test('the timeline is searched, groups fold, and ? lists the keys', async () => {
  const viewer = await view(demo);
  const { page } = viewer;
  await page.keyboard.press('/');
  await page.keyboard.type('V_MFMA');
  await page.keyboard.press('Enter');
  await expect.poll(() => viewer.selectedAddress()).toBe(hex(matrix.vaddr));
  await page.keyboard.press('Escape');
  await page.getByRole('button', { name: 'Engine 0, CU 1' }).click();
  await expect.poll(() => page.locator('[data-group="Engine 0, CU 1"]').count()).toBe(0);
  await page.keyboard.press('?');
  await expect.poll(() => page.getByRole('dialog', { name: 'Keys' }).textContent()).toContain('add or remove a marker');
});

test('find leaves out rows that never ran, and says so', async () => {
  const file = join(scratch(), 'stats.csv');
  writeFileSync(
    file,
    'CodeObj,Vaddr,Instruction,Hitcount,Latency,Stall,Idle\n1,0,s_nop 0,1,4,0,0\n1,4,s_nop 1,0,0,0,0\n',
  );
  const { page } = await view([file]);
  await page.getByPlaceholder('Find').fill('s_nop');
  await expect.poll(() => page.locator('.find-count.caution').textContent()).toBe('1/1');
  await page.getByTitle('Also rows that never ran').click();
  await expect.poll(() => page.locator('.find-count.dim').textContent()).toBe('1/2');
});

test('registers are found after letters of any width, with their use', async () => {
  const file = join(scratch(), 'stats.csv');
  const text = 'v_fmac_f32 v1, é😀 s[2:3], vcc_lo';
  writeFileSync(file, `CodeObj,Vaddr,Instruction,Hitcount,Latency,Stall,Idle\n1,0,"${text}",1,4,0,0\n`);
  const { page } = await view([file]);
  const shown = (all) => all.map((each) => `${each.textContent} ${each.classList[1]}`);
  await expect
    .poll(() => page.locator('.register').evaluateAll(shown))
    .toEqual(['v1 update', 's[2:3] read', 'vcc_lo read']);
  await expect.poll(() => page.locator('.row .instruction .clipped').textContent()).toBe(text);
});

test('names and source text are never markup', async () => {
  const folder = scratch();
  const markup = '<img src=x onerror=alert(1)>';
  const listing = `CodeObj,Vaddr,Instruction,Hitcount,Latency,Stall,Idle,Source\n1,256,"; ${markup}",0,0,0,0,""\n1,256,"s_nop ${markup}",1,4,0,0,"/${markup}.hip:1"\n`;
  writeFileSync(join(folder, 'stats_ui_output_agent_1_dispatch_1.csv'), listing);
  writeFileSync(join(folder, `${markup}.hip`), `int a; ${markup}`);
  const viewer = await view([folder]);
  await expect.poll(() => viewer.page.locator('.source-text').textContent()).toBe(`int a; ${markup}`);
  await expect.poll(() => viewer.row(256).textContent()).toContain(markup);
  await viewer.tab('Flame graph');
  await expect.poll(() => viewer.page.locator('h1').textContent()).toContain(markup);
  await expect.poll(() => viewer.page.locator('img').count()).toBe(0);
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

test('missing code is explained, and so is the end of the program', async () => {
  const folder = scratch();
  cpSync(demo[0], folder, { recursive: true, filter: (file) => !file.endsWith('.out') });
  const { page, program } = await view([folder]);
  await expect.poll(() => page.locator('.notes .warning').first().textContent()).toContain('--code-objects');
  await expect.poll(() => page.getByRole('button', { name: 'Source' }).isDisabled()).toBe(true);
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
});
