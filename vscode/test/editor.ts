/** A packed extension, installed in a real editor. */
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect } from 'vitest';
import { newPage, Viewer } from '../../viewer/test/support';

export const { CODE_SERVER } = process.env;
if (!CODE_SERVER) console.warn('NO CODE-SERVER: the extension is not tested in an editor (install micromamba)');

const SETTINGS = {
  'workbench.startupEditor': 'none',
  'telemetry.telemetryLevel': 'off',
  'update.mode': 'none',
  'extensions.autoCheckUpdates': false,
  'chat.disableAIFeatures': true,
  'remote.autoForwardPorts': false,
  'workbench.editor.enablePreview': false,
  'security.workspace.trust.startupPrompt': 'never',
};

export function put(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
}

/**
 * An extension with two aids. A file that is opened while the editor starts goes to the text editor, so a sign shows when
 * that is over. And with the chat turned off, only a command can start the MCP servers that the editor knows.
 */
function addAids(extensions) {
  const manifest = {
    name: 'aids',
    publisher: 'test',
    version: '1.0.0',
    engines: { vscode: '^1.85.0' },
    main: 'main.js',
    capabilities: { untrustedWorkspaces: { supported: true } },
    activationEvents: ['onStartupFinished'],
    contributes: { commands: [{ command: 'test.restartServers', title: 'Test: Restart MCP Servers' }] },
  };
  const script = `const { commands, window } = require('vscode');
    exports.activate = () => {
      commands.registerCommand('test.restartServers', async () => {
        await commands.executeCommand('workbench.mcp.stopServer', 'tickscope.tickscope/Tickscope');
        await commands.executeCommand('workbench.mcp.startServer', '*', { autoTrustChanges: true });
      });
      Object.assign(window.createStatusBarItem(), { text: 'ready' }).show();
    };`;
  put(join(extensions, 'test.aids-1.0.0/package.json'), manifest);
  put(join(extensions, 'test.aids-1.0.0/main.js'), script);
}

/** Starts code-server, which keeps all its files in `root`. */
export async function startEditor(root, vsix, ...flags) {
  put(join(root, 'user/User/settings.json'), SETTINGS);
  put(join(root, 'config.yaml'), 'auth: none\ncert: false\n');
  addAids(join(root, 'extensions'));
  const node = join(CODE_SERVER, 'bin/node');
  const words = [
    join(CODE_SERVER, 'share/code-server/out/node/entry.js'),
    `--config=${root}/config.yaml`,
    `--user-data-dir=${root}/user`,
    `--extensions-dir=${root}/extensions`,
  ];
  const env = {
    ...process.env,
    XDG_CONFIG_HOME: join(root, 'config'),
    XDG_DATA_HOME: join(root, 'data'),
    EXTENSIONS_GALLERY: '{}',
  };
  execFileSync(node, [...words, '--install-extension', vsix], { env, stdio: 'ignore' });
  const quiet = ['telemetry', 'update-check', 'getting-started-override', 'proxy'].map((each) => `--disable-${each}`);
  const server = spawn(node, [...words, '--bind-addr=127.0.0.1:0', '--idle-timeout-seconds=300', ...quiet, ...flags], {
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  let address;
  for await (const line of createInterface(server.stdout))
    if ((address = /listening on (http:\S+)/.exec(line)?.[1])) break;
  server.stdout.resume();
  const extension = readdirSync(join(root, 'extensions')).find((name) => name.startsWith('tickscope.'));
  return {
    root,
    address,
    installed: join(root, 'extensions', extension),
    /** The id and command line of each of its processes that matches. */
    processes: (pattern) =>
      spawnSync('pgrep', ['-af', '-g', server.pid, pattern], { encoding: 'utf8' }).stdout.split('\n').filter(Boolean),
    // It forks, so its whole group must end.
    stop: () => process.kill(-server.pid, 'SIGKILL'),
  };
}

/** `workspace` is a folder or a .code-workspace file in the root. */
export async function openEditor({ root, address }, workspace = 'project') {
  const page = await newPage({ viewport: { width: 1600, height: 1000 } });
  const shown = () =>
    new Viewer(
      page,
      page
        .locator('iframe.webview.ready')
        .filter({ visible: true })
        .contentFrame()
        .locator('#active-frame')
        .contentFrame(),
    );
  const item = (name) => page.getByRole('treeitem', { name }).first();
  const command = async (name) => {
    await page.keyboard.press('F1');
    await page.locator('.quick-input-box input').fill(`>${name}`);
    await page.getByRole('option', { name }).first().click();
  };
  const openFromMenu = async (name) => {
    await item(name).click({ button: 'right' });
    await expect
      .poll(async () => {
        await page
          .getByRole('menuitem', { name: 'Open in Tickscope' })
          .click({ timeout: 5000 })
          .catch(() => undefined);
        return page.getByRole('tab', { name }).count();
      })
      .toBe(1);
  };
  // The dialog fills itself in late and settings load late, with no sign of either, so this tries again.
  const pick = async (name, title, path, sign, prepare = async () => undefined) => {
    for (let timeout = 8000; ; timeout *= 2) {
      await prepare();
      await command(name);
      await page.locator('.quick-input-title', { hasText: title }).waitFor();
      await page.getByRole('option', { name: '..' }).first().waitFor();
      await page.locator('.quick-input-box input').fill(path);
      await page.getByRole('button', { name: 'OK' }).click();
      try {
        return await sign.waitFor({ timeout });
      } catch (error) {
        if (timeout > 100_000) throw error;
        await page.keyboard.press('Escape');
      }
    }
  };
  await page.goto(`${address}?${workspace.endsWith('.code-workspace') ? 'workspace' : 'folder'}=${root}/${workspace}`);
  await page.locator('.statusbar').getByText('ready').waitFor();
  return { page, shown, item, command, openFromMenu, pick };
}
