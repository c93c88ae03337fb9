/** The source pane and the flame graph of inlined code. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { addresses, capture, grouped, hex, scratch, statsRows, view } from './support';

const demo = [capture('demo')];
let rows, matrix;

beforeAll(() => {
  rows = statsRows(demo);
  matrix = rows.find((row) => row.instruction.startsWith('v_mfma'));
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

  const byCost = inlined.toSorted((a, b) => b.latency - a.latency);
  expect(byCost[0]).not.toBe(inlined[0]);
  for (const [step, index] of [
    [() => current.click(), 0],
    [() => current.click(), 1],
    [() => page.getByLabel('Cheaper instruction').click(), 2],
    [() => page.keyboard.press('i'), 3],
    [() => page.keyboard.press('Shift+I'), 2],
    [() => page.getByLabel('Costlier instruction').click(), 1],
  ]) {
    await step();
    await expect.poll(() => page.locator('.line-position').textContent()).toBe(`${index + 1} of ${inlined.length}`);
    await expect.poll(() => viewer.selectedAddress()).toBe(hex(byCost[index].vaddr));
    expect(await current.getAttribute('data-line')).toBe(String(outer.line));
  }
  expect(await addresses(page.locator('.listing .tinted'))).toContain(hex(byCost[1].vaddr));
  await page.getByLabel('Stop tinting').click();
  await expect.poll(() => page.locator('.tinted').count()).toBe(0);

  const inlining = page.getByRole('button', { name: 'with inlined' });
  const place = async () => [
    await page.locator('.source .list-rows .row').first().getAttribute('data-line'),
    await inlining.getAttribute('aria-pressed'),
  ];
  await inlining.click();
  await page.locator('.source .list').evaluate((list) => list.scrollTo(0, 2 * 18));
  await expect.poll(place).toEqual(['3', 'false']);
  await viewer.tab('Explain');
  await viewer.tab('Disasm');
  expect(await place()).toEqual(['3', 'false']);
  await expect.poll(() => page.url()).toMatch(/fileTop=36.*tab=Disasm/);
  await page.reload();
  await viewer.ready();
  expect(await place()).toEqual(['3', 'false']);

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
