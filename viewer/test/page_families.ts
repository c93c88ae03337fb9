/** For both browsers: an exported file of each family shows the numbers of the native program. */
import { copyFileSync, statSync } from 'node:fs';
import { expect } from 'vitest';
import { expectNativeNumbers, exportPage, openFile, pageTest, realTraces } from './page';
import { capture } from './support';

const GEMM = 'att/gfx950-mxfp4-gemm';

export function testFamilies(browserName, options = {}) {
  /** Gives the files' sizes. They take turns in one tab, since a new one costs more than a trace does. */
  async function check(traces) {
    const files = traces.map((words) => exportPage(words));
    const sizes = files.map((file) => statSync(file).size);
    const viewer = await openFile(files[0], { viewport: { width: 900, height: 600 }, ...options });
    expect(await viewer.page.evaluate(() => navigator.userAgent)).toContain(browserName);
    for (const [place, words] of traces.entries()) {
      if (place > 0) {
        copyFileSync(files[place], files[0]);
        await viewer.page.reload();
      }
      await expectNativeNumbers(viewer, words);
    }
    return sizes;
  }

  pageTest('synthetic exports: a thread trace with a baseline, an Instruments bundle, an NPU event trace', () =>
    check([
      [capture('versions/after'), '--baseline', capture('versions/before')],
      [capture('apple.trace')],
      [capture('events')],
    ]),
  );

  const gemm = realTraces([GEMM], [`${GEMM}/50951_gfx950_code_object_id_4.out`]);
  const bundle = realTraces(['instruments/xcode10-time-profile/profile.trace.zip']);
  const real = [...gemm, ...bundle, ...realTraces(['aie-events/matmul-strix-full'])];
  if (real.length === 0) return;
  pageTest('real exports: the GEMM, an Instruments bundle and an NPU event trace, each under 5 MB', async () => {
    const sizes = await check(real.map((path) => [path]));
    expect(Math.max(...sizes)).toBeLessThan(5_000_000);
  });
}
