/** The listing's live registers, the path of a register's value, and the card of an instruction. */
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { tellStory } from '../src/code/valueStory';
import { CORPUS, scratch, statsRows, view } from './support';

/** For tests/gpu/timed.py. The write of v7 is read 300 rows further down, in a loop. */
const KERNEL = `v_mov_b32 v7, 4
v_mov_b32 v6, 3
v_mov_b32 v9, 1
${'s_nop 0\n'.repeat(300)}
loop:
global_load_dword v2, v0, s[0:1]
s_waitcnt vmcnt(2) ! stall=40
v_mfma_f32_16x16x32_f16 a[0:3], v[4:7], v[4:7], 0
v_add_f32 v6, v6, v2
s_cmp_lt_u32 s0, 9
s_cbranch_scc1 loop ! taken=n < 4
s_branch end
v_not_b32 v8, v6
end:
global_store_dword v0, a1, s[0:1]
s_endpgm`;

let far, rows;
const addressOf = (start) => rows.find((row) => row.instruction.startsWith(start)).vaddr;

beforeAll(() => {
  far = [scratch()];
  const write = 'import pathlib, sys, gpu.timed; gpu.timed.put_timed(pathlib.Path(sys.argv[1]), sys.argv[2])';
  execFileSync(process.env.PYTHON ?? 'python3', ['-c', write, far[0], KERNEL], {
    env: { ...process.env, PYTHONPATH: 'tests' },
  });
  rows = statsRows(far);
});

const told = (page, part) => page.locator(`.value-bar dd.${part}`).textContent();

test('a register leads to its writers and readers by executed order, at any distance', async () => {
  const viewer = await view(far);
  const { page } = viewer;
  const link = (part, text) => page.locator(`.value-bar dd.${part} button`, { hasText: text });
  const selectedIndex = () => page.evaluate(() => Number(/select=0_(\d+)/.exec(location.hash)?.[1]));
  const follow = async (start, token, place = 0) => {
    const row = await viewer.reveal(addressOf(start));
    await row.locator('.register', { hasText: token }).nth(place).click();
    await viewer.settle();
    return row;
  };

  await follow('v_mov_b32_e32 v9', 'v9');
  expect(await told(page, 'read')).toBe('this wave never reads the result');
  await follow('v_mov_b32_e32 v7', 'v7');
  expect(await told(page, 'read')).toMatch(/^0x\w+ v_mfma_f32_16x16x32_f16 ×5$/);
  expect(await told(page, 'overwritten')).toBe('kept until the wave ends');
  await link('read', 'v_mfma').click();
  await expect.poll(selectedIndex).toBe(305);
  const matrix = viewer.row(addressOf('v_mfma'));
  expect(await matrix.locator('.is-read').allTextContents()).toEqual(['v[4:7]', 'v[4:7]']);
  expect(await matrix.getAttribute('class')).toContain('reads-value');
  await link('read', 'v_mfma').click();
  await expect.poll(selectedIndex).toBe(311);

  // The second iteration is selected, so v6 comes round the back edge.
  await follow('v_mfma', 'v[4:7]');
  expect(await told(page, 'written')).toMatch(/v_mov_b32_e32 v7.*v_add_f32_e32 v6.*v\[4:5\]: as the launch left it/);
  expect(await viewer.row(addressOf('v_add')).locator('.is-written').allTextContents()).toEqual(['v6']);
  await link('written', 'v_add').click();
  await expect.poll(selectedIndex).toBe(306);
  const before = await page.locator('.value-bar').textContent();
  await page.reload();
  await expect.poll(() => page.locator('.value-bar').textContent()).toBe(before);

  await viewer.reveal(addressOf('global_store'));
  await follow('v_not', 'v6');
  expect(await page.locator('.value-title').textContent()).toMatch(/No traced wave ran this row.*control-flow graph/);

  await viewer.row(addressOf('s_cbranch')).locator('.address').click();
  await page.locator('.implicit .register', { hasText: 'scc' }).click();
  await expect.poll(() => told(page, 'written')).toContain('s_cmp_lt_u32');
  await page.keyboard.press('Escape');
  await expect.poll(() => page.locator('.value-bar, .marked').count()).toBe(0);

  // With the focus elsewhere too, Esc closes the bar before it clears the selection.
  await follow('v_mfma', 'v[4:7]');
  expect(await told(page, 'read')).toContain('v_mfma');
  await viewer.tab('Disasm');
  await page.keyboard.press('Escape');
  await viewer.settle();
  expect(await page.locator('.value-bar').count()).toBe(0);
  expect(await page.getByRole('button', { name: 'Fit' }).isEnabled()).toBe(true);
});

