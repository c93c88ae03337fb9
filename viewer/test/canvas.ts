/** What the timeline's canvas is told to draw, and what the legend shows. */

/** Runs in the page. From now on `window.drawn` has the colours and the texts of the plot. */
function watchPlot() {
  const drawn = (window.drawn = { colors: new Set(), texts: new Set() });
  const { prototype } = CanvasRenderingContext2D;
  function watch(method, note) {
    const original = prototype[method];
    prototype[method] = function (...values) {
      // The atlas is the only canvas outside the page.
      if (this.canvas.className === 'plot' || !this.canvas.isConnected) note(this, ...values);
      return original.apply(this, values);
    };
  }
  for (const method of ['fill', 'fillRect']) watch(method, ({ fillStyle }) => drawn.colors.add(fillStyle));
  for (const method of ['stroke', 'strokeRect']) watch(method, ({ strokeStyle }) => drawn.colors.add(strokeStyle));
  watch('fillText', (_, text) => drawn.texts.add(text));
  watch('putImageData', (_, { data }) => {
    for (const word of new Set(new Uint32Array(data.buffer)))
      if (word) drawn.colors.add(`rgb(${word & 255}, ${(word >> 8) & 255}, ${(word >> 16) & 255})`);
  });
}

export const watch = (viewer) => viewer.page.evaluate(watchPlot);

/** As "#rrggbb", whatever its opacity. */
function plain(color) {
  if (color.startsWith('#')) return color.slice(0, 7);
  const parts = color.match(/[\d.]+/g).slice(0, 3);
  return `#${parts.map((part) => Number(part).toString(16).padStart(2, '0')).join('')}`;
}

/** What was drawn since the last call. */
export async function takeDrawn(viewer) {
  await viewer.settle();
  const [colors, texts] = await viewer.page.evaluate(() =>
    Object.values(window.drawn).map((set) => {
      const list = [...set];
      set.clear();
      return list;
    }),
  );
  return { colors: [...new Set(colors.map(plain))], texts };
}

/** With the colours of the page, the grid and a counter's base line, which need no explanation. */
export async function legendColors(viewer) {
  const colors = await viewer.page.locator('.legend i').evaluateAll((stripes) => {
    const root = getComputedStyle(document.documentElement);
    const shown = stripes
      .map((stripe) => getComputedStyle(stripe))
      .flatMap((style) => [
        style.backgroundColor,
        ...['Top', 'Bottom', 'Left']
          .filter((side) => style[`border${side}Width`] !== '0px')
          .map((side) => style[`border${side}Color`]),
      ]);
    const ground = ['--page', '--grid', '--dim'].map((name) => root.getPropertyValue(name).trim());
    return [...shown.filter((color) => color !== 'rgba(0, 0, 0, 0)'), ...ground];
  });
  // The style sheet is minified.
  return colors.map((color) => plain(color.replace(/^#(.)(.)(.)$/, '#$1$1$2$2$3$3')));
}
