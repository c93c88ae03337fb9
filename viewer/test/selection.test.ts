/** The scope of costs and clicks, the list of occurrences, the history, and keys that wait for replies. */
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { xctraceXml } from './profiles';
import { capture, CORPUS, dump, grouped, hex, run, scratch, statsRows, view } from './support';

// With one engine, the times that the viewer shows are those of `dump`.
const demo = [capture('demo'), '--engine', '0'];

function realCapture(name) {
  const folder = CORPUS && join(CORPUS, 'att', name);
  if (folder && existsSync(folder) && readdirSync(folder).some((file) => /\.(out|hsaco|co)$/.test(file)))
    return [folder, '--engine', '0'];
  console.warn(`NO CODE OBJECT for ${name} in the corpus: selecting in it is not tested`);
  return undefined;
}

/** Holds back the replies to one query until the function that it gives is called. */
async function holdBack(page, query) {
  await page.evaluate((name) => {
    const { fetch } = window;
    const released = new Promise((resolve) => (window.release = resolve));
    window.fetch = async (url, request) => {
      if (JSON.parse(request.body).query === name) await released;
      return fetch(url, request);
    };
  }, query);
  return () => page.evaluate(() => window.release());
}

const text = (page, selector) => expect.poll(() => page.locator(selector).first().textContent());
const toNumber = (shown) => Number(shown.replaceAll(',', ''));
const sum = (records) => records.reduce((total, record) => total + record.duration, 0);
const busiest = (rows) => rows.reduce((most, row) => (row.latency > most.latency ? row : most));

async function reload(viewer, member) {
  await expect.poll(() => viewer.page.url()).toMatch(member);
  await viewer.page.reload();
  await viewer.ready();
}

for (const [name, trace] of [
  ['the demo', demo],
  ['a real GEMM', realCapture('gfx950-mxfp4-gemm')],
])
  test.skipIf(!trace)(`in ${name}, clicks and steps stay in the selected wave, which is named`, async () => {
    const records = dump(trace, 'records');
    const hot = busiest(statsRows(trace));
    const onFirstLane = records.filter((each) => each.simd === records[0].simd && each.slot === records[0].slot);
    const wave = onFirstLane.filter((each) => each.wave_begin === onFirstLane.at(-1).wave_begin);
    const own = wave.filter((each) => each.vaddr === hot.vaddr);
    expect(own[0].time).toBeGreaterThan(
      Math.min(...records.filter((each) => each.vaddr === hot.vaddr).map((each) => each.time)),
    );
    const number = new Set(onFirstLane.map((each) => each.wave_begin)).size - 1;
    const waveName = new RegExp(`sm${wave[0].simd} sl${wave[0].slot} wave ${number}$`);

    const viewer = await view(trace, { hash: '#tab=Disasm&scope=wave' });
    const { page } = viewer;
    const costs = async () => (await viewer.row(hot.vaddr).locator('.cost').allTextContents()).slice(0, 2);
    await text(page, '.listing .scope-name').toMatch('No wave');
    expect(await costs()).toEqual(['', '']);
    const middle = await viewer.pointAt(wave[wave.length >> 1].time);
    await page.mouse.click(middle.x, middle.y);
    await text(page, '.listing .scope-name').toMatch(waveName);
    await (await viewer.reveal(hot.vaddr)).locator('.address').click();
    await viewer.settle();
    expect(await viewer.selectedAddress()).toBe(hex(hot.vaddr));
    expect(await costs()).toEqual([grouped(own.length), grouped(sum(own))]);
    await page.keyboard.press('Shift+N');
    await text(page, '.scope-remark').toMatch('There is no earlier execution in');

    await page.locator('.source .list-rows .row.selected').click();
    await text(page, '.line-position').toMatch(/^1 of/);
    await text(page, '.source .scope-name').toMatch(waveName);
    await viewer.tab('Flame graph');
    await page.locator(`.flame div[title*="(${hex(hot.vaddr)})"]`).click();
    await viewer.settle();
    await text(page, '.main-pane .scope-name').toMatch(waveName);
    expect(await page.locator('.flame div').first().getAttribute('title')).toContain(`${grouped(sum(wave))} cycles`);
    await page.keyboard.press('n');
    await viewer.tab('Occurrences');
    await text(page, '.execution-count').toBe(`${own.length} executions.`);
    await text(page, '.occurrences .selected .column-start').toBe(grouped(own[1].time));
  });

// The first wave skips the addition, and the second runs it.
const TWO_WAYS = `chip gfx950
[kernel]
      s_cbranch_scc1 done
      v_add_f32 v0, v0, v1
done: s_endpgm
[trace]
signature; load 1; dispatch kernel
@100 wave_start; +4 issue; inst 12; +4 issue; inst 15; @200 wave_end
@300 wave_start; +4 issue; inst 13; +4 issue; inst 5; +4 issue; inst 15; @400 wave_end
`;

