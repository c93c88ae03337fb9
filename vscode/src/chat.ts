/** Offers `tickscope mcp` to the editor's chat, and tells it what the user is looking at. */
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import * as vscode from 'vscode';
import type { Selection } from '../../viewer/src/protocol/types';
import type { Launcher } from './launcher';
import { mcpCommand } from './settings';

const PROVIDER = 'tickscope.mcp';

/** In VS Code from 1.101 on. The extension also runs in older ones. */
interface McpApi {
  lm?: { registerMcpServerDefinitionProvider?(id: string, provider: object): vscode.Disposable };
  McpStdioServerDefinition: new (
    label: string,
    command: string,
    words: string[],
    variables: Record<string, string>,
    version: string,
  ) => object;
}

export class Chat implements vscode.Disposable {
  private readonly file: string;

  constructor(context: vscode.ExtensionContext, bundled: Launcher) {
    this.file = vscode.Uri.joinPath(context.storageUri ?? context.globalStorageUri, 'selection.json').fsPath;
    const api = vscode as unknown as McpApi;
    // The editor keeps the list of tools until the version changes.
    const { version } = context.extension.packageJSON as { version: string };
    const changes = new vscode.EventEmitter<void>();
    const registration = api.lm?.registerMcpServerDefinitionProvider?.(PROVIDER, {
      onDidChangeMcpServerDefinitions: changes.event,
      provideMcpServerDefinitions: () => {
        const { launcher, flags } = mcpCommand(bundled);
        const words = [...launcher.leading, 'mcp', ...flags, `--selection=${this.file}`];
        return [new api.McpStdioServerDefinition('Tickscope', launcher.executable, words, launcher.variables, version)];
      },
    });
    context.subscriptions.push(
      this,
      changes,
      vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('tickscope') && changes.fire()),
      vscode.workspace.onDidChangeWorkspaceFolders(() => changes.fire()),
      vscode.workspace.onDidGrantWorkspaceTrust(() => changes.fire()),
      ...(registration ? [registration] : []),
    );
    this.tell(undefined);
  }

  /** The server may read at any moment, so the file is replaced whole. A failure must not disturb the viewer. */
  tell(selection: Selection | undefined): void {
    try {
      if (!selection) return rmSync(this.file, { force: true });
      mkdirSync(dirname(this.file), { recursive: true });
      writeFileSync(`${this.file}.new`, JSON.stringify(selection));
      renameSync(`${this.file}.new`, this.file);
    } catch (error) {
      console.warn('Tickscope cannot tell the chat its selection:', error);
    }
  }

  dispose(): void {
    this.tell(undefined);
  }
}
