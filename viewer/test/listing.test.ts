/** The listing: its branches, find, copying, keys and widths. registers.test.ts has its registers. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { addresses, capture, hex, scratch, statsRows, view } from './support';

const demo = [capture('demo')];
let rows, matrix;

beforeAll(() => {
  rows = statsRows(demo);
  matrix = rows.find((row) => row.instruction.startsWith('v_mfma'));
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
  await expect.poll(() => viewer.page.locator('.occurrences .row.selected span').first().textContent()).toBe('1');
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
  const matchCount = (await count.textContent()).replace(/^\d+/, '');
  await page.getByPlaceholder('Filter tracks').fill('sm1');
  await page.getByRole('button', { name: 'slots' }).click();
  await expect.poll(() => page.url()).toContain('slots=on');
  await page.reload();
  await expect.poll(() => count.textContent()).toMatch(matchCount);
  expect(await page.locator('.listing .bar [aria-pressed=true]').allTextContents()).toEqual(['Aa', '.*', 'slots']);
  expect(await page.getByPlaceholder('Filter tracks').inputValue()).toBe('sm1');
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

  // Outside the chosen rows, a right click is about the row under the pointer.
  await viewer.row(rows[at + 2].vaddr).click({ button: 'right' });
  await page.getByText('Copy text only').click();
  await expect.poll(() => viewer.clipboard()).toBe(`${rows[at + 2].instruction}\n`);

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

test('a URL that names only a range leaves the listing at its hottest row', async () => {
  const viewer = await view(demo);
  const hottest = viewer.row(rows.reduce((best, row) => (row.latency > best.latency ? row : best)).vaddr);
  await hottest.waitFor();
  await viewer.show(2000, 3000);
  await expect.poll(() => hottest.count()).toBe(1);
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

test('the keyboard reaches, moves through, selects and copies the rows', async () => {
  const viewer = await view(demo);
  const { page } = viewer;
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await page.getByText('copy path').focus();
  await press('Tab', 'Home', 'ArrowDown', 'ArrowDown', 'Enter');
  await expect.poll(() => viewer.selectedAddress()).toBe(hex(rows[1].vaddr));
  await press('Shift+ArrowDown', 'Control+c');
  await expect
    .poll(async () => (await viewer.clipboard()).match(/^\S+/gm))
    .toEqual([1, 2].map((at) => hex(rows[at].vaddr)));
  await press('ContextMenu', 'ArrowDown', 'Enter');
  await expect.poll(() => viewer.clipboard()).toBe(`${rows[1].instruction}\n${rows[2].instruction}\n`);
  await press('End');
  await expect.poll(() => addresses(page.locator('.listing [data-cursor]'))).toEqual([hex(rows.at(-1).vaddr)]);
  await press('Home', 'ArrowDown', 'Shift+Enter');
  await expect.poll(() => page.locator('.occurrences .bar').first().textContent()).toContain(rows[0].instruction);
});

test('beside a report it opens at the linked row, and drops columns to fit down to 360 px', async () => {
  const viewer = await view(demo, { hash: '#tab=Explain' });
  const { page } = viewer;
  await page.locator('.report .is-finding.link').first().click();
  const selectedRow = page.locator('aside .listing .row.selected');
  await selectedRow.waitFor();
  const shownColumns = () =>
    page
      .locator('.listing .heading > *')
      .evaluateAll((all) => all.map((each) => each.offsetWidth && each.innerText).filter(Boolean));
  const problems = () =>
    page.locator('.listing').evaluate((pane) => {
      const edge = pane.getBoundingClientRect().right;
      const boxes = [...pane.querySelectorAll('.bar > :not(.scope-remark)')].map((each) =>
        each.getBoundingClientRect(),
      );
      const overlaps = (a, b) =>
        a !== b && a.width && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
      const list = pane.querySelector('.list');
      return [
        boxes.some((a) => a.right > edge || boxes.some((b) => overlaps(a, b))) && 'controls overlap',
        list.scrollWidth > list.clientWidth && 'scrolls sideways',
        pane.querySelector('.row.selected .instruction').offsetWidth < 160 && 'no room for the text',
      ].filter(Boolean);
    });
  const columnsAt = {
    900: ['addr', 'instruction', 'VGPR', 'AGPR', 'SGPR', 'hits', 'latency', 'stall', 'source'],
    600: ['addr', 'instruction', 'VGPR', 'AGPR', 'latency', 'stall'],
    360: ['addr', 'instruction', 'latency'],
  };
  for (const [width, columns] of Object.entries(columnsAt)) {
    await page.locator('aside').evaluate((aside, width) => (aside.style.width = `${width}px`), width);
    const hasAccumulators = rows.some((row) => /\ba[[\d]/.test(row.instruction));
    await expect.poll(shownColumns).toEqual(columns.filter((name) => name !== 'AGPR' || hasAccumulators));
    expect(await problems()).toEqual([]);
  }
});