test('a row that the wave did not run says so, and the scope stays, also in the URL', async () => {
  const folder = scratch();
  const script = join(scratch(), 'two_ways.txt');
  writeFileSync(script, TWO_WAYS);
  execFileSync(process.env.PYTHON ?? 'python3', ['-m', 'gpu.writer', 'script', script, '-o', folder], {
    env: { ...process.env, PYTHONPATH: 'tests' },
  });
  const [branch, addition] = statsRows([folder]).filter((row) => row.hits);
  const viewer = await view([folder], { hash: '#tab=Disasm&scope=wave' });
  const { page } = viewer;
  await viewer.row(branch.vaddr).locator('.address').click();
  await viewer.row(addition.vaddr).locator('.address').click();
  for (const isReloaded of [false, true]) {
    if (isReloaded) await reload(viewer, /row=.*wave=/);
    await text(page, '.scope-remark').toBe(`${hex(addition.vaddr)} v_add_f32_e32: It did not run in sm0 sl0 wave 0.`);
    await text(page, '.scope-name').toBe('sm0 sl0 wave 0');
    expect(await page.locator('.list-rows .hits').allTextContents()).toEqual(['1', '', '1']);
  }

  const release = await holdBack(page, 'totals');
  const point = await viewer.pointAt(310);
  await page.mouse.click(point.x, point.y);
  await expect.poll(() => page.url()).toMatch('wave=1_');
  const shown = async () => [
    await page.locator('.scope-name').textContent(),
    await viewer.row(addition.vaddr).locator('.hits').textContent(),
  ];
  expect(await shown()).toEqual(['sm0 sl0 wave 0', '']);
  await release();
  await expect.poll(shown).toEqual(['sm0 sl0 wave 1', '1']);
});

test('a measured range is named and kept to, and shows no numbers but its own', async () => {
  const records = dump(demo, 'records');
  const rows = statsRows(demo);
  const hot = busiest(rows);
  const times = records.filter((each) => each.vaddr === hot.vaddr).map((each) => each.time);
  times.sort((a, b) => a - b);
  const [from, to] = [times[20], times[30]];
  const inside = times.filter((time) => time >= from && time < to);
  const viewer = await view(demo, { hash: `#tab=Disasm&measure=${from}_${to}` });
  const { page } = viewer;
  const hits = `.listing [data-address="${hex(hot.vaddr)}"] .hits`;
  const release = await holdBack(page, 'totals');
  await page.getByLabel('Costs of').selectOption('range');
  await text(page, '.listing .scope-name').toBe(`cycles ${grouped(from)} to ${grouped(to)}`);
  expect(await page.locator(hits).textContent()).toBe('');
  await release();
  await text(page, hits).toBe(String(inside.length));

  await viewer.row(hot.vaddr).locator('.address').click();
  await viewer.tab('Details');
  expect((await viewer.facts('.details')).t0).toBe(String(from));
  for (let press = 0; press < inside.length; press++) await page.keyboard.press('n');
  await expect.poll(async () => (await viewer.facts('.details')).t0).toBe(String(inside.at(-1)));
  await viewer.tab('Disasm');
  await text(page, '.scope-remark').toMatch('There is no later execution in cycles');

  const last = rows.findLast((row) => row.hits);
  await (await viewer.reveal(last.vaddr)).locator('.address').click();
  await text(page, '.scope-remark').toMatch(`It did not run in cycles ${grouped(from)}`);
  await viewer.reveal(hot.vaddr);
  await viewer.withKey('Control', () => viewer.plot.click());
  await text(page, '.source .scope-name').toMatch('No range');
  expect((await page.locator('.list-rows .cost').allTextContents()).join('')).toBe('');
});

const gfx1200 = realCapture('gfx1200-gemm');
for (const [name, trace, isWanted] of [
  ['the RDNA4 demo', [capture('rdna')], (row) => /^s_(delay|wait)_alu/.test(row.instruction)],
  ['a real RDNA4 GEMM', gfx1200, (row) => row.vaddr === 0x1848],
])
  test.skipIf(!trace)(`in ${name}, an instruction without records is known to have run`, async () => {
    const rows = statsRows(trace);
    const at = rows.findIndex((row, index) => isWanted(row) && rows[index + 1].hits);
    const [silent, next] = [rows[at], rows[at + 1]];
    expect(silent.hits).toBe(0);
    const viewer = await view(trace);
    const { page } = viewer;
    await page.getByPlaceholder('Find').fill(hex(silent.vaddr));
    await text(page, '.find-count.dim').toBe('1/1');
    expect(await viewer.row(silent.vaddr).locator('.instruction .dim').count()).toBe(0);
    await viewer.row(silent.vaddr).locator('.address').dblclick();
    await viewer.tab('Details');
    await text(page, '.details').toMatch('It ran, but it leaves no record');
    await viewer.tab('Occurrences');
    await text(page, '.occurrences .nothing').toMatch('It ran, but it leaves no record');
    await page.getByRole('button', { name: `nearest recorded one, ${hex(next.vaddr)}` }).click();
    await text(page, '.execution-count').toBe(`${grouped(next.hits)} executions.`);
    await page.keyboard.press('[');
    await text(page, '.occurrences .nothing').toMatch('It ran');
    await page.keyboard.press('n');
    await text(page, '.occurrences .bar code').toMatch(hex(next.vaddr));
  });

