/** The Explain tab: the reports of `tickscope explain` and `diff`, by section. */
import type { JSX } from 'preact';
import { ask } from '../protocol/client';
import { analyse, chosenLoop, section, showsAllRows } from '../state/report';
import { loaded, status } from '../state/trace';
import { layOut } from './Blocks';
import { useLoaded } from './hooks';

export function Report(): JSX.Element {
  const request = { section: section.value, loop: chosenLoop.value, allRows: showsAllRows.value };
  const report = useLoaded(
    () => ask('report', request),
    [request.section, request.loop, request.allRows, loaded.value, status.value?.revision],
  );
  const state = status.value?.state;
  return (
    <>
      <div class="bar sections">
        {status.value?.sections.map(([key, title]) => (
          <button key={key} aria-pressed={key === section.value} onClick={() => (section.value = key)}>
            {title}
          </button>
        ))}
        {section.value === 'iteration' && report?.loops && report.loops.length > 1 && (
          <select
            aria-label="Loop"
            value={chosenLoop.value ?? report.mainLoop ?? ''}
            onChange={({ currentTarget }) => (chosenLoop.value = Number(currentTarget.value))}
          >
            {report.loops.map((name, loop) => (
              <option key={loop} value={loop}>
                {name}
              </option>
            ))}
          </select>
        )}
      </div>
      <div class="report" key={section.value}>
        {report?.isAnalysed ? (
          layOut(report.blocks)
        ) : state === 'loading' ? (
          <p>Working…</p>
        ) : state !== 'done' ? (
          <p>The analyses need all of the data, and its loading did not finish.</p>
        ) : (
          report && (
            <p>
              The analyses read the whole dispatch again, and take up to 70 bytes for each instruction.{' '}
              <button onClick={() => void analyse()}>Analyse</button>
            </p>
          )
        )}
      </div>
    </>
  );
}
