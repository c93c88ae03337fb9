/** The sheet of keys, and the palette. */
import { Fragment, type JSX } from 'preact';
import { CAUSE_LOOKS } from '../drawing/looks';
import type { Preset } from '../drawing/paints';
import {
  choosePreset,
  colorOf,
  forgetColor,
  ownColors,
  preset,
  resetPalette,
  setColor,
  styles,
} from '../state/palette';
import { openSheet } from '../state/panes';
import { hasCode } from '../state/trace';
import { BINDINGS } from './keys';

function Keys(): JSX.Element {
  const groups = Object.entries(BINDINGS).filter(([title]) => title !== 'Listing' || hasCode.value);
  return (
    <dl class="facts">
      {groups.map(([title, bindings]) => (
        <Fragment key={title}>
          <h2>{title}</h2>
          {bindings.map(({ keys, effect }) => (
            <Fragment key={keys}>
              <dt>
                {keys.split('  ').map((key) => (
                  <kbd key={key}>{key}</kbd>
                ))}
              </dt>
              <dd>{effect}</dd>
            </Fragment>
          ))}
        </Fragment>
      ))}
    </dl>
  );
}

const PRESETS: [preset: Preset, title: string][] = [
  ['default', 'Tickscope'],
  ['att', 'ATT Trace Viewer'],
];

function Presets(): JSX.Element {
  return (
    <div class="presets" role="radiogroup" aria-label="Preset">
      {PRESETS.map(([each, title]) => (
        <label key={each}>
          <input type="radio" name="preset" checked={preset.value === each} onChange={() => void choosePreset(each)} />
          {title}
        </label>
      ))}
      <span class="dim">Your own colours lie over either.</span>
    </div>
  );
}

function Choice({ name }: { name: string }): JSX.Element {
  return (
    <div class="choice">
      <label>
        <input type="color" value={colorOf(name)} onInput={(event) => setColor(name, event.currentTarget.value)} />
        {name}
      </label>
      {ownColors.value.has(name) && (
        <button title={`Forget your own colour for ${name}`} onClick={() => forgetColor(name)}>
          Undo
        </button>
      )}
    </div>
  );
}

function Palette(): JSX.Element {
  const names = styles.value.map(({ name }) => name);
  const causes = names.filter((name) => CAUSE_LOOKS.has(name));
  const others = names.filter((name) => !CAUSE_LOOKS.has(name));
  const choices = (list: string[]): JSX.Element[] => list.map((name) => <Choice key={name} name={name} />);
  return (
    <>
      {hasCode.value && <Presets />}
      <div class="palette">
        {choices(others)}
        {causes.length > 0 && <h2>By cause</h2>}
        {choices(causes)}
      </div>
      <button onClick={() => void resetPalette()}>Reset defaults</button>
    </>
  );
}

export function Sheet(): JSX.Element | null {
  if (!openSheet.value) return null;
  const title = openSheet.value === 'keys' ? 'Keys' : 'Colors';
  return (
    <div class="sheet popup" role="dialog" aria-label={title}>
      <div class="bar">
        <h1>{title}</h1>
        <span class="spacer" />
        <button onClick={() => (openSheet.value = undefined)}>Close</button>
      </div>
      {openSheet.value === 'keys' ? <Keys /> : <Palette />}
    </div>
  );
}
