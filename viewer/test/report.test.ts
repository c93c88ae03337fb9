import { expect, test } from 'vitest';
import { capture, grouped, hex, run, view } from './support';

const explained = (name) => JSON.parse(run('explain', capture(name), '--format', 'json')).dispatches[0];
const open = (viewer, name) => viewer.root.getByRole('button', { name, exact: true }).click();

test.each(['demo', 'rdna'])('a finding of %s leads to its place', async (name) => {
  const [finding] = explained(name).findings;
  const viewer = await view([capture(name)]);
  await viewer.tab('Explain');
  const report = viewer.root.locator('.report');
  await report
    .getByText(`${grouped(finding.cycles)} cycles`)
    .first()
    .waitFor();
  await report.getByText(`1. ${finding.title}`).click();
  const length = finding.place.end - finding.place.begin;
  await expect.poll(() => viewer.page.url()).toMatch(/measure=.*select=/);
  const [from, to] = /measure=(\d+)_(\d+)/.exec(viewer.page.url()).slice(1);
  expect(to - from).toBe(length);
  await viewer.page.keyboard.press('c');
  await expect.poll(() => viewer.clipboard()).toContain(`Range: ${from} to ${to} cycles\nSelected on`);
  await expect.poll(() => viewer.clipboard()).toContain(`pc: ${hex(finding.evidence[0].vaddr)} `);
  await viewer.tab('Disasm');
  await expect.poll(() => viewer.selectedAddress()).toBe(hex(finding.evidence[0].vaddr));
});

test('each section shows, and a typical iteration is one click away', async () => {
  const [loop] = explained('demo').loops;
  const viewer = await view([capture('demo')], { hash: '#tab=Explain&section=budget' });
  const report = viewer.root.locator('.report');
  await report.getByText('Where wave time goes').waitFor();
  for (const [name, sign] of [
    ['Loops', `${hex(loop.vaddr)} (main)`],
    ['Bounds', 'Least cycles'],
    ['Markers', 'Cycles by marker'],
    ['Matrix pipe', 'in bubbles'],
    ['Waits', 'Lead is how early'],
    ['Stalls', 'by call site'],
    ['Barriers', 'The last wave'],
    ['Occupancy', 'vector registers'],
    ['Diff', 'There is no baseline'],
    ['Iteration', 'a typical iteration'],
  ]) {
    await open(viewer, name);
    await report.getByText(sign).first().waitFor();
  }
  await report.getByRole('cell', { name: 'a typical iteration' }).click();
  await expect.poll(async () => (await viewer.range()).span).toBeCloseTo(1.2 * loop.median, 0);
});

test('a baseline gives a diff and both listings', async () => {
  const viewer = await view([capture('demo'), '--baseline', capture('demo')], { hash: '' });
  await viewer.root.getByText('No change: both sides are the same dispatch').waitFor();
  await open(viewer, 'Side by side');
  const { vaddr, instruction } = explained('demo').loops[0];
  const row = viewer.root.locator('.pair[data-line]', { hasText: hex(vaddr) }).first();
  await expect
    .poll(async () => (await row.locator('.address, .text').allTextContents()).join())
    .toBe([hex(vaddr), instruction, hex(vaddr), instruction].join());
});

test('several baselines give a table across versions', async () => {
  const demo = capture('demo');
  const viewer = await view([demo, '--baseline', demo, '--baseline', demo], { hash: '' });
  await viewer.root.getByText('Since first').waitFor();
  await expect.poll(() => viewer.root.getByRole('cell', { name: '+0.0% same' }).count()).toBe(4);
});

test('a trace that is not analysed unasked has a button', async () => {
  const viewer = await view([capture('demo'), '--max-events', '500'], { hash: '#tab=Explain' });
  const pipes = viewer.root.locator('.track-name', { hasText: 'matrix pipe' });
  await viewer.root.getByRole('button', { name: 'Analyse' }).waitFor();
  await expect.poll(() => pipes.count()).toBe(0);
  await open(viewer, 'Analyse');
  await viewer.root.getByText(`1. ${explained('demo').findings[0].title}`).waitFor();
  await pipes.first().waitFor();

  // No wave of the loaded part got as far as the kernel's end.
  await viewer.tab('Disasm');
  expect(await viewer.root.getByLabel('Costs of').locator(':checked').textContent()).toBe('loaded part');
  await viewer.root.locator('.listing .list').press('End');
  await viewer.page.keyboard.press('Enter');
  await viewer.root.getByText('Whether it ran in the rest is not known').waitFor();
});