test('a value is called dead only if all that became of it is known', () => {
  const remarkOn = (side, more = {}) => {
    const after = { links: [], ends: {}, omitsReads: false, doubts: [], ...side };
    return tellStory({ registers: 'v1', origin: {}, after, ...more }, 'write')[0].remarks[0].text;
  };
  expect(remarkOn({ ends: { wave: 'v1' } })).toBe('this wave never reads the result');
  for (const side of [
    { ends: { trace: 'v1' } },
    { ends: { code: 'v1' } },
    { ends: { limit: 'v1' } },
    { doubts: ['a call'] },
  ])
    expect(remarkOn(side)).toContain('not known');
  expect(remarkOn({ ends: { wave: 'v1' } }, { mayHaveGaps: true })).toContain('not known');
});

test('live registers have columns and a peak, and a mnemonic explains itself, also by keyboard', async () => {
  const viewer = await view(far);
  const { page } = viewer;
  const facts = () => viewer.facts('.row-card');
  const matrix = await viewer.reveal(addressOf('v_mfma'));
  expect(await matrix.locator('.live').allTextContents()).toEqual(['4', '0', '2']);
  await matrix.locator('.live.vector').hover();
  await expect.poll(facts).toMatchObject({ '4 VGPRs': 'v0, v2, v[6:7]', '2 SGPRs': 's[0:1]', others: 'exec' });
  await matrix.locator('.mnemonic').hover();
  await expect.poll(facts).toMatchObject({
    pipe: 'matrix (MFMA)',
    cycles: '16 on the matrix pipe',
    measured: '4 cycles on average (0 stall, 4 issue), over 5 executions in the whole trace',
  });
  expect(await page.locator('.row-card .purpose').textContent()).toContain('D (16x16) = A (16x32) * B (32x16) + C');

  await page.locator('.heading .live.vector').click();
  await expect.poll(() => page.locator('.row.selected .mnemonic').textContent()).toBe('s_waitcnt');
  expect(await page.locator('.row.selected .live.vector.peak').textContent()).toBe('4');
  await page.locator('.listing .list').focus();
  for (const key of ['Tab', 'Tab', 'Tab', 'Tab']) await page.keyboard.press(key);
  await expect.poll(async () => (await facts()).operands).toMatch(/^vmcnt\(2\): until at most 2 of/);
  for (const key of ['ArrowDown', 'Tab', 'Tab', 'Tab', 'Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
  await expect.poll(() => page.locator('.value-title strong').textContent()).toBe('a[0:3]');
});

const gemm = CORPUS && join(CORPUS, 'att/gfx950-mxfp4-gemm');
const hasGemm = gemm && existsSync(gemm) && readdirSync(gemm).some((name) => name.endsWith('.out'));
if (!hasGemm)
  console.warn('NO CODE OBJECTS: registers are not followed in a real kernel (run complete.py of the corpus)');

test.skipIf(!hasGemm)(
  "the real GEMM's peak is its allocation, and an LDS read feeds its matrix instructions",
  async () => {
    const viewer = await view([gemm, '--max-events', '1000000000']);
    const { page } = viewer;
    const row = await viewer.reveal(0x23b8);
    expect(await row.locator('.live.vector.peak').textContent()).toBe('193');
    await row.locator('.register').nth(1).click();
    await expect.poll(() => told(page, 'written')).toBe('0x236c ds_read_b128');
    expect((await told(page, 'read')).match(/v_mfma/g)).toHaveLength(3);
  },
);
