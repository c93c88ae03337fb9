/** Writes the synthetic captures once for all tests. */
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export default function setup() {
  const folder = (process.env.CAPTURES = mkdtempSync(join(tmpdir(), 'tickscope-viewer-')));
  const write = (command, name, ...flags) =>
    execFileSync(process.env.PYTHON ?? 'python3', ['-m', 'writer', command, '-o', join(folder, name), ...flags], {
      env: { ...process.env, PYTHONPATH: 'tests' },
    });
  write('demo', 'demo', '--iterations', '12');
  write('demo', 'rdna', '--iterations', '12', '--chip', 'gfx1201');
  write('long', 'long', '--megabytes', '300');
  return () => rmSync(folder, { recursive: true });
}
