/** Takes files that are dropped anywhere on the page. Over a trace, one part of the page takes a baseline. */
import type { JSX } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { droppedFiles } from '../files/chosen';
import { addBaseline, openChosen, shown } from '../showing';

type Zone = 'trace' | 'baseline';

const hasFiles = ({ dataTransfer }: DragEvent): boolean => dataTransfer?.types.includes('Files') ?? false;

const zoneOf = ({ target }: DragEvent): Zone =>
  target instanceof Element && target.matches('.drop-baseline') ? 'baseline' : 'trace';

export function DropZones(): JSX.Element | null {
  const [pointed, setPointed] = useState<Zone | undefined>(undefined);
  useLayoutEffect(() => {
    const listening = new AbortController();
    const options = { signal: listening.signal };
    function onOver(event: DragEvent): void {
      if (!hasFiles(event)) return;
      // Otherwise the browser would leave the page for the dropped file.
      event.preventDefault();
      setPointed(zoneOf(event));
    }
    function onDrop(event: DragEvent): void {
      setPointed(undefined);
      if (!event.dataTransfer || !hasFiles(event)) return;
      event.preventDefault();
      const take = zoneOf(event) === 'baseline' ? addBaseline : openChosen;
      take(droppedFiles(event.dataTransfer));
    }
    window.addEventListener('dragenter', onOver, options);
    window.addEventListener('dragover', onOver, options);
    window.addEventListener('drop', onDrop, options);
    // No pointer event comes during a drag, so this one shows that a drag has ended unnoticed.
    window.addEventListener('pointermove', () => setPointed(undefined), options);
    return () => listening.abort();
  }, []);
  if (!pointed) return null;
  return (
    <div class="drop-zones" onDragLeave={({ relatedTarget }) => relatedTarget ?? setPointed(undefined)}>
      <div class="drop-trace" data-pointed={pointed === 'trace'}>
        {shown.value ? 'Drop to open instead' : 'Drop to open'}
      </div>
      {shown.value && (
        <div class="drop-baseline" data-pointed={pointed === 'baseline'}>
          Drop to compare with, as the baseline
        </div>
      )}
    </div>
  );
}
