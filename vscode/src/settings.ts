/** From the user's settings to a command line. */
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { type Uri, workspace } from 'vscode';

interface Command {
  program: string;
  flags: string[];
}

export function commandFor(trace: Uri | undefined, bundledProgram: string): Command {
  const settings = workspace.getConfiguration('tickscope', trace);
  const expand = (path: string): string => path.trim().replace(/^~(?=\/|$)/, homedir());
  const text = (name: string): string => expand(settings.get<string>(name, ''));
  const base = trace ? (workspace.getWorkspaceFolder(trace)?.uri.fsPath ?? dirname(trace.fsPath)) : homedir();
  const folders = (name: string): string[] =>
    settings.get<string[]>(name, []).map((folder) => resolve(base, expand(folder)));
  const file = (name: string): string => text(name) && resolve(base, text(name));
  const workspaceFolders = (workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath).filter(existsSync);
  const flags: [string, string[]][] = [
    ['--llvm', [text('llvm')]],
    ['--chip', [text('chip')]],
    ['--rules', [text('rules')]],
    ['--max-events', [String(settings.get<number>('maxEvents', 0))]],
    ['--code-objects', folders('codeObjectFolders')],
    ['--symbols', folders('symbolFolders')],
    ['--design', [file('design')]],
    ['--source-root', [...folders('sourceRoots'), ...workspaceFolders]],
  ];
  return {
    program: text('program') || bundledProgram,
    flags: flags.flatMap(([flag, values]) => values.filter(Boolean).map((value) => `${flag}=${value}`)),
  };
}

/** The server always reads whole traces. */
export function mcpCommand(bundledProgram: string): Command {
  const { program, flags } = commandFor(workspace.workspaceFolders?.[0]?.uri, bundledProgram);
  return { program, flags: flags.filter((flag) => !flag.startsWith('--max-events=')) };
}
