// Zooms and pans the viewer at a URL in Chromium, and prints the milliseconds of each drawing of the timeline as JSON.
import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';

const ZOOM_STEPS = 100;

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
await page.goto(process.argv[2]);
await page.locator('main[data-state=done] .plot[data-current=true]').waitFor();
await page.evaluate(() => (window.drawTimes = []));
const span = () => page.locator('.plot').evaluate(({ dataset }) => dataset.to - dataset.from);
for (let step = 0; step < ZOOM_STEPS && (await span()) > 201; step++)
  for (const key of ['Shift+W', 'd']) {
    await page.keyboard.press(key);
    await page.locator('.plot[data-current=true]').waitFor();
    await page.evaluate(() => new Promise(requestAnimationFrame));
  }
console.log(JSON.stringify(await page.evaluate(() => window.drawTimes)));
await browser.close();