test('a listing of totals tells what ran, and has no part to choose', async () => {
  const file = join(scratch(), 'stats.csv');
  writeFileSync(
    file,
    'CodeObj,Vaddr,Instruction,Hitcount,Latency,Stall,Idle\n1,0,s_nop 0,1,4,0,0\n1,4,s_nop 1,0,0,0,0\n',
  );
  const viewer = await view([file], { hash: '#tab=Disasm&scope=range&measure=0_100' });
  expect(await viewer.page.getByLabel('Costs of').inputValue()).toBe('all');
  for (const [address, verdict] of [
    [0, 'It ran 1 time, but this file has only totals'],
    [4, 'No traced wave ran this instruction'],
  ]) {
    await viewer.row(address).locator('.address').dblclick();
    await text(viewer.page, '.occurrences .nothing').toMatch(verdict);
    await viewer.tab('Disasm');
  }
  expect(await viewer.page.locator('.shown-range, .listing .line:visible').count()).toBe(0);
  await viewer.tab('Overview');
  await viewer.page.getByText('Show the totals in the listing').click();
  await viewer.row(0).waitFor();
});

test('PC samples are not called executions', async () => {
  const file = join(scratch(), 'code.json');
  const row = (place, hits) => [`s_nop ${place}`, 0, place, '', 1, 4 * place, hits, 0, 0, 0, 0, 0, [0]];
  writeFileSync(file, JSON.stringify({ code: [row(0, 3), row(1, 0)] }));
  const viewer = await view([file]);
  await viewer.page.getByPlaceholder('Find').fill('s_nop');
  await text(viewer.page, '.find-count').toBe('1/2');
  await viewer.row(4).locator('.address').dblclick();
  await text(viewer.page, '.occurrences .nothing').toMatch('0 samples fell on it');
});

test('the occurrences follow the selection, sort, and keep their place', async () => {
  const hot = busiest(statsRows(demo));
  const own = dump(demo, 'records').filter((each) => each.vaddr === hot.vaddr);
  const times = own.map((each) => each.time).sort((a, b) => a - b);
  const viewer = await view(demo, { viewport: { width: 1400, height: 600 } });
  const { page } = viewer;
  const list = page.locator('.occurrences .list');
  const column = async (name) => (await list.locator(`.list-rows .column-${name}`).allTextContents()).map(toNumber);
  const selectedNumber = () => text(page, '.occurrences .row.selected .column-number');
  await viewer.row(hot.vaddr).locator('.address').dblclick();
  await selectedNumber().toBe('1');

  // None of these presses has its reply before the last is made.
  const release = await holdBack(page, 'nextOccurrence');
  for (const key of [...'nnnnn', 'Shift+N', ...'.....', ...',,,,,', ...'nnnnn']) await page.keyboard.press(key);
  // 32 moves can wait, and so only 11 of these count.
  for (let press = 0; press < 20; press++) await page.keyboard.press('n');
  await release();
  await viewer.settle();
  await selectedNumber().toBe('21');
  await text(page, '.occurrences .row.selected .column-start').toBe(grouped(times[20]));

  await page.getByRole('columnheader', { name: 'latency' }).click();
  const longest = own.map((each) => each.duration).sort((a, b) => b - a);
  await expect.poll(async () => (await column('duration')).slice(0, 5)).toEqual(longest.slice(0, 5));
  await list.press('End');
  await list.press('Enter');
  await text(page, '.occurrences .row.selected .column-duration').toBe(grouped(longest.at(-1)));
  const shortest = toNumber(await page.locator('.occurrences .row.selected .column-number').textContent());
  await list.press('Home');
  await page.keyboard.press(shortest > 1 ? 'Shift+N' : 'n');
  await selectedNumber().toBe(String(shortest > 1 ? shortest - 1 : 2));

  await list.evaluate((element) => element.scrollTo(0, 450));
  await viewer.settle();
  const scrolled = await column('number');
  await viewer.tab('Disasm');
  await viewer.tab('Occurrences');
  expect(await column('number')).toEqual(scrolled);
  await reload(viewer, /runsBy=-duration&runsTop=450.*tab=Occurrences/);
  await expect.poll(() => column('number')).toEqual(scrolled);

  await page.getByLabel('Slot').selectOption({ index: 2 });
  await expect
    .poll(async () => toNumber((await page.locator('.execution-count').textContent()).split(' ')[0]))
    .toBeLessThan(own.length);
  const point = await viewer.pointAt(own[0].time + own[0].duration / 2);
  await page.mouse.dblclick(point.x, point.y);
  await expect.poll(() => page.getByLabel('Slot').inputValue()).toBe('');
  await page.locator('.occurrences .row.selected').waitFor();
});

