/** The viewer in an editor's webview, whose extension runs the program. */
import { type Host, host } from './host';
import type { Reply, ToExtension, ToWebview } from './types';

export interface EditorApi {
  postMessage(message: ToExtension): void;
  getState(): string | undefined;
  setState(state: string): void;
}

export function editorHost(editor: EditorApi): Host {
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
