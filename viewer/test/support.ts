/** A browser on the real program, and the command line's answers to compare with. */
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { launchBrowser } from './browsers';

export const PROGRAM = resolve(process.env.TICKSCOPE ?? 'build/tickscope');
export const capture = (name) => join(process.env.CAPTURES, name);
export const scratch = () => mkdtempSync(capture('scratch-'));

export const CORPUS = [
  process.env.TICKSCOPE_CORPUS,
  join(homedir(), '.cache/tickscope/corpus'),
  '../shared/corpus',
].find((place) => place && existsSync(join(place, 'att')));
if (!CORPUS) console.warn('NO CORPUS: the viewer is not tested on real traces (set TICKSCOPE_CORPUS)');

export const run = (...words) => execFileSync(PROGRAM, words, { encoding: 'utf8', maxBuffer: 1 << 28 });

export function dump(trace, table) {
  const [names, ...rows] = run('dump', ...trace, table)
    .trim()
    .split('\n')
    .map((line) => line.split(','));
  return rows.map((row) =>
    Object.fromEntries(row.map((cell, at) => [names[at], /^-?\d+$/.test(cell) ? Number(cell) : cell])),
  );
}

export const statsRows = (trace) => JSON.parse(run('stats', ...trace, '--format', 'json')).dispatches[0].rows;
export const hex = (address) => `0x${address.toString(16)}`;
export const addresses = (locator) => locator.evaluateAll((all) => all.map((row) => row.dataset.address));
export const grouped = (value) => value.toLocaleString('en-US');

let browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser.close());

/** Runs in the page. JITTER_MS makes replies and screen frames late at random, to bring out a test that races. */
function watchRequests(jitter) {
  const { fetch, requestAnimationFrame } = window;
  const pause = () => jitter && new Promise((resolve) => setTimeout(resolve, Math.random() * jitter));
  window.openRequests = 0;
  window.fetch = async (...request) => {
    window.openRequests++;
    try {
      await pause();
      const response = await fetch(...request);
      const bytes = await response.arrayBuffer();
      return Object.assign(response, { arrayBuffer: async () => bytes });
    } finally {
      window.openRequests--;
    }
  };
  const stall = () => {
    for (const end = performance.now() + Math.random() ** 4 * jitter; performance.now() < end;);
    requestAnimationFrame(stall);
  };
  if (jitter) stall();
}

/** Runs in the page. Effects run just after a screen frame, and may ask for more. */
async function becomeIdle() {
  for (let quietFrames = 0; quietFrames < 3; quietFrames = window.openRequests ? 0 : quietFrames + 1)
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
}

export async function newPage(options = {}) {
  const context = await browser.newContext({
    viewport: { width: 1400, height: 900 },
    permissions: ['clipboard-read', 'clipboard-write'],
    ...options,
  });
  context.setDefaultTimeout(Number(process.env.WAIT_MS ?? 90_000));
  onTestFinished(() => context.close());
  return context.newPage();
}

/** The viewer in a page, or in a frame of one. */
export class Viewer {
  constructor(page, root = page) {
    this.page = page;
    this.root = root;
    this.plot = root.locator('.plot');
  }

  async ready() {
    await this.root.locator('main[data-state=done]').waitFor();
    await this.settle();
    return this;
  }

  /** Waits until the page has asked for all that it wants, and shows it. */
  settle() {
    return this.root.locator('main').evaluate(becomeIdle);
  }

  async range() {
    return this.plot.evaluate(({ dataset }) => ({
      from: Number(dataset.from),
      to: Number(dataset.to),
      span: dataset.to - dataset.from,
    }));
  }

  /** The point on the page of a time on the first lane. */
  async pointAt(time, down = 6) {
    const [{ from, span }, plot, lane] = [
      await this.range(),
      await this.plot.boundingBox(),
      await this.root.locator('.track-name').first().boundingBox(),
    ];
    return { x: Math.round(plot.x + ((time - from) / span) * plot.width), y: lane.y + down };
  }

  async timeAt(x) {
    const [{ from, span }, plot] = [await this.range(), await this.plot.boundingBox()];
    return from + ((x - plot.x) / plot.width) * span;
  }

  async show(from, to) {
    const tab = await this.root.getByRole('tab', { selected: true }).textContent();
    await this.page.evaluate((hash) => (location.hash = hash), `range=${from}_${to}&tab=${tab}`);
    await expect.poll(() => this.range()).toMatchObject({ from, to });
    await this.settle();
  }

  async withKey(key, action) {
    await this.page.keyboard.down(key);
    await action();
    await this.page.keyboard.up(key);
  }

  async drag(from, to, button = 'left') {
    await this.page.mouse.move(from.x, from.y);
    await this.page.mouse.down({ button });
    await this.page.mouse.move(to.x, to.y, { steps: 3 });
    await this.page.mouse.up({ button });
  }

  /** The colour on the canvas at a point of the page, as "#rrggbb"; "" unless it is opaque. */
  async colorAt({ x, y }) {
    await this.root.locator('.plot[data-current=true]').waitFor();
    return this.plot.evaluate(
      (canvas, [x, y]) => {
        const box = canvas.getBoundingClientRect();
        const [red, green, blue, alpha] = canvas
          .getContext('2d')
          .getImageData((x - box.x) * devicePixelRatio, (y - box.y) * devicePixelRatio, 1, 1).data;
        return alpha < 255 ? '' : `#${((red << 16) | (green << 8) | blue).toString(16).padStart(6, '0')}`;
      },
      [x, y],
    );
  }

  row(address) {
    return this.root.locator(`.listing .row[data-address="${hex(address)}"]`);
  }

  /** Scrolls the listing to a row by finding it. */
  async reveal(address) {
    await this.settle();
    await this.root.getByPlaceholder('Find').fill(hex(address));
    await this.root.getByPlaceholder('Find').press('Escape');
    await this.settle();
    return this.row(address);
  }

  selectedAddress() {
    return this.root.locator('.listing .row.selected').getAttribute('data-address');
  }

  async facts(within) {
    const texts = await this.root.locator(`${within} dt, ${within} dd`).allTextContents();
    return Object.fromEntries(texts.flatMap((text, at) => (at % 2 ? [] : [[text, texts[at + 1]]])));
  }

  async tab(name) {
    await this.root.getByRole('tab', { name }).click();
    await this.settle();
  }

  clipboard() {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }
}

/**
 * Starts `tickscope view` and opens it. Any error on the page, or request to another place, fails the test. Most tests
 * of a thread trace need its listing; an empty `hash` opens the viewer as a user does.
 */
export async function view(trace, { home = scratch(), waits = true, hash = '#tab=Disasm', ...options } = {}) {
  const program = spawn(PROGRAM, ['view', ...trace, '--no-open'], { env: { ...process.env, XDG_DATA_HOME: home } });
  onTestFinished(() => program.kill());
  const url = String(await once(program.stdout, 'data')).trim();
  const page = await newPage(options);
  await page.addInitScript(watchRequests, Number(process.env.JITTER_MS ?? 0));
  const problems = [];
  page.on('pageerror', (error) => problems.push(error.stack));
  page.on('console', (message) => /Content Security Policy/.test(message.text()) && problems.push(message.text()));
  page.on('request', (request) => request.url().startsWith(url) || problems.push(request.url()));
  onTestFinished(() => expect(problems).toEqual([]));
  await page.goto(url + hash);
  const viewer = Object.assign(new Viewer(page), { program });
  return waits ? viewer.ready() : viewer;
}
