/** The page without a trace, in Chromium, which can be given a real drop. All traces are synthetic. */
import { cpSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { droppedFiles } from '../../wasm/page/files/chosen';
import { arrange, checkComparable } from '../../wasm/page/files/selection';
import { expectNativeNumbers, openFile, PAGE, pageTest, textOf } from './page';
import { capture, run, scratch, statsRows } from './support';

const filesIn = (folder) => readdirSync(folder).map((name) => join(folder, name));
const streamsOf = (folder) => filesIn(folder).filter((path) => path.endsWith('.att'));

async function openBare(options) {
  const viewer = await openFile(PAGE, options);
  await viewer.page.getByText('Drop a trace here').waitFor();
  return viewer;
}

/** As from a file manager. The right of the page takes a baseline. */
async function drop({ page }, files, x = 300) {
  const session = await page.context().newCDPSession(page);
  const drag = (type) =>
    session.send('Input.dispatchDragEvent', { type, x, y: 400, data: { items: [], files, dragOperationsMask: 1 } });
  await drag('dragEnter');
  await page.locator('.drop-zones').waitFor();
  await drag('dragOver');
  await drag('drop');
}

async function shows(viewer, title) {
  await textOf(viewer, '.page-title').toBe(title);
  return viewer.ready();
}

/** The streams of a capture with its code.json beside them, and no code object. */
function withListing(name) {
  const [decoded, folder] = [join(scratch(), 'decoded'), join(scratch(), name.split('/').pop())];
  run('export', capture(name), '--format', 'rcv', '-o', decoded);
  cpSync(capture(name), folder, { recursive: true, filter: (path) => !path.endsWith('.out') });
  const listing = readdirSync(decoded, { recursive: true }).find((path) => path.endsWith('code.json'));
  cpSync(join(decoded, listing), join(folder, 'code.json'));
  return folder;
}

test('companions go where the engine finds them for their own trace, and are flags only where that cannot be', () => {
  const arranged = (...paths) =>
    arrange(
      paths.map((path) => ({ path, content: path })),
      '',
    );
  const pathsOf = ({ files }) => files.map(({ path }) => path);
  const [first, second] = [1, 2].map((dispatch) => `7_9_shader_engine_0_${dispatch}.att`);
  const csv = 'stats_ui_output_agent_9_dispatch_2.csv';
  const copied = arranged(`run/${first}`, 'run/Code (1).JSON');
  expect(pathsOf(copied)).toEqual([`/run/${first}`, '/run/ui_output_agent_9_dispatch_1/code.json']);
  expect(copied).toMatchObject({ path: '/run', flags: [] });
  const named = arranged(`run/${first}`, `run/${second}`, csv);
  expect(pathsOf(named)).toEqual([`/run/${first}`, `/run/${second}`, `/run/${csv}`]);
  expect(arranged(first, second, 'stats.csv')).toMatchObject({ name: `${first} and 1 more`, path: '', flags: [] });
  expect(arranged(csv)).toMatchObject({ path: `/${csv}`, flags: [] });
  expect(arranged('trace.txt', 'aie.mlir', 'core_0_2.elf')).toMatchObject({ path: '/trace.txt', flags: [] });
  expect(arranged('run/trace.txt', 'aie.mlir', 'a.elf').flags).toEqual(['--design', '/aie.mlir', '--elf', '/a.elf']);
  const symbols = arranged('a.trace/form.template', 'a.dSYM/Contents/a');
  expect(symbols).toMatchObject({ path: '/a.trace', flags: ['--symbols', '/a.dSYM'] });
  expect(() => checkComparable(symbols)).not.toThrow();
  expect(() => checkComparable(arranged('run.zip', 'code.json'))).toThrow(/^code.json was opened apart from run.zip/);
  expect(() => arranged('a.atrc', 'a.atrc')).toThrow('Two of the files are called a.atrc');
});

test('a folder of entries, as Firefox and Safari drop it, is listed whole, unless it has too many files', async () => {
  const file = (name) => ({ name, isFile: true, file: (give) => give(name) });
  function folder(name, entries) {
    const left = [...entries];
    return { name, isDirectory: true, createReader: () => ({ readEntries: (give) => give(left.splice(-100)) }) };
  }
  const dropOf = (entry) => droppedFiles({ items: [{ webkitGetAsEntry: () => entry }] });
  const files = (count) => Array.from({ length: count }, (_, number) => file(`${number}.att`));
  const listed = await dropOf(folder('run', [folder('rank', files(250)), file('code.json')]));
  expect(listed).toHaveLength(251);
  expect(listed).toContainEqual({ path: 'run/rank/7.att', content: '7.att' });
  await expect(dropOf(folder('home', files(100_001)))).rejects.toThrow('more than 100,000 files');
});

pageTest('a folder, a zip, a file and several files each replace the trace, and a wrong file does not', async () => {
  const viewer = await openBare();
  const { page } = viewer;
  const notes = join(scratch(), '<b>notes.txt');
  writeFileSync(notes, 'no trace');
  await drop(viewer, [notes]);
  await textOf(viewer, '[role=alert]').toMatch(/^<b>notes\.txt is not a trace\. Expected /);

  await drop(viewer, [capture('apple.trace')]);
  await shows(viewer, 'apple.trace');
  const overview = await page.locator('.overview').textContent();
  await viewer.tab('Call tree');
  await page.keyboard.press('w');
  await expect.poll(() => page.url()).toMatch(/range=.*Call\+tree/);
  await drop(viewer, [notes]);
  await textOf(viewer, '[role=alert]').toContain('notes.txt is not a trace');
  await viewer.tab('Flame graph');
  await page.locator('.flame div').first().waitFor();

  await drop(viewer, [capture('apple.trace.zip')]);
  await shows(viewer, 'apple.trace.zip');
  await textOf(viewer, '.overview').toBe(overview);
  await expect.poll(() => new URL(page.url()).hash).toBe('#tab=Overview');

  await drop(viewer, [capture('apple.atrc')]);
  await expectNativeNumbers(await shows(viewer, 'apple.atrc'), [capture('apple.atrc')]);
  await drop(viewer, filesIn(capture('events')));
  await expectNativeNumbers(await shows(viewer, 'trace.txt'), [capture('events')]);
  await page.keyboard.press('?');
  await page.getByRole('dialog', { name: 'Keys' }).waitFor();
  expect(await page.evaluate(() => window.liveWorkers)).toBe(1);
});

pageTest('a thread trace needs its listing, can be chosen by keyboard, and takes a baseline', async () => {
  const [before, after] = ['versions/before', 'versions/after'].map(withListing);
  const viewer = await openBare();
  const { page } = viewer;
  const choosing = page.waitForEvent('filechooser');
  for (const key of ['Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
  await (await choosing).setFiles(capture('versions/after'));
  await shows(viewer, 'after');
  await textOf(viewer, '#viewer .notes').toMatch(/no disassembler.*code\.json or stats CSV.*--format html/);
  expect(await page.locator('main').textContent()).not.toMatch(/--llvm|LLVM|\/files\//);

  const source = join(scratch(), 'planned.hip');
  writeFileSync(source, 'int dropped;\n'.repeat(200));
  await drop(viewer, [...filesIn(after), source]);
  await shows(viewer, 'planned.hip and 1 more');
  await viewer.tab('Disasm');
  const [first] = statsRows([capture('versions/after')]);
  expect(await (await viewer.reveal(first.vaddr)).textContent()).toContain(first.instruction);
  await textOf(viewer, '.source .list').toContain('int dropped;');

  await drop(viewer, [before], 1300);
  await shows(viewer, 'planned.hip and 1 more against before');
  await textOf(viewer, '.sections [aria-pressed=true]').toBe('Diff');
  const diff = run('diff', capture('versions/before'), capture('versions/after'));
  await textOf(viewer, '[data-section=diff]').toContain(/Executed instructions: .*/.exec(diff)[0]);
  await textOf(viewer, '#viewer .notes .warning').toBe('');
  await page.getByRole('button', { name: 'Remove' }).click();
  await shows(viewer, 'planned.hip and 1 more');
  await page.getByRole('button', { name: 'Diff', exact: true }).click();
  await textOf(viewer, '[data-section=diff]').toMatch(/^There is no baseline\. Add one with the Baseline buttons/);
});

pageTest('too large a trace, an empty folder and a lack of memory are told, and the page lives on', async () => {
  const refuseGrowth = `WebAssembly.Memory.prototype.grow = () => { throw new RangeError('refused'); }`;
  const viewer = await openBare({ prelude: refuseGrowth });
  await drop(viewer, [capture('endless')]);
  await textOf(viewer, '[role=alert]').toMatch(/^endless is too large for a browser: it has 2\.2 TB.*tickscope view/);
  const folder = join(scratch(), 'empty');
  mkdirSync(folder);
  await drop(viewer, [folder]);
  await textOf(viewer, '[role=alert]').toContain('There is no file in that');
  await drop(viewer, [capture('many.ktrace')]);
  await textOf(viewer, 'main').toMatch(/This trace of [\d.]+ [kM]B needs more memory.*tickscope view/);
  expect(await viewer.page.locator('input[multiple]').count()).toBeGreaterThan(0);
});

pageTest(
  'a load that does not end shows its progress and can be cancelled, and another dispatch then loads',
  async () => {
    const folder = join(scratch(), 'two');
    mkdirSync(folder);
    const [stream] = streamsOf(capture('versions/after'));
    cpSync(stream, join(folder, 'synthetic_1000_shader_engine_0_1.att'));
    cpSync(stream, join(folder, 'synthetic_1000_shader_engine_0_2.att'));
    // The first step of a worker whose viewer asks for the second dispatch never ends.
    const hang = `{
    const post = postMessage;
    let hangs = false;
    addEventListener('message', ({ data }) => (hangs ||= /"shows":1/.test(data.text)));
    self.postMessage = (message, options) => {
      post(message, options);
      while (hangs && message.progress?.total > 0);
    };
  }`;
    const viewer = await openBare({ prelude: hang, hash: '#view=1&tab=Disasm' });
    const { page } = viewer;
    await drop(viewer, [folder]);
    await page.locator('.page-top progress[max]').waitFor();
    await page.getByRole('button', { name: 'Cancel' }).click();
    await textOf(viewer, '[role=alert]').toContain('Loading of two was cancelled.');
    expect(await page.evaluate(() => window.liveWorkers)).toBe(0);
    expect(await page.getByLabel('View').inputValue()).toBe('1');
    await page.getByLabel('View').selectOption('0');
    await page.getByRole('button', { name: 'Load again' }).click();
    await shows(viewer, 'two');
    expect(await page.getByLabel('View', { exact: true }).inputValue()).toBe('0');
  },
);
