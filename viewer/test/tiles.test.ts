/** An event trace and its map of tiles, on the synthetic demo of a 4 x 4 array. */
import { expect, test } from 'vitest';
import { luminance, shadeOf } from '../src/drawing/colors';
import { gridOf, neighbourOf } from '../src/tiles/grid';
import { capture, view } from './support';

const tileAt = (page, place) => page.locator(`.tile[data-place="${place}"]`);
const measure = (page, name) => page.locator('.tile-map').getByRole('button', { name, exact: true });
const focusedPlace = (page) => page.evaluate(() => document.activeElement.dataset.place);

test('the map lies as the array does, with its numbers, verdicts and gaps', async () => {
  const viewer = await view([capture('events')]);
  const { page } = viewer;
  const [corner, above, beside] = await Promise.all(
    ['0,0', '0,1', '1,1'].map((place) => tileAt(page, place).boundingBox()),
  );
  expect(above.y).toBeLessThan(corner.y);
  expect(beside.x).toBeGreaterThan(above.x);
  expect(await page.locator('button.tile').count()).toBe(21);
  expect(await page.locator('.tile.untraced').count()).toBe(3);

  await viewer.tab('Cores');
  const cells = await page.locator('.table .row', { hasText: '(1, 2)' }).locator('.cell').allTextContents();
  const working = Number(cells[5]);
  expect(await tileAt(page, '1,2').textContent()).toBe(String(Math.round(working)));
  await tileAt(page, '1,2').hover();
  await expect
    .poll(() => page.locator('.readout').textContent())
    .toMatch(`${cells[5]}% of the core's time is work. Bound by input.`);

  await measure(page, 'Stall').click();
  await expect.poll(() => tileAt(page, '1,2').textContent()).toBe(String(Math.round(100 - working)));
  expect(await tileAt(page, '1,1').textContent()).toBe('?');
  expect(await tileAt(page, '1,1').getAttribute('aria-label')).toContain('Not known: no slot watches a stall');
});

test('a click unfolds, marks and scrolls to the tile, also past a filter', async () => {
  const viewer = await view([capture('events')]);
  const { page } = viewer;
  await page.getByPlaceholder('Filter tracks').fill('Interface');
  await tileAt(page, '3,5').click();
  const heading = page.locator('.group[aria-current=true]');
  await expect.poll(() => heading.allTextContents()).toEqual(['Tile (3, 5): bound by memory conflicts']);
  expect(await heading.getAttribute('aria-expanded')).toBe('true');
  expect(await tileAt(page, '3,5').getAttribute('aria-current')).toBe('true');
  await viewer.settle();
  const [top, last, frame] = await Promise.all([
    heading.boundingBox(),
    page.locator('.track-name[data-group^="Tile (3, 5)"]', { hasText: 'CONFLICT_DM_BANK_1' }).boundingBox(),
    page.locator('.tracks').boundingBox(),
  ]);
  expect(top.y).toBeGreaterThanOrEqual(frame.y);
  expect(last.y + last.height).toBeLessThanOrEqual(frame.y + frame.height + 1);

  await page.getByRole('button', { name: 'Map', exact: true }).click();
  await page.locator('.tile-map').waitFor({ state: 'detached' });
});

test('the keyboard moves between tiles and opens one', async () => {
  const { page } = await view([capture('events')]);
  await measure(page, 'Stall').focus();
  await page.keyboard.press('Tab');
  expect(await focusedPlace(page)).toBe('0,0');
  for (const [key, place] of [
    ['ArrowRight', '1,1'],
    ['ArrowUp', '1,2'],
    ['ArrowRight', '2,2'],
  ]) {
    await page.keyboard.press(key);
    await expect.poll(() => page.locator('.tile[tabindex="0"]').getAttribute('data-place')).toBe(place);
    expect(await focusedPlace(page)).toBe(place);
  }
  await expect.poll(() => page.locator('.readout').textContent()).toContain('Bound by output');
  await page.keyboard.press('Enter');
  await page.locator('.group[aria-current=true]', { hasText: 'Tile (2, 2)' }).waitFor();
});

test('a trace without tiles has no map', async () => {
  const { page } = await view([capture('apple.atrc')]);
  expect(await page.locator('.tile-map').count()).toBe(0);
  expect(await page.getByRole('button', { name: 'Map', exact: true }).count()).toBe(0);
});

test('the arrow keys reach every tile of a sparse map', () => {
  const tiles = [
    [3, 0],
    [3, 9],
    [4, 5],
    [7, 2],
    [7, 3],
    [49, 8],
  ].map(([column, row]) => ({ column, row }));
  const directions = [
    [1, 0],
    [-1, 0],
    [0, 1],
    [0, -1],
  ];
  for (const first of tiles) {
    const reached = new Set([first]);
    for (const tile of reached) for (const way of directions) reached.add(neighbourOf(tiles, tile, way) ?? tile);
    expect(reached.size).toBe(tiles.length);
  }
  expect(gridOf(tiles).columns).toHaveLength(47);
  expect(gridOf(tiles).rows).toEqual([9, 8, 7, 6, 5, 4, 3, 2, 1, 0]);
});

test.each([false, true])('lightness alone orders the shares (dark: %s)', (isDark) => {
  const lightness = [0, 0.25, 0.5, 0.75, 1].map((share) => luminance(shadeOf('#0072b2', share, isDark)));
  expect(new Set(lightness).size).toBe(5);
  expect(lightness).toEqual([...lightness].sort((a, b) => (isDark ? a - b : b - a)));
});

test('a crowded slot is filled from the bottom, as high as its share', async () => {
  const viewer = await view([capture('events')]);
  await tileAt(viewer.page, '3,2').click();
  await viewer.settle();
  const name = viewer.page.locator('.track-name[data-group^="Tile (3, 2)"]', { hasText: 'INSTR_VECTOR' });
  const [{ x }, { y }] = [await viewer.pointAt(5000), await name.boundingBox()];
  const filledAt = async (down) => {
    const colors = await Promise.all(Array.from({ length: 40 }, (_, at) => viewer.colorAt({ x: x + at, y: y + down })));
    return colors.filter((color) => color === '#009e73').length;
  };
  // Vector instructions take 46% of these calls.
  expect(await filledAt(16)).toBeGreaterThan(25);
  expect(await filledAt(3)).toBeLessThan(15);
});

test('a row of Explain unfolds its tile and measures its time', async () => {
  const { page } = await view([capture('events')], { hash: '#tab=Explain' });
  await page.locator('.report tr.link', { hasText: '(2, 3)' }).click();
  await page.locator('.track-name[data-group^="Tile (2, 3)"]', { hasText: 'Calls' }).waitFor();
  expect(await page.locator('.measurement').textContent()).toMatch(/^Δ [\d,]+ cycles/);
});
