/** Small pieces of behaviour that panes share. */
import { effect, type Signal } from '@preact/signals';
import type { RefObject } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { latestOnly } from '../../protocol/client';

/** A canvas that is drawn again whenever a signal that `draw` reads has changed, at most once for each screen frame. */
export function useCanvas(draw: (canvas: HTMLCanvasElement) => void): RefObject<HTMLCanvasElement> {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    let request = 0;
    let stop = (): void => undefined;
    const run = (): void => {
      let hasDrawn = false;
      stop();
      stop = effect(() => {
        if (hasDrawn) request = requestAnimationFrame(run);
        else if (canvas.current) draw(canvas.current);
        hasDrawn = true;
      });
    };
    run();
    return () => {
      stop();
      cancelAnimationFrame(request);
    };
  }, [draw]);
  return canvas;
}

export function useResize(element: RefObject<HTMLElement>, onResize: (element: HTMLElement) => void): void {
  useLayoutEffect(() => {
    const observed = element.current;
    if (!observed) return;
    const observer = new ResizeObserver(() => onResize(observed));
    observer.observe(observed);
    onResize(observed);
    return () => observer.disconnect();
  }, []);
}

/** Keeps an element's scroll position and a signal equal. Gives the handler for its scroll events. */
export function useScroll(element: RefObject<HTMLElement>, position: Signal<number>, ratio = 1): () => void {
  const wanted = position.value / ratio;
  // One pixel of the element can be several rows of a very long list. Within it, the position is the more exact.
  const followElement = (): void => {
    const scroller = element.current;
    // While it has nothing to scroll, its content may be yet to come.
    if (!scroller || scroller.scrollHeight <= scroller.clientHeight) return;
    const top = scroller.scrollTop;
    if (Math.abs(top - position.peek() / ratio) >= 1) position.value = top * ratio;
  };
  useLayoutEffect(() => {
    const scroller = element.current;
    if (!scroller || Math.abs(scroller.scrollTop - wanted) < 1) return;
    scroller.scrollTop = wanted;
    followElement();
  });
  return followElement;
}

/** The result of `load` for these dependencies; the one before stays until it comes. */
export function useLoaded<Value>(load: () => Promise<Value>, dependencies: unknown[]): Value | undefined {
  const [value, setValue] = useState<Value>();
  useEffect(() => {
    let isCurrent = true;
    void load().then((loaded) => isCurrent && setValue(() => loaded));
    return () => (isCurrent = false);
  }, dependencies);
  return value;
}

/** The same for dependencies that a gesture changes faster than the program answers: loads never queue up. */
export function useLatest<Value>(load: () => Promise<Value>, dependencies: unknown[]): Value | undefined {
  const [value, setValue] = useState<Value>();
  const schedule = useMemo(latestOnly, []);
  useEffect(() => schedule(() => load().then((loaded) => setValue(() => loaded))), dependencies);
  return value;
}

/** Follows a pressed pointer anywhere on the page until it is let go. */
export function drag(onMove: (event: PointerEvent) => void, onEnd?: (event: PointerEvent) => void): void {
  const listening = new AbortController();
  const { signal } = listening;
  window.addEventListener('pointermove', onMove, { signal });
  for (const type of ['pointerup', 'pointercancel'] as const)
    window.addEventListener(
      type,
      (event) => {
        listening.abort();
        onEnd?.(event);
      },
      { signal },
    );
}

export const classes = (...names: (string | false | undefined)[]): string => names.filter(Boolean).join(' ');
