/** The page's own bar above the viewer: what is open, the engine's progress, and the ways to open something else. */
import type { JSX } from 'preact';
import {
  addBaseline,
  cancelLoading,
  cancelOpening,
  openChosen,
  opening,
  problem,
  removeBaseline,
  type Shown,
} from '../showing';
import { isStorageRefused } from '../storage';
import { showAbout } from './About';
import { Picker, Prose, Work } from './parts';

function CurrentWork({ shown }: { shown: Shown }): JSX.Element | null {
  const next = opening.value;
  if (next) return <Work title={next.title} progress={next.engine?.progress.value} onCancel={cancelOpening} />;
  const progress = shown.engine.progress.value;
  return progress ? <Work title="Reading the trace" progress={progress} onCancel={cancelLoading} /> : null;
}

export function Bar({ shown }: { shown: Shown }): JSX.Element {
  const { name, baseline, exported } = shown.trace;
  const title = baseline ? `${name} against ${baseline.name}` : name;
  return (
    <div class="page-top">
      <nav class="bar" aria-label="Files">
        <span class="clipped page-title" title={title}>
          {title}
        </span>
        <button onClick={showAbout}>{exported ? 'What this file holds' : 'About'}</button>
        <CurrentWork shown={shown} />
        <span class="spacer" />
        <span class="pickers" role="group" aria-label="Open">
          <span class="dim">Open</span>
          <Picker label="Files…" onChosen={openChosen} />
          <Picker label="Folder…" picksFolder onChosen={openChosen} />
        </span>
        <span class="pickers" role="group" aria-label="Baseline">
          <span class="dim">Baseline</span>
          <Picker label="Files…" onChosen={addBaseline} />
          <Picker label="Folder…" picksFolder onChosen={addBaseline} />
          {baseline && <button onClick={removeBaseline}>Remove</button>}
        </span>
      </nav>
      <div class="notes">
        {problem.value && (
          <p class="problem" role="alert">
            <Prose text={problem.value} /> <button onClick={() => (problem.value = '')}>Dismiss</button>
          </p>
        )}
        {isStorageRefused.value && (
          <p class="warning" role="status">
            The browser does not let this page store your markers and colours, so they last only until you close or
            reload it.
          </p>
        )}
      </div>
    </div>
  );
}
