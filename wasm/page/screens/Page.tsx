/** All but the viewer: the first screen, or the bar above the viewer. */
import type { JSX } from 'preact';
import { engineCode, shown } from '../showing';
import { About } from './About';
import { Bar } from './Bar';
import { DropZones } from './DropZones';
import { Start } from './Start';

export function Page(): JSX.Element {
  return (
    <>
      {shown.value ? <Bar shown={shown.value} /> : <Start />}
      <About trace={shown.value?.trace} />
      {engineCode.value && <DropZones />}
    </>
  );
}
