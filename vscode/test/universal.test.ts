/** The extension for all platforms, which has only the WebAssembly engine; and Restricted Mode, which this editor has on. */
import { cpSync, existsSync, linkSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { capture, scratch } from '../../viewer/test/support';
import { CODE_SERVER, openEditor, put, startEditor } from './editor';

const { UNIVERSAL_VSIX, CI } = process.env;
const isSkipped = !CODE_SERVER || (!UNIVERSAL_VSIX && CI !== 'true');
if (!UNIVERSAL_VSIX) console.warn('NO UNIVERSAL_VSIX: the WebAssembly engine is not tested in an editor');

/** A workspace that sets all that the extension has. */
function putWorkspace(root) {
  const settings = {
    'tickscope.program': join(root, 'project/program'),
    'tickscope.llvm': 'none',
    'tickscope.codeObjectFolders': ['.'],
    'tickscope.symbolFolders': ['.'],
    'tickscope.design': 'design.mlir',
    'tickscope.sourceRoots': ['..'],
    'tickscope.chip': 'gfx950',
    'tickscope.rules': '0.1.7',
    'tickscope.maxEvents': 500,
  };
  const { configuration } = JSON.parse(readFileSync('vscode/package.json', 'utf8')).contributes;
  expect(Object.keys(settings)).toEqual(Object.keys(configuration.properties));
  put(join(root, 'project/.vscode/settings.json'), settings);
  const workspace = { folders: [{ path: 'project' }, { path: 'other' }], settings };
  put(join(root, 'all.code-workspace'), workspace);
  mkdirSync(join(root, 'other'));
  cpSync(capture('apple.atrc'), join(root, 'project/apple.atrc'));
  // A copy would fill its hole.
  mkdirSync(join(root, 'project/endless'));
  for (const name of readdirSync(capture('endless')))
    linkSync(capture(`endless/${name}`), join(root, 'project/endless', name));
  return workspace;
}

test.skipIf(isSkipped)('the engine opens a trace, and a workspace has no say until it is trusted', async () => {
  expect(UNIVERSAL_VSIX, 'set it to what `./dev package universal` makes').toBeTruthy();
  const root = scratch();
  const workspace = putWorkspace(root);
  const editor = await startEditor(root, UNIVERSAL_VSIX);
  onTestFinished(editor.stop);
  expect(existsSync(join(editor.installed, 'bin'))).toBe(false);
  const flagsOf = (command) =>
    editor.processes(`/engine/tickscope.js ${command} `).map((line) => line.split(` ${command} `)[1]);
  const { page, shown, item, command, openFromMenu } = await openEditor(editor, 'all.code-workspace');

  await page.locator('.statusbar').getByText('Restricted Mode').waitFor();
  await item('apple.atrc').dblclick();
  await shown().root.getByText('Photos-synthetic(410)').first().waitFor();
  expect(flagsOf('serve --stdio')).toEqual(['--rules=0.1.6 --max-events=0']);

  // The engine never ends this step, so it would never read a request to cancel.
  await openFromMenu('endless');
  const notification = page.locator('.notification-list-item', { hasText: 'Tickscope is loading endless' });
  await notification.getByRole('button', { name: 'Cancel' }).click();
  await shown().root.getByText('Loading was cancelled').waitFor();
  await expect.poll(() => flagsOf('serve --stdio')).toHaveLength(1);

  // The editor learns of a new definition a little later, and uses it when it next starts the server.
  async function expectServer(flags) {
    const expected = [`${flags.join(' ')} `];
    const running = () => flagsOf('mcp').map((line) => line.split('--selection=')[0]);
    await expect
      .poll(async () => {
        const found = running();
        if (found[0] !== expected[0]) await command('Test: Restart MCP Servers');
        return found;
      })
      .toEqual(expected);
  }
  const project = join(root, 'project');
  const trusted = [
    ...['--chip=gfx950', '--rules=0.1.7', `--code-objects=${project}`, `--symbols=${project}`],
    ...[`--design=${project}/design.mlir`, `--source-root=${root}`, `--source-root=${project}`],
  ];
  await command('Workspaces: Manage Workspace Trust');
  await page
    .getByRole('button', { name: /^Trust/ })
    .first()
    .click();
  await expectServer([...trusted, `--source-root=${root}/other`]);
  put(join(root, 'all.code-workspace'), { ...workspace, folders: [{ path: 'project' }] });
  await expectServer(trusted);
});
