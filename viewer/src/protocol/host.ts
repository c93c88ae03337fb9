/** What differs between a browser and an editor. */
import type { Reply, Selection, SourceLine, ToExtension, ToWebview } from './types';

/** Nothing answers on the page's port, or a later run does, which has another token. */
export class LostContact extends Error {
  constructor(readonly why: 'stopped' | 'restarted') {
    super(`Tickscope has ${why}.`);
  }
}

export interface Host {
  /** Tells this page from the others that the program serves. */
  tab(): number;
  send(request: string): Promise<Uint8Array>;
  loadLocation(): string;
  saveLocation(location: string): void;
  copy(text: string): void;
  /** Only an editor has these three. It may change what the program shows. */
  tell?(selection: Selection): void;
  edit?(line: SourceLine): void;
  onChange?: () => void;
}

interface EditorApi {
  postMessage(message: ToExtension): void;
  getState(): string | undefined;
  setState(state: string): void;
}

declare const acquireVsCodeApi: (() => EditorApi) | undefined;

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

function browserHost(): Host {
  let knownHash = location.hash;
  let tab = newTab();
  window.addEventListener('pagehide', () => navigator.sendBeacon('query', JSON.stringify({ query: 'close', tab })));
  // A page that comes back from the browser's history has said that it has gone.
  window.addEventListener('pageshow', ({ persisted }) => {
    if (persisted) tab = newTab();
  });
  return {
    tab: () => tab,
    send: post,
    loadLocation: () => (knownHash = location.hash).slice(1),
    saveLocation(text) {
      // A URL that the user has just entered is about to be loaded.
      if (location.hash !== knownHash) return;
      history.replaceState(null, '', `#${text}`);
      knownHash = location.hash;
    },
    copy: (text) => void navigator.clipboard.writeText(text),
  };
}

function editorHost(editor: EditorApi): Host {
  const waiting = new Map<number, (message: Reply) => void>();
  let nextId = 0;
  window.addEventListener('message', ({ data }: MessageEvent<ToWebview>) => {
    if ('isChanged' in data) return host.onChange?.();
    waiting.get(data.id)?.(data);
    waiting.delete(data.id);
  });
  // Alt+click would otherwise move the focus to the editor's menu bar, and the keys would stop working.
  for (const type of ['keydown', 'keyup'] as const)
    document.addEventListener(type, (event) => {
      if (event.key === 'Alt') event.stopPropagation();
    });
  return {
    // The extension's own requests, such as to cancel, are about the same view.
    tab: () => 0,
    send: (request) =>
      new Promise((resolve, reject) => {
        waiting.set(nextId, (message) =>
          'reply' in message ? resolve(message.reply) : reject(new Error(message.failure)),
        );
        editor.postMessage({ id: nextId++, request });
      }),
    loadLocation: () => editor.getState() ?? '',
    saveLocation: (text) => editor.setState(text),
    copy: (text) => editor.postMessage({ copy: text }),
    tell: (selection) => editor.postMessage({ selection }),
    edit: (line) => editor.postMessage({ edit: line }),
  };
}

export const host: Host = typeof acquireVsCodeApi === 'function' ? editorHost(acquireVsCodeApi()) : browserHost();
