/** From the user's settings to a command line. */
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { type Uri, workspace } from 'vscode';
import { type Launcher, nativeLauncher } from './launcher';

export interface Command {
  launcher: Launcher;
  flags: string[];
}

/** An untrusted workspace gets none: its .code-workspace file could name any folder of the machine. */
function trustedFolders(): string[] {
  const folders = workspace.isTrusted ? (workspace.workspaceFolders ?? []) : [];
  return folders.map(({ uri }) => uri.fsPath).filter(existsSync);
}

/** In Restricted Mode the editor hides the settings that package.json restricts, so every new one must be listed there. */
export function commandFor(trace: Uri | undefined, bundled: Launcher): Command {
  const settings = workspace.getConfiguration('tickscope', trace);
  const expand = (path: string): string => path.trim().replace(/^~(?=[/\\]|$)/, homedir);
  const text = (name: string): string => expand(settings.get<string>(name, ''));
  const base = trace ? (workspace.getWorkspaceFolder(trace)?.uri.fsPath ?? dirname(trace.fsPath)) : homedir();
  const folders = (name: string): string[] =>
    settings.get<string[]>(name, []).map((folder) => resolve(base, expand(folder)));
  const file = (name: string): string => text(name) && resolve(base, text(name));
  const flags: [string, string[]][] = [
    ['--llvm', [text('llvm')]],
    ['--chip', [text('chip')]],
    ['--rules', [text('rules')]],
    ['--max-events', [String(settings.get<number>('maxEvents', 0))]],
    ['--code-objects', folders('codeObjectFolders')],
    ['--symbols', folders('symbolFolders')],
    ['--design', [file('design')]],
    ['--source-root', [...folders('sourceRoots'), ...trustedFolders()]],
  ];
  return {
    launcher: text('program') ? nativeLauncher(text('program')) : bundled,
    flags: flags.flatMap(([flag, values]) => values.filter(Boolean).map((value) => `${flag}=${value}`)),
  };
}

/** The server always reads whole traces. */
export function mcpCommand(bundled: Launcher): Command {
  const { launcher, flags } = commandFor(workspace.workspaceFolders?.[0]?.uri, bundled);
  return { launcher, flags: flags.filter((flag) => !flag.startsWith('--max-events=')) };
}
