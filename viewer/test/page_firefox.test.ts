/** The page that is one file, in Firefox. */
import { expect } from 'vitest';
import { useFirefox } from './browsers';
import { openFile, PAGE, pageTest, textOf } from './page';
import { testFamilies } from './page_families';
import { capture } from './support';

useFirefox();

const OPTIONS = { permissions: [] };

testFamilies('Firefox', OPTIONS);

pageTest('a chosen zip opens, and keeps its markers and its view over a reload', async () => {
  const viewer = await openFile(PAGE, OPTIONS);
  const { page } = viewer;
  const choose = () => page.locator('input[multiple]').first().setInputFiles(capture('apple.trace.zip'));
  await choose();
  await viewer.ready();
  await viewer.tab('Call tree');
  const box = await viewer.plot.boundingBox();
  await viewer.withKey('Alt', () => page.mouse.click(box.x + 200, box.y + 60));
  await expect.poll(() => viewer.plot.getAttribute('data-markers')).toMatch(/^\d+$/);
  const marked = await viewer.plot.getAttribute('data-markers');
  await expect.poll(() => page.evaluate(() => location.hash)).toContain('Call+tree');
  await page.reload();
  await choose();
  await expect.poll(() => viewer.plot.getAttribute('data-markers')).toBe(marked);
  await textOf(viewer, '[role=tab][aria-selected=true]').toBe('Call tree');
});
