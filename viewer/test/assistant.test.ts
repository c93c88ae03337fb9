import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connect } from './assistant';

const capture = (name) => join(process.env.CAPTURES, name);
const run = (...words) =>
  execFileSync(process.env.TICKSCOPE ?? 'build/tickscope', words, { encoding: 'utf8', stdio: 'pipe' });
const withoutHeading = (text) => text.slice(text.indexOf('\n\n'));

test('the tools give what the command line does', async () => {
  const { client, ask } = await connect('--source-root', 'examples');
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name).join(' ')).toBe(
    'open current summary findings hot_spots loops waits table listing source profile rows diff',
  );
  expect(await ask('open', { path: capture('demo') })).toMatch(
    /1 dispatch\..*\n\* Dispatch 1 \(synthetic\).*synthetic_gemm/,
  );
  const explained = run('explain', capture('demo'), '--show', 'all');
  const { loops, lines } = JSON.parse(run('explain', capture('demo'), '--format', 'json')).dispatches[0];
  const address = `0x${loops[0].vaddr.toString(16)}`;
  for (const [name, members, sign] of [
    ['summary', {}, 'Where wave time goes'],
    ['findings', {}, 'Try: '],
    ['hot_spots', {}, 'by call site'],
    ['loops', {}, `${address} (main)`],
    ['waits', { dispatch: 1 }, 'Lead'],
    ['table', { name: 'matrix' }, 'bubbles'],
    ['table', { name: 'barriers' }, 'The last wave'],
    ['table', { name: 'occupancy' }, 'vector registers'],
  ]) {
    const answer = await ask(name, members);
    expect(answer).toContain(sign);
    expect(explained).toContain(withoutHeading(answer));
  }
  expect(await ask('loops', { address, top: 3 })).toMatch(
    new RegExp(`typical iteration of the loop at ${address}[^]*\\n  and \\d+ more`),
  );
  expect(await ask('listing', { address, count: 2 })).toMatch(
    new RegExp(`Source\\n.* ${address} .*\\n.*\\n  The listing goes on at 0x`),
  );
  expect(await ask('source', { count: 1 })).toMatch(
    new RegExp(`working tree[^]* ${lines[0].cycles} +${lines[0].exposed} +${lines[0].line}  .*\\w`),
  );
  const pair = [capture('demo'), capture('demo')];
  expect(await ask('diff', { before: pair[0], after: pair[1] })).toBe(run('diff', ...pair));
  await client.ping();
});

test('Apple and NPU traces have summaries', async () => {
  const { ask } = await connect();
  expect(await ask('summary', { path: capture('apple.atrc') })).toContain(run('stats', capture('apple.atrc')));
  expect(await ask('findings')).toBe(run('explain', capture('apple.atrc')));
  expect(await ask('hot_spots')).toMatch(/^failed: .*use summary/);
  expect(await ask('open', { path: capture('npu') })).toContain(run('info', capture('npu'), '--format', 'json'));
  expect(await ask('summary')).toMatch(/\nwarning: .*probes did not fire/);
  expect(await ask('summary')).toContain(run('aie', 'report', capture('npu'), '--format', 'csv'));
});

test('answers are bounded, and mistakes are named', async () => {
  const { client, ask } = await connect();
  expect(await ask('summary')).toMatch(/^failed: no trace is open/);
  expect(await ask('current')).toMatch(/^failed: no trace is open in an editor/);
  expect(await ask('open', { path: 'no such folder' })).toMatch(/^failed: .*no such folder/);
  const long = await ask('hot_spots', { path: capture('demo'), top: 1e9 });
  expect(long.length).toBeLessThan(24_100);
  expect(await ask('listing', { address: '0', count: 1e9 })).toMatch(/\n\[The answer is cut here.*\]\n$/);
  for (const [name, members, cause] of [
    ['findings', { dispatch: 7 }, 'no dispatch 7'],
    ['findings', { top: -1 }, 'whole number'],
    ['findings', { tpo: 1 }, 'not in its schema'],
    ['table', { name: 'other' }, 'must be matrix'],
    ['listing', { address: 'main' }, 'such as 0x'],
    ['loops', { address: '0' }, 'in no loop'],
    ['source', { file: '/etc/passwd' }, 'no executed instruction'],
    ['source', {}, 'not in the folders that may be read'],
    ['diff', { before: capture('demo'), after: capture('npu') }, 'thread trace'],
  ])
    expect(await ask(name, members)).toMatch(new RegExp(`^failed: .*${cause}`));
  await expect(client.callTool({ name: 'format_disk' })).rejects.toThrow('name of a tool');
  await expect(client.listPrompts()).rejects.toThrow('no such method');
});
