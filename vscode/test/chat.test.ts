/** What a real editor does not show of the MCP server's definition, against a mock of its API. */
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { Chat } from '../src/chat';
import { bundledLauncher } from '../src/launcher';

const editor = vi.hoisted(() => ({ listeners: {}, provider: undefined, fire: vi.fn() }));

vi.mock('vscode', () => {
  const event = (name) => (listener) => (editor.listeners[name] = listener);
  return {
    Uri: { joinPath: (folder, name) => ({ fsPath: `${folder}/${name}` }) },
    EventEmitter: class {
      fire = editor.fire;
    },
    McpStdioServerDefinition: class {
      constructor(label, command, args, env, version) {
        Object.assign(this, { label, command, args, env, version });
      }
    },
    lm: { registerMcpServerDefinitionProvider: (_id, provider) => (editor.provider = provider) },
    workspace: {
      getConfiguration: () => ({ get: (_name, otherwise) => otherwise }),
      onDidChangeConfiguration: event('settings'),
      onDidChangeWorkspaceFolders: event('folders'),
      onDidGrantWorkspaceTrust: event('trust'),
    },
  };
});

test("the definition has the extension's version, runs the editor as Node, and is renewed with the workspace", () => {
  const folder = join(process.env.CAPTURES, 'no-native-program');
  const context = { storageUri: folder, subscriptions: [], extension: { packageJSON: { version: '1.2.3' } } };
  new Chat(context, bundledLauncher(folder));
  expect(editor.provider.provideMcpServerDefinitions()).toEqual([
    {
      label: 'Tickscope',
      command: process.execPath,
      args: [`${folder}/engine/tickscope.js`, 'mcp', `--selection=${folder}/selection.json`],
      env: { ELECTRON_RUN_AS_NODE: '1' },
      version: '1.2.3',
    },
  ]);
  editor.listeners.folders();
  editor.listeners.trust();
  expect(editor.fire).toHaveBeenCalledTimes(2);
});
