/** The screen without a viewer: what the page opens, and why the last attempt failed. */
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { LIMIT_TEXT } from '../files/limits';
import { cancelOpening, engineCode, openChosen, opening, problem, reopen, type Stopped, stopped } from '../showing';
import { showAbout } from './About';
import { Picker, Prose, Work } from './parts';

const MAX_OPTION_LENGTH = 100;

const KINDS: [title: string, text: string][] = [
  [
    'Apple',
    'An Instruments `.trace` bundle, the XML of `xctrace export`, or a `.ktrace`, `.atrc` or tailspin file. ' +
      'Add a `.dSYM` for more names.',
  ],
  [
    'AMD GPU',
    'A thread trace of `rocprofv3 --att`, with its `code.json` or stats CSV. If it has only code objects, open what ' +
      '`tickscope export --format html` makes of it.',
  ],
  ['AMD NPU', "An event trace, such as `trace.txt`, with its design; or a folder of XRT's `dtrace_dump_*` results."],
];

function Retry({ of }: { of: Stopped }): JSX.Element {
  const [view, setView] = useState(of.view);
  return (
    <div class="retry">
      {of.views.length > 1 && (
        <select aria-label="View" value={view} onChange={({ currentTarget }) => setView(Number(currentTarget.value))}>
          {of.views.map((name, each) => (
            <option key={each} value={each}>
              {(name ?? `View ${each + 1}`).slice(0, MAX_OPTION_LENGTH)}
            </option>
          ))}
        </select>
      )}
      <button onClick={() => reopen(of, view)}>Load again</button>
    </div>
  );
}

function Invitation(): JSX.Element {
  return (
    <>
      <section class="invitation">
        <h2>Drop a trace here</h2>
        <p class="dim">One file or several, a folder, or a zip; up to {LIMIT_TEXT}</p>
        <div class="pickers">
          <Picker label="Choose files…" onChosen={openChosen} />
          <Picker label="Choose a folder…" picksFolder onChosen={openChosen} />
        </div>
        <p>Nothing leaves your browser: this page reads the files itself, and uses no network.</p>
      </section>
      <dl class="kinds">
        {KINDS.map(([title, text]) => (
          <div key={title}>
            <dt>{title}</dt>
            <dd>
              <Prose text={text} />
            </dd>
          </div>
        ))}
      </dl>
    </>
  );
}

export function Start(): JSX.Element {
  const work = opening.value;
  return (
    <main class="start">
      <div class="start-column">
        <h1>Tickscope</h1>
        <p class="dim">Shows where the time went in a hardware trace.</p>
        {problem.value && (
          <div class="failure" role="alert">
            <Prose text={problem.value} />
            {stopped.value && <Retry of={stopped.value} />}
          </div>
        )}
        {work && (
          <section class="invitation">
            <Work
              title={work.title}
              progress={work.engine?.progress.value}
              onCancel={engineCode.value && cancelOpening}
            />
          </section>
        )}
        {!work && engineCode.value && <Invitation />}
        <button class="quiet" onClick={showAbout}>
          About this page, and licences
        </button>
      </div>
    </main>
  );
}
