/** What the file holds, and under which licences. */
import { licenses, version } from 'built:facts';
import { createRef, type JSX } from 'preact';
import { formatBytes } from '../advice';
import { hideEngineFolders } from '../engine/wording';
import type { ExportFacts, Trace, TraceFile } from '../trace';
import { Prose } from './parts';

const dialog = createRef<HTMLDialogElement>();

export const showAbout = (): void => dialog.current?.showModal();

const lineOf = ({ path, unpackedSize = 0 }: TraceFile): string =>
  `${formatBytes(unpackedSize).padStart(11)}  ${hideEngineFolders(path)}`;

function Contents({ trace, facts }: { trace: Trace; facts: ExportFacts }): JSX.Element {
  return (
    <>
      <p>
        <b>{trace.name}</b>, exported by Tickscope {facts.version}.
      </p>
      <ul class="holds">
        {facts.holds.map((sentence) => (
          <li key={sentence}>
            <Prose text={sentence} />
          </li>
        ))}
      </ul>
      <details>
        <summary>The files inside ({trace.files.length.toLocaleString('en-US')})</summary>
        <pre>{trace.files.map(lineOf).join('\n')}</pre>
      </details>
    </>
  );
}

export function About({ trace }: { trace: Trace | undefined }): JSX.Element {
  const title = trace?.exported ? 'What this file holds' : 'About this page';
  return (
    // The viewer behind it must not take its keys, least of all Esc.
    <dialog ref={dialog} class="about" aria-label={title} onKeyDown={(event) => event.stopPropagation()}>
      <form method="dialog" class="about-top">
        <h1>{title}</h1>
        <button>Close</button>
      </form>
      {trace?.exported && <Contents trace={trace} facts={trace.exported} />}
      <p>
        The page is the viewer of Tickscope {version} with its engine, compiled to WebAssembly. Nothing leaves your
        browser: the page's Content-Security-Policy forbids it any request.
      </p>
      <p>Markers and colours that you set are kept by this browser. They are not saved in this file.</p>
      <details>
        <summary>Licences</summary>
        <pre>{licenses}</pre>
      </details>
    </dialog>
  );
}
