import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { clamp } from '../clamp';
import type { Status } from '../protocol/types';
import { activeTab, lowerHeight } from '../state/panes';
import { showsTileMap } from '../state/tileMap';
import { status } from '../state/trace';
import { Tooltip } from './Details';
import { Notes } from './Notes';
import { drag } from './parts/hooks';
import { Sheet } from './Sheets';
import { Side, SideButtons } from './Side';
import { tabsOf } from './tabs';
import { TileMap } from './timeline/TileMap';
import { Timeline } from './timeline/Timeline';
import { Toolbar } from './Toolbar';

const LEAST_LOWER_HEIGHT = 120;

function Lower({ status }: { status: Status }): JSX.Element {
  const tabs = tabsOf(status);
  const [title, pane] = tabs.find(([each]) => each === activeTab.value) ?? tabs[0] ?? [];
  return (
    <section class="lower" style={{ flexBasis: lowerHeight.value }}>
      <div class="main-pane">
        <div class="bar tabs" role="tablist">
          {tabs.map(([each]) => (
            <button key={each} role="tab" aria-selected={each === title} onClick={() => (activeTab.value = each)}>
              {each}
            </button>
          ))}
          <SideButtons status={status} tab={title} />
        </div>
        {pane}
      </div>
      <Side status={status} tab={title} />
    </section>
  );
}

export function App(): JSX.Element {
  const current = status.value;
  useEffect(() => {
    document.title = current ? `${(current.title || current.path).slice(0, 100)} – Tickscope` : 'Tickscope';
  }, [current?.title, current?.path]);
  const resizeLower = (): void =>
    drag((event) => (lowerHeight.value = clamp(innerHeight - event.clientY, LEAST_LOWER_HEIGHT, innerHeight - 160)));
  return (
    <main data-state={current?.state}>
      {current && <Toolbar status={current} />}
      <Notes status={current} />
      {current && (
        <>
          <div class="upper">
            <Timeline />
            {current.hasTileMap && showsTileMap.value && <TileMap key={current.generation} />}
          </div>
          <div class="divider" onPointerDown={resizeLower} />
          <Lower key={current.generation} status={current} />
        </>
      )}
      <Tooltip />
      <Sheet />
    </main>
  );
}
