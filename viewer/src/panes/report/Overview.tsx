/** The tab that the viewer opens on: the verdict, and below it a card for each heading of the report. */
import type { JSX } from 'preact';
import { ask } from '../../protocol/client';
import type { Block } from '../../protocol/types';
import { hasCode, loaded, status } from '../../state/trace';
import { useLoaded } from '../parts/hooks';
import { layOut } from './Blocks';
import { isDrawn, IterationPicture } from './Iteration';
import { Unanalysed } from './Unanalysed';

/** The first holds what precedes the first heading. */
function splitAtHeadings(blocks: Block[]): Block[][] {
  const parts: Block[][] = [[]];
  for (const block of blocks) {
    if (block.kind === 'heading') parts.push([]);
    parts[parts.length - 1]?.push(block);
  }
  return parts;
}

function Cards({ blocks }: { blocks: Block[] }): JSX.Element {
  const [verdict = [], ...cards] = splitAtHeadings(blocks);
  return (
    <>
      <div class="verdict">{layOut(verdict)}</div>
      <div class="cards">
        {cards.map((card, index) => (
          <section key={index} class="card">
            {layOut(card)}
          </section>
        ))}
      </div>
    </>
  );
}

function MainIteration(): JSX.Element | null {
  const iteration = useLoaded(() => ask('iteration', { compares: false }), [loaded.value]);
  if (!iteration?.after || !isDrawn(iteration.after)) return null;
  return (
    <section class="card">
      <IterationPicture iteration={iteration} />
    </section>
  );
}

export function Overview(): JSX.Element {
  const report = useLoaded(() => ask('report', { section: 'overview' }), [loaded.value, status.value?.revision]);
  return (
    <div class="report overview">
      {report?.isAnalysed ? <Cards blocks={report.blocks} /> : <Unanalysed hasReply={report !== undefined} />}
      {report?.isAnalysed && hasCode.value && <MainIteration />}
    </div>
  );
}
