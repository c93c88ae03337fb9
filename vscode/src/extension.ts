import * as vscode from 'vscode';
import { Chat } from './chat';
import { type Shown, TraceEditor } from './editor';
import { bundledLauncher } from './launcher';

const EDITOR = 'tickscope.trace';
/** The same editor, for files whose names other programs use too. It is offered for them, and never the default. */
const OFFERED_EDITOR = 'tickscope.offeredTrace';
const LAST_FOLDER = 'lastFolder';

function open(uri: vscode.Uri): Thenable<unknown> {
  return vscode.commands.executeCommand('vscode.openWith', uri, EDITOR);
}

/** One dialog cannot pick both files and folders on every system, so there are two commands to open one. */
async function pick(
  context: vscode.ExtensionContext,
  title: string,
  wantsFolder: boolean,
): Promise<vscode.Uri | undefined> {
  const last = context.globalState.get<string>(LAST_FOLDER);
  const [uri] =
    (await vscode.window.showOpenDialog({
      title,
      canSelectFiles: !wantsFolder,
      canSelectFolders: wantsFolder,
      defaultUri: last ? vscode.Uri.file(last) : undefined,
    })) ?? [];
  if (uri) await context.globalState.update(LAST_FOLDER, vscode.Uri.joinPath(uri, '..').fsPath);
  return uri;
}

async function pickAndOpen(context: vscode.ExtensionContext, wantsFolder: boolean): Promise<void> {
  const uri = await pick(context, wantsFolder ? 'Open a trace folder' : 'Open a trace file', wantsFolder);
  if (uri) await open(uri);
}

async function compare(
  context: vscode.ExtensionContext,
  shown: Shown | undefined,
  wantsFolder: boolean,
  given?: vscode.Uri,
): Promise<void> {
  if (!shown) throw new Error('Open the later capture in Tickscope first.');
  const baseline = given ?? (await pick(context, 'Pick the earlier capture', wantsFolder));
  if (baseline) await shown.compareWith(baseline);
}

async function copyContext(shown: Shown | undefined): Promise<void> {
  if (!shown?.selection) throw new Error('Open a trace in Tickscope first, and let it load.');
  await vscode.env.clipboard.writeText(shown.selection.text);
}

export function activate(context: vscode.ExtensionContext): void {
  const bundled = bundledLauncher(context.extensionUri.fsPath);
  const editor = new TraceEditor(context.extensionUri, bundled, new Chat(context, bundled));
  context.subscriptions.push(
    ...[EDITOR, OFFERED_EDITOR].map((viewType) =>
      vscode.window.registerCustomEditorProvider(viewType, editor, {
        webviewOptions: { retainContextWhenHidden: true },
        supportsMultipleEditorsPerDocument: true,
      }),
    ),
    vscode.commands.registerCommand('tickscope.open', (uri?: vscode.Uri) =>
      uri ? open(uri) : pickAndOpen(context, false),
    ),
    vscode.commands.registerCommand('tickscope.openFile', () => pickAndOpen(context, false)),
    vscode.commands.registerCommand('tickscope.openFolder', () => pickAndOpen(context, true)),
    vscode.commands.registerCommand('tickscope.compare', (uri?: vscode.Uri) =>
      compare(context, editor.latest, true, uri),
    ),
    vscode.commands.registerCommand('tickscope.compareFile', (uri?: vscode.Uri) =>
      compare(context, editor.latest, false, uri),
    ),
    vscode.commands.registerCommand('tickscope.copyContext', () => copyContext(editor.latest)),
  );
}
