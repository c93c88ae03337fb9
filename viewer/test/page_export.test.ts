/** A file that `export --format html` wrote, in Chromium. The traces are synthetic unless a test says otherwise. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { exportPage, openFile, pageTest, serve, textOf } from './page';
import { testFamilies } from './page_families';
import { capture, grouped, run, scratch, statsRows } from './support';

const demo = [capture('demo')];

const markersOf = (viewer) => expect.poll(() => viewer.plot.getAttribute('data-markers'));

function saved(text) {
  const file = join(scratch(), 'changed.html');
  writeFileSync(file, text);
  return file;
}

/** Adds a marker, or removes the one that is there. */
async function toggleMarker(viewer, time) {
  await viewer.show(time - 100, time + 100);
  const point = await viewer.pointAt(time);
  await viewer.withKey('Alt', () => viewer.page.mouse.click(point.x, point.y));
  await viewer.settle();
}

testFamilies('Chrome');

pageTest('every tab, the URL, copying, what the file holds, and no source and no request', async () => {
  const file = exportPage(demo);
  const viewer = await (await openFile(file, { hash: '#range=2000_3000&tab=Disasm' })).ready();
  const { page } = viewer;
  expect(await viewer.range()).toMatchObject({ from: 2000, to: 3000 });
  const matrix = statsRows(demo).find((row) => row.instruction.startsWith('v_mfma'));
  const row = await viewer.reveal(matrix.vaddr);
  expect(await row.textContent()).toContain(matrix.instruction);
  expect(await row.locator('.latency').textContent()).toContain(grouped(matrix.latency));
  await row.locator('.address').click();
  await textOf(viewer, '.missing').toMatch(/^This file does not hold the text of \S*gemm\.hip\. .* --with-source\.$/);
  for (const [tab, content] of [
    ['Occurrences', '.occurrences .row'],
    ['Flame graph', '.flame div'],
    ['Details', '.details .facts'],
  ]) {
    await viewer.tab(tab);
    await page.locator(content).first().waitFor();
  }
  await expect.poll(() => page.url()).toMatch(/select=.*tab=Details/);
  await page.keyboard.press('c');
  await expect.poll(() => viewer.clipboard()).toContain(matrix.instruction);
  expect(await viewer.clipboard()).not.toContain('/files/');

  await page.getByRole('button', { name: 'What this file holds' }).click();
  const { holds } = JSON.parse(await page.locator('#manifest').textContent());
  expect(holds.length).toBeGreaterThan(0);
  expect(await page.locator('.holds li').allTextContents()).toEqual(holds.map((text) => text.replaceAll('`', '')));
  const about = await page.getByRole('dialog').textContent();
  expect(about).toContain(`demo, exported by Tickscope ${run('--version').match(/\d+\.\d+\.\d+/)[0]}`);
  for (const licensed of ['preact', 'prismjs', 'musl', 'zstd']) expect(about).toContain(licensed);
  await page.keyboard.press('Escape');
  await page.getByRole('dialog').waitFor({ state: 'hidden' });
  expect(await page.locator('.details .facts').count()).toBeGreaterThan(0);

  expect(await page.locator('script[type$=gzip]').count()).toBe(0);
  expect(await page.evaluate(() => window.violations)).toEqual([]);
  // Without the policy, both would get this URL.
  const tryFetch = () =>
    fetch('data:,text').then(
      () => 'fetched',
      () => 'refused',
    );
  expect([await page.evaluate(tryFetch), await page.workers()[0].evaluate(tryFetch)]).toEqual(['refused', 'refused']);
});

