/** Shows a trace in a webview, and passes the viewer's requests to the program. */
import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { Reply, Selection, SourceLine, ToExtension, ToWebview } from '../../viewer/src/protocol/types';
import type { Chat } from './chat';
import type { Launcher } from './launcher';
import { Program } from './program';
import { showProgress, showStalls } from './progress';
import { commandFor } from './settings';

function page(webview: vscode.Webview, media: vscode.Uri): string {
  const address = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(media, name)).toString();
  const policy = `default-src 'none'; script-src ${webview.cspSource}; style-src ${webview.cspSource}; base-uri 'none'; form-action 'none'`;
  return `<!doctype html><html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <link rel="stylesheet" href="${address('viewer.css')}"></head>
    <body><script src="${address('viewer.js')}"></script></body></html>`;
}

/** The engine writes a path of Windows as /C:/x, which Uri.file() takes as it does C:\x. */
async function editLine({ path, line }: SourceLine): Promise<void> {
  const start = new vscode.Position(Math.max(line - 1, 0), 0);
  const options = { selection: new vscode.Range(start, start), viewColumn: vscode.ViewColumn.Beside };
  await vscode.window.showTextDocument(vscode.Uri.file(path), options);
}

/** One open trace. */
export interface Shown {
  selection?: Selection;
  compareWith(baseline: vscode.Uri): Promise<void>;
}

export class TraceEditor implements vscode.CustomReadonlyEditorProvider {
  /** The trace that had the focus last. It stays so while the user types in a chat. */
  latest: Shown | undefined;

  constructor(
    private readonly root: vscode.Uri,
    private readonly bundled: Launcher,
    private readonly chat: Chat,
  ) {}

  private setLatest(shown: Shown | undefined): void {
    this.latest = shown;
    this.chat.tell(shown?.selection);
  }

  openCustomDocument(uri: vscode.Uri): vscode.CustomDocument {
    return { uri, dispose: () => undefined };
  }

  resolveCustomEditor({ uri }: vscode.CustomDocument, panel: vscode.WebviewPanel): void {
    const { webview } = panel;
    const command = commandFor(uri, this.bundled);
    const program = new Program(command);
    const opening = program.ask({ query: 'open', path: uri.fsPath });
    const shown: Shown = {
      async compareWith(baseline) {
        await opening;
        await program.ask({ query: 'baseline', path: baseline.fsPath });
        await webview.postMessage({ isChanged: true } satisfies ToWebview);
        panel.reveal();
      },
    };
    this.setLatest(shown);
    panel.onDidChangeViewState(() => panel.active && this.setLatest(shown));
    panel.onDidDispose(() => {
      program.stop('The editor was closed.');
      if (this.latest === shown) this.setLatest(undefined);
    });
    const name = basename(uri.fsPath);
    if (command.launcher.blocks) showStalls(name, program, opening);
    else void showProgress(name, program, opening);

    async function answer(id: number, request: string): Promise<Reply> {
      try {
        await opening;
        return { id, reply: await program.send(request) };
      } catch (error) {
        return { id, failure: error instanceof Error ? error.message : String(error) };
      }
    }
    webview.onDidReceiveMessage(async (message: ToExtension) => {
      if ('selection' in message) {
        shown.selection = message.selection;
        if (this.latest === shown) this.setLatest(shown);
      } else if ('copy' in message) await vscode.env.clipboard.writeText(message.copy);
      else if ('edit' in message) await editLine(message.edit);
      else await webview.postMessage(await answer(message.id, message.request));
    });
    const media = vscode.Uri.joinPath(this.root, 'media');
    webview.options = { enableScripts: true, localResourceRoots: [media] };
    webview.html = page(webview, media);
  }
}
