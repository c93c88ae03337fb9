/** What differs between a browser and an editor. */
import type { Reply, Selection, SourceLine, ToExtension, ToWebview } from './types';

export interface Host {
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

function browserHost(): Host {
  let knownHash = location.hash;
  return {
    async send(request) {
      const response = await fetch('query', { method: 'POST', body: request }).catch(() => undefined);
      if (!response?.ok) throw new Error('Tickscope has stopped. Run `tickscope view` again, and open the new URL.');
      return new Uint8Array(await response.arrayBuffer());
    },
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
