/** The tab that the viewer opens on: the verdict, and below it a card for each heading of the report. */
import type { JSX } from 'preact';
import { ask } from '../protocol/client';
import type { Block } from '../protocol/types';
import { loaded, status } from '../state/trace';
import { layOut } from './Blocks';
import { useLoaded } from './hooks';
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

export function Overview(): JSX.Element {
  const report = useLoaded(() => ask('report', { section: 'overview' }), [loaded.value, status.value?.revision]);
  return (
    <div class="report overview">
      {report?.isAnalysed ? <Cards blocks={report.blocks} /> : <Unanalysed hasReply={report !== undefined} />}
    </div>
  );
}
