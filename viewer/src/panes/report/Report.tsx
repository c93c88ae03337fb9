/** The Explain tab: the reports of `tickscope explain` and `diff`, by section. */
import { batch } from '@preact/signals';
import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { type Answer, ask } from '../../protocol/client';
import type { Iteration } from '../../protocol/types';
import { chosenLoop, section } from '../../state/report';
import { sectionScrolls, setSectionScroll, wholeSections } from '../../state/sections';
import { ALIGNED_SECTION, alignedVersion } from '../../state/sideBySide';
import { loaded, status } from '../../state/trace';
import { useLoaded } from '../parts/hooks';
import { layOut } from './Blocks';
import { IterationPicture } from './Iteration';
import { SideBySide } from './SideBySide';
import { Unanalysed } from './Unanalysed';

/** These begin with the picture of the chosen loop's typical iteration. */
const SECTIONS_WITH_PICTURE = ['iteration', 'diff'];

interface Request {
  section: string;
  loop: number | undefined;
  allRows: boolean;
  version: number | undefined;
}

interface Content {
  request: Request;
  report: Answer<'report'> | undefined;
  iteration: Iteration | undefined;
}

/** The loop of a URL may be that of another trace. */
const knownLoop = (loop: number | undefined, report: Answer<'report'>): number | undefined =>
  loop !== undefined && loop < (report.loops?.length ?? 0) ? loop : undefined;

/** The picture comes with the text, so that nothing moves once it shows. Only thread traces list their loops. */
async function load(request: Request): Promise<Content> {
  const report = await ask('report', request);
  if (!report?.loops || !SECTIONS_WITH_PICTURE.includes(request.section))
    return { request, report, iteration: undefined };
  const compares = request.section === 'diff';
  return { request, report, iteration: await ask('iteration', { loop: knownLoop(request.loop, report), compares }) };
}

function LoopPicker({ report }: { report: Answer<'report'> }): JSX.Element | null {
  const loops = report.loops ?? [];
  const mainLoop = report.mainLoop ?? undefined;
  const listsMainLoop = knownLoop(mainLoop, report) !== undefined;
  if (loops.length < (listsMainLoop ? 2 : 1)) return null;
  const choose = (value: string): void =>
    batch(() => {
      chosenLoop.value = value === '' ? undefined : Number(value);
      SECTIONS_WITH_PICTURE.forEach((key) => setSectionScroll(key, 0));
    });
  return (
    <select
      class="loop-picker"
      aria-label="Loop"
      value={knownLoop(chosenLoop.value, report) ?? (listsMainLoop ? mainLoop : '')}
      onChange={({ currentTarget }) => choose(currentTarget.value)}
    >
      {!listsMainLoop && <option value="">{mainLoop === undefined ? 'Choose a loop' : 'The main loop'}</option>}
      {loops.map((name, loop) => (
        <option key={loop} value={loop}>
          {loop === mainLoop ? `main: ${name}` : name}
        </option>
      ))}
    </select>
  );
}

interface PageProps {
  sectionKey: string;
  /** More rows are on their way, so the position may lie beyond those that are there. */
  isGrowing: boolean;
  children: ComponentChildren;
}

function ScrolledPage({ sectionKey, isGrowing, children }: PageProps): JSX.Element {
  const page = useRef<HTMLDivElement>(null);
  const wanted = sectionScrolls.value.get(sectionKey) ?? 0;
  useLayoutEffect(() => {
    if (page.current && !isGrowing && Math.abs(page.current.scrollTop - wanted) >= 1) page.current.scrollTop = wanted;
  }, [wanted, isGrowing]);
  return (
    <div
      class="report"
      data-section={sectionKey}
      ref={page}
      onScroll={({ currentTarget }) => setSectionScroll(sectionKey, currentTarget.scrollTop)}
    >
      {children}
    </div>
  );
}

/** The picture comes first, but for a diff's verdict and the sentence that goes with it. */
function layOutWithPicture({ report, iteration }: Content): ComponentChildren {
  const blocks = [...(report?.blocks ?? [])];
  if (!iteration?.after) return layOut(blocks);
  const verdictAt = blocks.findIndex(({ kind }) => kind === 'finding');
  const verdict = verdictAt < 0 ? [] : blocks.splice(verdictAt, 2);
  return (
    <>
      {layOut(verdict)}
      <IterationPicture iteration={iteration} />
      {layOut(blocks)}
    </>
  );
}

function Section({ request, latest }: { request: Request; latest: Content | undefined }): JSX.Element {
  // What came for another section or loop must not show under this one's name.
  const isOfRequest = latest?.request.section === request.section && latest.request.loop === request.loop;
  if (!isOfRequest || !latest.report?.isAnalysed)
    return (
      <div class="report" key="waiting" aria-busy={!isOfRequest}>
        <Unanalysed hasReply={isOfRequest && latest.report !== undefined} />
      </div>
    );
  return (
    <ScrolledPage
      key={request.section}
      sectionKey={request.section}
      isGrowing={request.allRows && !latest.request.allRows}
    >
      {layOutWithPicture(latest)}
    </ScrolledPage>
  );
}

export function Report(): JSX.Element {
  const sections = status.value?.sections ?? [];
  // A URL may name a section that this trace lacks.
  const [shown = ''] = sections.find(([key]) => key === section.value) ?? sections[0] ?? [];
  const hasPicture = SECTIONS_WITH_PICTURE.includes(shown);
  const request = {
    section: shown,
    loop: hasPicture ? chosenLoop.value : undefined,
    allRows: wholeSections.value.includes(shown),
    version: shown === 'diff' ? alignedVersion.value : undefined,
  };
  const latest = useLoaded(
    async () => (shown === ALIGNED_SECTION ? undefined : load(request)),
    [request.section, request.loop, request.allRows, request.version, loaded.value, status.value?.revision],
  );
  return (
    <>
      <div class="bar sections">
        {sections.map(([key, title]) => (
          <button key={key} aria-pressed={key === shown} onClick={() => (section.value = key)}>
            {title}
          </button>
        ))}
        {hasPicture && latest?.report && latest.iteration?.after && <LoopPicker report={latest.report} />}
      </div>
      {shown === ALIGNED_SECTION ? <SideBySide /> : <Section request={request} latest={latest} />}
    </>
  );
}
