/** The page that is one file, opened from the disk, and the native program's reports to compare it with. */
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { splitReply } from '../src/protocol/reply';
import { CORPUS, newPage, PROGRAM, scratch, Viewer } from './support';

export const PAGE = resolve(process.env.TICKSCOPE_PAGE ?? 'build/wasm/tickscope.html');
const hasPage = existsSync(PAGE);
if (!hasPage) console.warn(`NO PAGE at ${PAGE}: the one-file page is not tested (run scripts/wasm-build)`);

/** In CI a missing page fails the test. */
export const pageTest = test.runIf(hasPage || process.env.CI === 'true');

/** Paths in the corpus; none, and a warning, unless it has them all and the `needed` files too. */
export function realTraces(names, needed = []) {
  const missing = [...names, ...needed].find((name) => !CORPUS || !existsSync(join(CORPUS, name)));
  if (missing) console.warn(`NO ${missing} in the corpus: the one-file page is not tested on it`);
  return missing ? [] : names.map((name) => join(CORPUS, name));
}

export function exportPage(words, home = scratch()) {
  const file = join(scratch(), 'exported.html');
  const env = { ...process.env, TICKSCOPE_PAGE: PAGE, XDG_DATA_HOME: home };
  execFileSync(PROGRAM, ['export', ...words, '--format', 'html', '-o', file], { env, stdio: 'pipe' });
  return file;
}

/** Runs in the page. Counts the open requests for Viewer.settle(), and puts `prelude` before the worker's script. */
function watchWorkers(prelude) {
  window.openRequests = 0;
  window.liveWorkers = 0;
  window.violations = [];
  document.addEventListener('securitypolicyviolation', (event) => window.violations.push(event.effectiveDirective));
  const { createObjectURL } = URL;
  URL.createObjectURL = (blob) => createObjectURL(new Blob([prelude, ';', blob], { type: blob.type }));
  window.Worker = class extends window.Worker {
    constructor(url) {
      super(url);
      this.open = 0;
      window.liveWorkers++;
      this.addEventListener('message', ({ data }) => data.kind === 'reply' && this.count(-1));
    }
    count(change) {
      this.open += change;
      window.openRequests += change;
    }
    postMessage(message) {
      if (message.kind === 'request') this.count(1);
      super.postMessage(message);
    }
    terminate() {
      this.count(-this.open);
      window.liveWorkers--;
      super.terminate();
    }
  };
}

/** Any error on the page, or request for anything but the file itself, fails the test. */
export async function openFile(file, { hash = '', prelude = '', beforeLoad, page, ...options } = {}) {
  page ??= await newPage(options);
  await page.addInitScript(watchWorkers, prelude);
  if (beforeLoad) await page.addInitScript(beforeLoad);
  const url = pathToFileURL(file).href;
  const problems = [];
  const isOwn = (asked) => asked.split('#')[0] === url || /^(blob|data):/.test(asked);
  page.on('pageerror', (error) => problems.push(error.stack));
  page.on('request', (request) => isOwn(request.url()) || problems.push(request.url()));
  onTestFinished(() => expect(problems).toEqual([]));
  await page.goto(url + hash);
  return new Viewer(page);
}

export const textOf = (viewer, selector) =>
  expect.poll(() => viewer.page.locator(selector).allTextContents().then(String));

/** `tickscope view` with no browser: its status once it has loaded, and a function that asks it more. */
export async function serve(words, home = scratch()) {
  const program = spawn(PROGRAM, ['view', ...words, '--no-open'], { env: { ...process.env, XDG_DATA_HOME: home } });
  onTestFinished(() => program.kill());
  const url = String(await once(program.stdout, 'data')).trim();
  async function ask(query, members = {}) {
    const response = await fetch(`${url}query`, { method: 'POST', body: JSON.stringify({ query, ...members }) });
    return splitReply(new Uint8Array(await response.arrayBuffer())).members;
  }
  await expect.poll(async () => (await ask('status')).state).toBe('done');
  return { ask, status: await ask('status') };
}

const withoutSpaces = (text) => text.replace(/[\s`]/g, '');

/** A report's cells and sentences that have a number. Paths differ in the page, and a row of a chart is drawn. */
function numberedTexts(blocks) {
  let isInChart = false;
  const written = blocks.filter(({ kind, chart }) => {
    if (kind !== 'row') isInChart = chart !== undefined;
    return !isInChart && kind !== 'title';
  });
  const texts = written.flatMap(({ text }) => text.split('\t'));
  return texts.filter((text) => /\d/.test(text) && !/(^|\s)\/\w/.test(text)).map(withoutSpaces);
}

/** Runs in the page. Turns to each report in turn, and gives the texts that they show. */
async function readReports(sections) {
  const texts = [];
  for (const section of sections) {
    const isOverview = section === 'overview';
    location.hash = isOverview ? 'tab=Overview' : `tab=Explain&section=${section}`;
    const selector = isOverview ? '.overview:has(.cards)' : `[data-section="${section}"]`;
    while (!document.querySelector(selector)) await new Promise((resolve) => setTimeout(resolve, 10));
    texts.push(document.querySelector(selector).textContent);
  }
  return texts;
}

/** The page shows the facts, the overview and each section of Explain that the native program gives for `words`. */
export async function expectNativeNumbers(viewer, words) {
  const { ask, status } = await serve(words);
  const { page } = await viewer.ready();
  const facts = status.facts.map(([name, value]) => `${value} ${name}`.trim()).join(' · ');
  expect((await page.locator('.view-facts').textContent()).replaceAll(',', '')).toBe(facts.replaceAll(',', ''));
  expect(await viewer.range()).toMatchObject({ from: status.start, to: status.end });

  // Side by side is no report, and without a baseline the diff only says how to give one.
  const others = words.includes('--baseline') ? ['aligned'] : ['aligned', 'diff'];
  const sections = ['overview', ...status.sections.map(([key]) => key).filter((key) => !others.includes(key))];
  const shown = (await page.evaluate(readReports, sections)).map(withoutSpaces);
  let compared = 0;
  for (const [place, section] of sections.entries()) {
    const texts = numberedTexts((await ask('report', { section })).blocks);
    expect(
      texts.filter((text) => !shown[place].includes(text)),
      section,
    ).toEqual([]);
    compared += texts.length;
  }
  expect(compared).toBeGreaterThan(20);
  expect(await page.locator('[role=alert]').allTextContents()).toEqual([]);
  expect(await page.evaluate(() => window.violations)).toEqual([]);
}
