/** Whether an instruction without records ran, from the instructions around it. */
import { expect, test } from 'vitest';
import { inferRuns } from '../src/code/runs';

const isSilent = (text) => /^s_(delay_alu|wait_alu|endpgm)/.test(text);

/** Each line is "HITS TEXT", where HITS can be "IN_SCOPE/ANYWHERE" and a branch ends in the line of its target. */
function infer(...lines) {
  const rows = ['0 kernel', ...lines].map((line, index) => {
    const [, hits, anywhere = hits, text] = /^(\d+)(?:\/(\d+))? (.*)$/.exec(line);
    const target = /branch/.test(text) ? Number(text.split(' ')[1]) : undefined;
    return { index, label: index || -1, text, target, hits: Number(hits), anywhere: Number(anywhere) };
  });
  const silent = new Set(rows.filter((row) => isSilent(row.text)).map((row) => row.label));
  const runs = inferRuns(
    { rows, silent },
    (row) => row.hits > 0,
    (row) => row.anywhere > 0,
  );
  return runs.slice(1).map((run) => run.witness?.index ?? run.kind);
}

test.each([
  ['between two that ran', ['1 v_a', '0 s_wait_alu', '0 s_delay_alu', '1 v_b'], ['recorded', 4, 4, 'recorded']],
  ['first in the kernel', ['0 s_delay_alu', '1 v_a'], [2, 'recorded']],
  ['last in the kernel', ['1 v_a', '0 s_endpgm'], ['recorded', 1]],
  ['of a kind that is not known to be silent', ['1 v_a', '0 s_clause', '1 v_b'], ['recorded', 3, 'recorded']],
  [
    'after the trace has ended',
    ['1 v_a', '0 s_delay_alu', '0 v_b', '0 s_endpgm'],
    ['recorded', 'unknown', 'never', 'never'],
  ],
  [
    'in a block that was skipped',
    ['1 s_cbranch 4', '0 v_a', '0 s_wait_alu', '1 v_b'],
    ['recorded', 'never', 'never', 'recorded'],
  ],
  [
    'after a branch that is always taken',
    ['1 s_cbranch 4', '0 s_wait_alu', '0 v_a', '1 v_b'],
    ['recorded', 'never', 'never', 'recorded'],
  ],
  ['before a loop', ['1 v_a', '0 s_wait_alu', '9 v_b', '9 s_cbranch 3'], ['recorded', 1, 'recorded', 'recorded']],
  ['alone after a conditional branch', ['1 s_cbranch 3', '0 s_wait_alu', '1 v_a'], ['recorded', 'unknown', 'recorded']],
  ['alone after a jump', ['1 s_branch 3', '0 s_wait_alu', '1 v_a'], ['recorded', 'never', 'recorded']],
  ['alone at the target of a jump', ['1 s_branch 3', '0 v_a', '0 s_endpgm'], ['recorded', 'never', 1]],
  [
    'alone before a loop that starts the kernel',
    ['0 s_wait_alu', '9 v_a', '9 s_cbranch 2'],
    [2, 'recorded', 'recorded'],
  ],
  ['outside the scope', ['0/1 v_a', '0 s_wait_alu', '0/1 v_b'], ['never', 'never', 'never']],
  [
    'at the edge of the scope',
    ['0/1 v_a', '0 s_wait_alu', '1 v_b', '0/1 s_endpgm'],
    ['never', 'unknown', 'recorded', 'unknown'],
  ],
])('a row without hits %s', (_, lines, expected) => {
  expect(infer(...lines)).toEqual(expected);
});
