/** The tab that the viewer opens on, and where the links of reports lead. */
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { capture, CORPUS, grouped, hex, run, scratch, view } from './support';

const gemm = CORPUS && join(CORPUS, 'att/gfx950-mxfp4-gemm');
const hasGemmCode = gemm && existsSync(join(gemm, '50951_gfx950_code_object_id_4.out'));
if (!hasGemmCode) console.warn('NO CODE OBJECTS: the links of reports are not tested on the real GEMM');

const explained = (path) => JSON.parse(run('explain', path, '--format', 'json')).dispatches[0];
const openTab = (viewer) => viewer.root.getByRole('tab', { selected: true }).textContent();
const markedTrack = (viewer) => viewer.root.locator('.track-name.current').allTextContents();
const press = (viewer, name) => viewer.root.getByRole('button', { name, exact: true }).click();
const widths = (locator) => locator.evaluateAll((all) => all.map((each) => each.getBoundingClientRect().width));

test('a thread trace opens on its verdict, charts and findings, whose links open the listing beside them', async () => {
  const { loops, findings, budget, wave_cycles: whole } = explained(capture('demo'));
  const viewer = await view([capture('demo')], { hash: '' });
  const overview = viewer.root.locator('.overview');
  expect(await openTab(viewer)).toBe('Overview');
  expect(await overview.locator('.is-title').textContent()).toBe(`The main loop ${loops[0].verdict}`);
  await overview.getByText(`at most ${findings[0].gain_at_most_percent.toFixed(1)}%`).waitFor();

  const parts = await widths(overview.locator('.whole span'));
  const largest = Math.max(...budget.map(({ cycles }) => cycles));
  expect(parts[0] / parts.reduce((sum, each) => sum + each)).toBeCloseTo(largest / whole, 2);
  const bars = await widths(overview.locator('.length span'));
  expect(bars[0] / bars.at(-1)).toBeCloseTo(loops[0].least_cycles.matrix / loops[0].cycles_per_iteration, 2);

  expect(await viewer.root.locator('aside').count()).toBe(0);
  await overview.getByText(`1. ${findings[0].title}`).click();
  await expect.poll(() => viewer.selectedAddress()).toBe(hex(findings[0].evidence[0].vaddr));
  await overview.getByText('Where wave time goes').click();
  await viewer.root.getByRole('cell', { name: grouped(largest) }).waitFor();
  expect(await openTab(viewer)).toBe('Explain');

  await viewer.root.getByRole('cell', { name: 'waiting at a barrier' }).click();
  await expect.poll(() => viewer.root.locator('aside .listing .row.selected').textContent()).toContain('s_barrier');
  await press(viewer, 'Listing');
  await expect.poll(() => viewer.page.url()).toContain('beside=none');
  expect(await viewer.root.locator('aside').count()).toBe(0);

  await press(viewer, 'Stalls');
  const rest = viewer.root.locator('.report').getByText(/^and \d+ more$/);
  const [left] = /\d+/.exec(await rest.first().textContent());
  const rows = viewer.root.locator('.report table').first().locator('tbody tr');
  const shown = await rows.count();
  await rest.first().click();
  await expect.poll(() => rows.count()).toBe(shown + Number(left));
});

for (const [name, path] of [
  ['the demo', capture('demo')],
  ['the real GEMM', hasGemmCode && gemm],
])
  test.skipIf(!path)(`in ${name}, a barrier's cause lies in the late wave, and a row marks its wave`, async () => {
    const viewer = await view([path], { hash: '#tab=Explain&section=findings' });
    const report = viewer.root.locator('.report');
    const rest = report.getByText(/^and \d+ more$/);
    if ((await rest.count()) > 0) await rest.click();
    const barrier = report.locator('.is-code', { hasText: /at \S+ s_barrier/ }).first();
    const cause = barrier.locator('+ .is-code', { hasText: 'because of' });
    const selected = async () => /select=([^&]*)/.exec(await viewer.page.evaluate(() => location.hash))?.[1];
    await barrier.click();
    await expect.poll(selected).toBeDefined();
    const waiting = await selected();
    await cause.click();
    await expect.poll(selected).not.toBe(waiting);
    await expect.poll(() => viewer.selectedAddress()).toBe(/0x\w+/.exec(await cause.textContent())[0]);
    const trackOf = (selection) => selection.split('_').slice(2).join('_');
    expect(trackOf(await selected())).not.toBe(trackOf(waiting));

    await press(viewer, 'Barriers');
    const arrivals = report.locator('table', { hasText: 'Arrives' }).first().locator('tbody tr');
    for (const row of [arrivals.first(), arrivals.last()]) {
      const [, simd, slot] = /SIMD (\d) slot (\d)/.exec(await row.textContent());
      await row.click();
      await expect.poll(() => markedTrack(viewer)).toEqual([`sm${simd} sl${slot}`]);
    }
  });

test('a folder of many dispatches opens on the table by kernel, whose rows open a dispatch', async () => {
  const folder = scratch();
  const script = `import pathlib, sys
from gpu.runs import put_run, training_step
put_run(pathlib.Path(sys.argv[1]), training_step(), ranks=2)`;
  execFileSync(process.env.PYTHON ?? 'python3', ['-c', script, folder], {
    env: { ...process.env, PYTHONPATH: 'tests' },
  });
  const { kernels } = JSON.parse(run('stats', folder, '--by', 'kernel', '--format', 'json'));
  const viewer = await view([folder], { hash: '' });
  expect(await openTab(viewer)).toBe('Kernels');
  const names = viewer.root.locator('.survey table').first().locator('td:last-child');
  await expect.poll(() => names.allTextContents()).toEqual(kernels.map(({ kernel }) => kernel));
  await names.last().click();
  await expect.poll(() => viewer.page.title()).toContain(kernels.at(-1).kernel);
  await viewer.root.locator('.overview .is-title').waitFor();
});