test('back and forward restore what a link changed, and keep what it did not', async () => {
  const findings = JSON.parse(run('explain', ...demo, '--format', 'json')).dispatches[0].findings;
  const viewer = await view(demo, { hash: '#tab=Explain' });
  const { page } = viewer;
  const state = async () => {
    await viewer.settle();
    return [await page.locator('.measurement').allTextContents(), await viewer.range()];
  };
  const states = [await state()];
  for (const index of [0, 1]) {
    await page
      .locator('.report')
      .getByText(`${index + 1}. ${findings[index].title}`)
      .click();
    states.push(await state());
  }
  expect(new Set(states.map(([measured]) => measured.join())).size).toBe(3);
  for (const [key, index] of [
    ['[', 1],
    ['[', 0],
    [']', 1],
    [']', 2],
  ]) {
    await page.keyboard.press(key);
    expect(await state()).toEqual(states[index]);
  }
  await page.keyboard.press('.');
  await viewer.settle();
  await viewer.withKey('Control', () => viewer.plot.click());
  await page.keyboard.press('[');
  expect((await state())[0]).toEqual([]);
});

test('keys that open a call tree wait for its rows', async () => {
  const profile = join(scratch(), 'profile.xml');
  const samples = [
    ['main;heavy', 100_000],
    ['main;light;lighter;lightest', 1],
  ];
  writeFileSync(profile, xctraceXml(samples));
  const { page } = await view([profile], { hash: '#tab=Call+tree' });
  const release = await holdBack(page, 'calls');
  await page.getByRole('tree').focus();
  // This closes `main` and opens it again, which fetches its lighter calls.
  for (const key of ['ArrowLeft', 'ArrowLeft', 'ArrowRight', 'End', ...Array(4).fill('ArrowRight')])
    await page.keyboard.press(key);
  await release();
  await text(page, '#current-call').toMatch('lightest');
});

describe('layout', () => {
  /** Runs in the page: the controls of a bar that reach out of its pane, are squeezed, or lie on each other. */
  function misplaced(bar) {
    const pane = bar.parentElement.getBoundingClientRect();
    const items = [...bar.querySelectorAll(':scope > :is(button, select, input, label, .scope-name)')];
    const boxes = items.map((item) => item.getBoundingClientRect());
    const overlap = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    const isCut = (item) => item.matches('.scope-name') && item.scrollWidth > item.clientWidth;
    return items
      .filter((item, at) => boxes[at].right > pane.right || isCut(item) || boxes.some((box) => overlap(box, boxes[at])))
      .map((item) => item.outerHTML);
  }

  /** Runs in the page: how much of a cell's text, and of the line number at its end, lies outside the cell. */
  function cutOff(cell) {
    const range = document.createRange();
    range.selectNodeContents(cell);
    const [letters, box] = [range.getBoundingClientRect(), cell.getBoundingClientRect()];
    return { name: letters.left < box.left, number: letters.right > box.right };
  }

  test('the bars wrap, and a source line keeps its number', async () => {
    const viewer = await view(demo, { hash: '#tab=Disasm&scope=range&row=20', viewport: { width: 900, height: 800 } });
    const { page } = viewer;
    for (const tab of ['Disasm', 'Flame graph', 'Occurrences', 'Explain']) {
      await viewer.tab(tab);
      expect(await page.locator('.pane > .bar:has(.scope-name)').first().evaluate(misplaced), tab).toEqual([]);
    }

    const file = join(scratch(), 'stats.csv');
    const source = '/src/_gemm_kernel_with_a_rather_long_name.py:12345';
    writeFileSync(
      file,
      `CodeObj,Vaddr,Instruction,Hitcount,Latency,Stall,Idle,Source\n1,0,s_nop 0,1,4,0,0,${source}\n`,
    );
    const long = await view([file], { viewport: { width: 1600, height: 900 } });
    const cell = long.row(0).locator('.line');
    expect(await cell.evaluate(cutOff)).toEqual({ name: false, number: false });
    expect(await long.page.locator('.line-number').evaluate(cutOff)).toEqual({ name: false, number: false });
    await long.page.setViewportSize({ width: 1380, height: 900 });
    expect(await cell.evaluate(cutOff)).toEqual({ name: true, number: false });
  });
});
