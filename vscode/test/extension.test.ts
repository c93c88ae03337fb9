/** The extension for Linux, with the native program. */
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { connect } from '../../viewer/test/assistant';
import { xctraceXml } from '../../viewer/test/profiles';
import { capture, scratch, view } from '../../viewer/test/support';
import { CODE_SERVER, openEditor, put, startEditor } from './editor';

/** The bytes that a function of tests/gpu/containers.py makes. */
const container = (maker) =>
  execFileSync(
    process.env.PYTHON ?? 'python3',
    ['-c', `import sys, gpu.containers; sys.stdout.buffer.write(gpu.containers.${maker}())`],
    { env: { ...process.env, PYTHONPATH: 'tests' } },
  );

describe.skipIf(!CODE_SERVER)('in code-server', () => {
  let root, editor;

  beforeAll(async () => {
    root = scratch();
    cpSync(capture('demo'), join(root, 'project/capture'), { recursive: true });
    cpSync('examples/gemm', join(root, 'project/gemm'), { recursive: true });
    cpSync(capture('apple.atrc'), join(root, 'project/apple.atrc'));
    cpSync(capture('apple.trace'), join(root, 'project/gallery.trace'), { recursive: true });
    cpSync(capture('apple.trace.zip'), join(root, 'project/zipped.trace.zip'));
    cpSync('tests/apple/writer/gallery.swift', join(root, 'project/gallery.swift'));
    cpSync(capture('events/trace.txt'), join(root, 'npu/trace.txt'));
    cpSync(capture('events/aie.mlir'), join(root, 'npu/far/away/design.mlir'));
    put(join(root, 'npu/.vscode/settings.json'), { 'tickscope.design': 'far/away/design.mlir' });
    put(join(root, 'project/export.xml'), xctraceXml([['exported_function', 1]]));
    writeFileSync(join(root, 'project/synthetic.rgp'), container('small_rgp'));
    writeFileSync(join(root, 'project/profile.pkl.synthetic'), container('small_profile'));
    put(join(root, 'project/foreign.att'), 'This is no trace.');
    editor = await startEditor(root, process.env.VSIX, '--disable-workspace-trust');
  });

  afterAll(() => editor?.stop());

  const programs = () => editor.processes('^[^ ]*/bin/tickscope serve');

  test("the program finds all libraries but the C library's inside the extension", () => {
    const { installed } = editor;
    const libraries = [
      ...execFileSync('ldd', [join(installed, 'bin/tickscope')], { encoding: 'utf8' }).matchAll(/(\S+) => (\S+)/g),
    ];
    expect(libraries.length).toBeGreaterThan(5);
    expect(
      libraries
        .filter(([, name, path]) => !path.startsWith(installed) && !/^lib(c|m|dl|pthread|rt)\.so/.test(name))
        .map(([line]) => line),
    ).toEqual([]);
  });

  test('Instruments bundles and XML open, and a source line leads to the editor', async () => {
    const { page, shown, item, command, openFromMenu, pick } = await openEditor(editor);
    const closeAll = async () => {
      await command('View: Close All Editors');
      await expect.poll(programs).toEqual([]);
    };

    await item('export.xml').dblclick();
    await page.locator('.view-lines').getByText('trace-query-result').first().waitFor();
    await closeAll();
    await openFromMenu('export.xml');
    await shown().tab('Call tree');
    await shown().root.getByText('exported_function').waitFor();
    await closeAll();

    await item('zipped.trace.zip').dblclick();
    await shown().root.getByText('Main Thread 7001 signposts').waitFor();
    const baseline = shown()
      .root.locator('.report')
      .getByText(/Before: .*zipped\.trace\.zip/);
    await pick(
      'Tickscope: Compare With a File',
      'Pick the earlier capture',
      `${root}/project/zipped.trace.zip`,
      baseline,
    );
    await closeAll();

    await openFromMenu('gallery.trace');
    const viewer = await shown().ready();
    await viewer.tab('Call tree');
    await viewer.root.getByRole('button', { name: 'bottom-up' }).click();
    await viewer.root.getByText('Thumbnailer.average(_:around:)').click();
    const row = viewer.root.locator('.source .row.selected', { hasText: 'source.neighbours' });
    const line = await row.getAttribute('data-line');
    await row.locator('.line-number').dblclick();
    await page.getByRole('tab', { name: 'gallery.swift' }).waitFor();
    await page.locator('.statusbar').getByText(`Ln ${line}, Col 1`).waitFor();
    if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT });
    await closeAll();
  });

  test('an event trace opens as text, and in Tickscope when asked, with the design of the settings', async () => {
    const { page, shown, item, command, openFromMenu } = await openEditor(editor, 'npu');
    const closeAll = async () => {
      await command('View: Close All Editors');
      await expect.poll(programs).toEqual([]);
    };

    await item('trace.txt').dblclick();
    await page.locator('.view-lines').getByText('synthetic').first().waitFor();
    await command('View: Reopen Editor With...');
    await page.getByRole('option', { name: 'Tickscope' }).click();
    await shown().root.getByText('Tile (0, 2): bound by compute').waitFor();
    expect(programs()).toEqual([expect.stringContaining(`--design=${root}/npu/far/away/design.mlir`)]);
    await closeAll();

    await openFromMenu('trace.txt');
    await shown().root.locator('.tile[data-place="1,2"]').click();
    await shown().root.locator('.group[aria-current=true]', { hasText: 'Tile (1, 2)' }).waitFor();
    if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT });
    await closeAll();
  });

  test('files and folders open, with settings, shared markers and clear failures', async () => {
    const { page, shown, item, command, openFromMenu, pick } = await openEditor(editor);
    const openFolder = (path, sign) =>
      pick('Tickscope: Open Trace Folder', 'Open a trace folder', `${path}/`, sign, () =>
        command('View: Close All Editors'),
      );

    await item('capture').click();
    await item(/engine_0_1\.att/).dblclick();
    const viewer = await shown().ready();
    await expect.poll(() => viewer.root.locator('h1').textContent()).toContain('synthetic_gemm');
    await viewer.root.locator('.overview .is-title').waitFor();
    await viewer.tab('Disasm');
    await expect.poll(() => viewer.root.locator('.origin').textContent()).toBe('working tree');
    const whole = await viewer.range();
    const point = await viewer.pointAt(whole.from + whole.span / 2);
    await viewer.withKey('Alt', () => page.mouse.click(point.x, point.y));
    await expect.poll(() => viewer.plot.getAttribute('data-markers')).toMatch(/^\d+$/);
    await page.keyboard.press('w');
    await expect.poll(async () => (await viewer.range()).span / whole.span).toBeCloseTo(0.85, 5);
    const inBrowser = await view([capture('demo')], { home: join(root, 'data') });
    await expect
      .poll(() => inBrowser.plot.getAttribute('data-markers'))
      .toBe(await viewer.plot.getAttribute('data-markers'));
    await inBrowser.page.close();
    if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT });

    const [selection] = await vi.waitFor(
      () => {
        // Node 18's recursive readdir fails at the editor's socket.
        const found = spawnSync('find', [join(root, 'user'), '-name', 'selection.json'], { encoding: 'utf8' });
        const files = found.stdout.split('\n').filter(Boolean);
        expect(files).toHaveLength(1);
        return files;
      },
      { timeout: 90_000 },
    );
    const assistant = await connect('--selection', selection);
    const { from, to } = await viewer.range();
    const range = `Range: ${Math.round(from)} to ${Math.round(to)} cycles`;
    await expect.poll(() => assistant.ask('current')).toContain(range);
    await command('Tickscope: Copy Range as Chat Context');
    await expect.poll(() => viewer.clipboard()).toContain(range);

    await pick(
      'Tickscope: Compare With Baseline',
      'Pick the earlier capture',
      `${root}/project/capture/`,
      viewer.root.getByRole('heading', { name: 'both sides are the same dispatch' }),
    );
    await viewer.plot.click();

    process.kill(parseInt(programs()[0]), 'SIGKILL');
    await expect
      .poll(() => page.keyboard.press('w').then(() => viewer.root.getByRole('alert').allTextContents()))
      .toEqual([expect.stringContaining('Tickscope ended (SIGKILL)')]);

    await item('apple.atrc').dblclick();
    await shown().root.getByText('Photos-synthetic(410)').first().waitFor();

    await item('synthetic.rgp').dblclick();
    await shown().root.getByText('_amdgpu_cs_main').filter({ visible: true }).first().waitFor();

    await item('profile.pkl.synthetic').dblclick();
    await shown().root.getByText('_amdgpu_cs_main').first().waitFor({ state: 'detached' });
    await shown().root.getByRole('tab', { name: 'Disasm' }).click();
    await shown().root.getByText('v_add_f32_e32').filter({ visible: true }).first().waitFor();

    await item('foreign.att').dblclick();
    await shown().root.getByText('is not an AMD GPU thread trace').waitFor();

    await openFromMenu('capture');
    await shown().root.getByText('32 waves').waitFor();

    const notification = page.locator('.notification-list-item', { hasText: 'Tickscope is loading endless' });
    await openFolder(capture('endless'), notification);
    await notification.getByRole('button', { name: 'Cancel' }).click();
    await shown().root.getByText('Loading was cancelled').waitFor();

    put(join(root, 'project/.vscode/settings.json'), {
      'tickscope.maxEvents': 500,
      'tickscope.chip': 'gfx950',
      'tickscope.codeObjectFolders': ['gemm'],
      'tickscope.symbolFolders': ['capture'],
    });
    await item('.vscode').waitFor();
    await openFolder(`${root}/project/capture`, shown().root.getByText('Only the first 500 instructions'));
    await expect
      .poll(programs)
      .toEqual([
        expect.stringMatching(`--chip=gfx950 .*--code-objects=${root}/project/gemm --symbols=${root}/project/capture `),
      ]);
  });
});
