// Zooms and pans the viewer at a URL in Chromium, and prints the milliseconds of each drawing of the timeline as JSON.
// Usage: node draw_frames.mjs URL [category|cause]
import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';

const ZOOM_STEPS = 100;
const LEAST_SPAN = 10;
/** Each is a zoom from the whole trace to the least span. One alone has too few drawings for a 99th percentile. */
const ROUNDS = 3;
const [url, coloring = 'category'] = process.argv.slice(2);
if (!url || !['category', 'cause'].includes(coloring)) throw new Error('usage: draw_frames.mjs URL [category|cause]');

/** Runs in the page. Reading a pixel makes the browser rasterise what was drawn, so that is counted too. */
function timeDrawing() {
  const { requestAnimationFrame } = window;
  const { clearRect } = CanvasRenderingContext2D.prototype;
  let plot;
  window.drawTimes = [];
  CanvasRenderingContext2D.prototype.clearRect = function (...box) {
    if (this.canvas.className === 'plot') plot = this;
    clearRect.apply(this, box);
  };
  window.requestAnimationFrame = (callback) =>
    requestAnimationFrame((time) => {
      const began = performance.now();
      plot = undefined;
      callback(time);
      if (plot?.getImageData(0, 0, 1, 1)) window.drawTimes.push(performance.now() - began);
    });
}

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
  args: ['--disable-gpu', '--disable-background-networking', '--disable-component-update'],
});
const page = await browser.newPage({ viewport: { width: 1920, height: 1080 } });
await page.addInitScript(timeDrawing);
await page.goto(url);
await page.locator('main[data-state=done]').waitFor();
if (coloring === 'cause') {
  await page.getByRole('button', { name: 'Cause', exact: true }).click();
  // A long trace has no causes until it is analysed.
  const analyse = page.locator('.needs-analyses button');
  if (await analyse.count()) await analyse.click();
  await page.locator('.legend').getByText('issuing').waitFor({ timeout: 0 });
}
await page.locator('main[data-state=done] .plot[data-current=true]').waitFor();
await page.evaluate(() => (window.drawTimes = []));
const span = () => page.locator('.plot').evaluate(({ dataset }) => dataset.to - dataset.from);
async function press(key) {
  await page.keyboard.press(key);
  await page.locator('.plot[data-current=true]').waitFor();
  await page.evaluate(() => new Promise(requestAnimationFrame));
}
for (let round = 0; round < ROUNDS; round++) {
  await press('0');
  for (let step = 0; step < ZOOM_STEPS && (await span()) > LEAST_SPAN + 1; step++)
    for (const key of ['Shift+W', 'd']) await press(key);
}
console.log(JSON.stringify(await page.evaluate(() => window.drawTimes)));
await browser.close();
