import * as vscode from 'vscode';
import { TraceEditor } from './editor';

const EDITOR = 'tickscope.trace';
const LAST_FOLDER = 'lastFolder';

function open(uri: vscode.Uri): Thenable<unknown> {
  return vscode.commands.executeCommand('vscode.openWith', uri, EDITOR);
}

/** One dialog cannot pick both files and folders on every system, so there are two commands. */
async function pickAndOpen(context: vscode.ExtensionContext, wantsFolder: boolean): Promise<void> {
  const last = context.globalState.get<string>(LAST_FOLDER);
  const [uri] =
    (await vscode.window.showOpenDialog({
      title: wantsFolder ? 'Open a trace folder' : 'Open a trace file',
      canSelectFiles: !wantsFolder,
      canSelectFolders: wantsFolder,
      defaultUri: last ? vscode.Uri.file(last) : undefined,
    })) ?? [];
  if (!uri) return;
  await context.globalState.update(LAST_FOLDER, vscode.Uri.joinPath(uri, '..').fsPath);
  await open(uri);
}

export function activate(context: vscode.ExtensionContext): void {
  context.subscriptions.push(
    vscode.window.registerCustomEditorProvider(EDITOR, new TraceEditor(context.extensionUri), {
      webviewOptions: { retainContextWhenHidden: true },
      supportsMultipleEditorsPerDocument: true,
    }),
    vscode.commands.registerCommand('tickscope.open', (uri?: vscode.Uri) =>
      uri ? open(uri) : pickAndOpen(context, false),
    ),
    vscode.commands.registerCommand('tickscope.openFile', () => pickAndOpen(context, false)),
    vscode.commands.registerCommand('tickscope.openFolder', () => pickAndOpen(context, true)),
  );
}
