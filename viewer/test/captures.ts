/** Writes the synthetic captures once for all tests. */
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export default function setup() {
  const folder = (process.env.CAPTURES = mkdtempSync(join(tmpdir(), 'tickscope-viewer-')));
  const write = (name, ...words) =>
    execFileSync(process.env.PYTHON ?? 'python3', ['-m', ...words, '-o', join(folder, name)], {
      env: { ...process.env, PYTHONPATH: 'tests' },
    });
  write('demo', 'writer', 'demo', '--iterations', '12');
  write('rdna', 'writer', 'demo', '--iterations', '12', '--chip', 'gfx1201');
  write('long', 'writer', 'long', '--megabytes', '300');
  write('apple.atrc', 'kdebug_writer');
  write('npu', 'aie_writer');
  return () => rmSync(folder, { recursive: true });
}
