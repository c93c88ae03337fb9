/** The tools on a synthetic run of 8 ranks, of which one is slow; and going on with an answer that was cut. */
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { connect } from './assistant';

const capture = (name) => join(process.env.CAPTURES, name);
const run = (...words) => execFileSync(process.env.TICKSCOPE ?? 'build/tickscope', words, { encoding: 'utf8' });
const SLOW = 'process synthetic4105 agent 24885';
const CUT = /\[The answer is cut here\. .* offset (\d+)\.\]\n/;

beforeAll(() => {
  const script = `import pathlib, sys
from gpu.runs import put_run, training_step
put_run(pathlib.Path(sys.argv[1]), training_step(), dispatches=8)
put_run(pathlib.Path(sys.argv[2]), training_step(slow_rank=5), dispatches=100)`;
  execFileSync(process.env.PYTHON ?? 'python3', ['-c', script, capture('healthy-run'), capture('slow-run')], {
    env: { ...process.env, PYTHONPATH: 'tests' },
  });
});

/** Follows the offsets to the end of an answer. */
async function parts(ask, name, members) {
  const found = [];
  for (let offset = 0; offset !== undefined;) {
    const answer = await ask(name, { ...members, offset });
    const cut = CUT.exec(answer);
    found.push(cut ? answer.slice(0, cut.index) : answer);
    offset = cut ? Number(cut[1]) : undefined;
  }
  return found;
}

test('the answers on a run lead with its overview, and name the slow rank', async () => {
  const { ask } = await connect();
  for (const name of ['open', 'summary', 'findings']) {
    const answer = await ask(name, { path: capture('slow-run') });
    expect(answer).toMatch(/^800 dispatches \(synthetic\) of 3 kernels on 8 ranks/);
    expect(answer).toContain(`Slow rank: ${SLOW}`);
    expect(answer.replace(/\s+/g, ' ')).toMatch(/such as process "synthetic4105", agent 24885, dispatch \d+\./);
  }
  const pair = { before: capture('healthy-run'), after: capture('slow-run') };
  expect(await ask('diff', pair)).toMatch(new RegExp(`^64 pairs[^]*Slow rank: ${SLOW}`));
  expect(await ask('diff', { ...pair, agent: 24885, dispatch: 1 })).toBe(
    run('diff', pair.before, pair.after, '--agent', '24885', '--dispatch', '1'),
  );
  expect(await ask('diff', { ...pair, kernel: 'reduce' })).toMatch(/^16 pairs[^]*By cause/);
});

test('a tool picks a rank, and what it leaves open stays', async () => {
  const { ask } = await connect();
  const title = async (name, members) => (await ask(name, members)).split(' (synthetic)')[0];
  const path = capture('slow-run');
  expect(await title('summary', { path, process: 'synthetic4105', dispatch: 7 })).toBe(`Dispatch 7 on ${SLOW}`);
  expect(await title('findings', {})).toBe(`Dispatch 7 on ${SLOW}`);
  expect(await title('waits', { dispatch: 9 })).toBe(`Dispatch 9 on ${SLOW}`);
  expect(await title('listing', { agent: 20000 })).toBe('Dispatch 9 on process synthetic4100 agent 20000');
  expect(await ask('loops', { agent: 3 })).toMatch(/^failed: there is no agent 3\. The agents are: 20000, 20977/);
  expect(await ask('summary', { path: capture('npu'), agent: 3 })).toMatch(/^failed: this is for GPU/);
});

test('every tool takes an offset, and the parts of an answer make up the whole', async () => {
  const { client, ask } = await connect();
  for (const tool of (await client.listTools()).tools) expect(tool.inputSchema.properties).toHaveProperty('offset');

  const opened = await parts(ask, 'open', { path: capture('slow-run') });
  expect(opened.length).toBe(3);
  expect(new Set(opened.join('').match(/^[* ] Dispatch \d+ on process .*: \w+$/gm)).size).toBe(800);

  const rows = await parts(ask, 'rows', { path: capture('apple.atrc'), name: 'events' });
  expect(rows.length).toBeGreaterThan(1);
  expect(rows.join('')).toBe(run('dump', capture('apple.atrc'), 'events'));

  const { loops } = JSON.parse(run('explain', capture('demo'), '--format', 'json')).dispatches[0];
  const address = `0x${loops[0].vaddr.toString(16)}`;
  expect(await ask('loops', { path: capture('demo'), address })).not.toMatch(/and \d+ more/);
  const listed = await parts(ask, 'listing', { address: '0', count: 400 });
  expect(listed.length).toBeGreaterThan(1);
  expect(new Set(listed.join('').match(/^[\d. ]+ 0x\w+ /gm)).size).toBe(400);

  expect(await ask('summary', { offset: 1e6 })).toMatch(/^failed: the answer has only \d+ bytes/);
});
