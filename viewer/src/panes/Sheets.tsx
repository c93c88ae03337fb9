/** The sheet of keys, and the palette. */
import { Fragment, type JSX } from 'preact';
import { openSheet } from '../state/panes';
import { colors, resetPalette, setColor, styles } from '../state/stored';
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

function Palette(): JSX.Element {
  return (
    <>
      <div class="palette">
        {styles.value.map(({ name }, index) => (
          <label key={name}>
            <input
              type="color"
              value={colors.value[index]}
              onInput={(event) => setColor(name, event.currentTarget.value)}
            />
            {name}
          </label>
        ))}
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