pageTest('exported markers show, and changes are kept for that file, also those of two tabs', async () => {
  const home = scratch();
  const plain = exportPage([...demo, '--engine', '0'], home);
  const { ask } = await serve(demo, home);
  await ask('markers', { change: 'name', time: 2000, name: 'first </script>' });
  await ask('markers', { change: 'add', time: 3000 });
  const marked = exportPage(demo, home);

  const first = await (await openFile(marked)).ready();
  await markersOf(first).toBe('2000 3000');
  expect(await first.page.locator('.flag').first().getAttribute('aria-label')).toContain('first </script>');
  const newTab = async (file) => (await openFile(file, { page: await first.page.context().newPage() })).ready();
  const second = await newTab(marked);
  await toggleMarker(second, 4000);
  await markersOf(second).toBe('2000 3000 4000');
  await toggleMarker(first, 3000);
  await markersOf(first).toBe('2000');
  await first.page.getByRole('button', { name: 'Colors' }).click();
  await first.page.getByLabel('ATT Trace Viewer').click();
  await first.settle();

  await second.page.reload();
  await markersOf(second).toBe('2000 4000');
  const other = await newTab(plain);
  await markersOf(other).toBe('');
  await other.page.getByRole('button', { name: 'Colors' }).click();
  expect(await other.page.getByLabel('ATT Trace Viewer').isChecked()).toBe(true);
});

pageTest('source text comes on request, hostile text stays text, and denied storage is told', async () => {
  const markup = '<img src=x onerror=alert(1)><!--';
  const folder = join(scratch(), markup);
  run('export', ...demo, '--format', 'rcv', '-o', folder);
  const sources = scratch();
  writeFileSync(join(sources, 'gemm.hip'), `int a; </script>${markup}\n`.repeat(200));
  const file = exportPage([folder, '--with-source', '--source-root', sources]);
  const denyStorage = () =>
    Object.defineProperty(window, 'localStorage', {
      get() {
        throw new DOMException('denied', 'SecurityError');
      },
    });
  const viewer = await (await openFile(file, { hash: '#tab=Disasm', beforeLoad: denyStorage })).ready();
  await textOf(viewer, '.source .list').toContain(`int a; </script>${markup}`);
  await textOf(viewer, '.page-title').toBe(markup);
  await textOf(viewer, '.about').toContain(`${markup}/`);
  expect(await viewer.page.locator('img').count()).toBe(0);

  await textOf(viewer, '.page-top .notes').toBe('');
  await toggleMarker(viewer, 3000);
  await markersOf(viewer).toBe('3000');
  await textOf(viewer, '.page-top .notes').toContain('last only until you close or reload it');
});

pageTest('a cut or damaged file says so, one with CRLF opens, and without JavaScript it says what to do', async () => {
  const file = exportPage([capture('events')]);
  const text = readFileSync(file, 'utf8');
  const data = text.lastIndexOf('<script type="application/gzip">') + 100;
  const withLetter = (letter) => text.slice(0, data) + letter + text.slice(data + 1);
  const changed = saved('');
  const viewer = await openFile(changed);
  for (const [content, selector, message] of [
    [text.slice(0, 20_000), 'body', 'the file is cut short'],
    [text.slice(0, text.indexOf('<script type="application/json"')), '[role=alert]', 'This file is cut short'],
    [text.slice(0, data), '[role=alert]', 'This file is cut short'],
    [withLetter('%'), '[role=alert]', /damaged: the text of \S+ is not base64/],
    [withLetter(text[data] === 'A' ? 'B' : 'A'), '[role=alert]', /damaged: events\/\S+ cannot be unpacked/],
    [text.replace(/"size": ?/, '"size":1'), '[role=alert]', /damaged: \S+ has \d+ bytes instead of 1\d+/],
    [text.replace('id="manifest">{', 'id="manifest">'), '[role=alert]', 'its list of contents cannot be read'],
    [`\ufeff${withLetter(`\n${text[data]}`).replaceAll('\n', '\r\n')}`, '.overview', 'cycles'],
  ]) {
    writeFileSync(changed, content);
    await viewer.page.reload();
    await textOf(viewer, selector).toMatch(message);
  }
  const preview = await openFile(file, { javaScriptEnabled: false });
  expect(await preview.page.locator('body').innerText()).toContain('download the file and open it in a browser');
});
