/** The viewer in a browser, served by `tickscope view`. */
import { type Host, LostContact } from './host';
import { urlLocation } from './urlLocation';

const FORBIDDEN = 403;

/** Not 0, which is the tab of a client that names none. */
const newTab = (): number => 1 + Math.floor(Math.random() * 2 ** 30);

async function post(request: string): Promise<Uint8Array> {
  let status: number | undefined;
  try {
    const response = await fetch('query', { method: 'POST', body: request });
    status = response.status;
    if (response.ok) return new Uint8Array(await response.arrayBuffer());
  } catch {
    // A browser does not tell a page why a connection failed.
  }
  throw new LostContact(status === FORBIDDEN ? 'restarted' : 'stopped');
}

export function servedHost(): Host {
  let tab = newTab();
  window.addEventListener('pagehide', () => navigator.sendBeacon('query', JSON.stringify({ query: 'close', tab })));
  // A page that comes back from the browser's history has said that it has gone.
  window.addEventListener('pageshow', ({ persisted }) => {
    if (persisted) tab = newTab();
  });
  return {
    ...urlLocation(),
    tab: () => tab,
    send: post,
    copy: (text) => void navigator.clipboard.writeText(text),
  };
}
