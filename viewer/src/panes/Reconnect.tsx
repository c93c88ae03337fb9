/** Leads from a URL that no longer works to the same view under the new one. Only the user has that, so it asks. */
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';

const REASONS = {
  stopped: 'Tickscope has stopped, or the connection to it is lost. Run `tickscope view` again.',
  restarted: 'Tickscope has been restarted, and each run has a URL of its own.',
  oldLink: 'This URL is from an earlier run of Tickscope, or is cut short. For safety, each run has a URL of its own.',
};

/** Only this machine, so that no pasted text leads anywhere else. A terminal's line may hold more than the URL. */
const VIEWER_URL = /(?:127\.0\.0\.1|localhost|\[::1\])(?::\d{1,5})?\/[0-9a-f]{32}\b/;

function urlIn(text: string): URL | undefined {
  const found = VIEWER_URL.exec(text.toLowerCase())?.[0];
  try {
    return found ? new URL(`http://${found}/`) : undefined;
  } catch {
    // The port is too high.
    return undefined;
  }
}

export function Reconnect({ why }: { why: keyof typeof REASONS }): JSX.Element {
  const [text, setText] = useState('');
  const [mistake, setMistake] = useState('');
  const open = (): void => {
    const url = urlIn(text);
    if (!url) {
      setMistake('That is not the whole URL. It starts with http://127.0.0.1 and ends in 32 letters and digits.');
    } else if (url.origin === location.origin && url.pathname === location.pathname) {
      setMistake('That is the old URL. The terminal in which Tickscope now runs shows the new one.');
    } else {
      url.hash = location.hash;
      location.replace(url);
    }
  };
  return (
    <div class="reconnect" role="alert">
      <span>
        {REASONS[why].split('`').map((part, place) => (place % 2 ? <code key={place}>{part}</code> : part))} Paste the
        URL that the new run printed, and {location.hash.length > 1 ? 'this view comes back' : 'the trace opens'}.
      </span>
      <span class="reconnect-entry">
        <input
          type="search"
          aria-label="New URL"
          placeholder="http://127.0.0.1:…"
          autocomplete="off"
          spellcheck={false}
          autofocus={why === 'oldLink'}
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
          onKeyDown={({ key }) => key === 'Enter' && open()}
        />
        <button onClick={open}>Open</button>
      </span>
      {mistake && <strong>{mistake}</strong>}
    </div>
  );
}
