/** Writes the synthetic captures once for all tests. */
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync, truncateSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export default function setup() {
  const folder = (process.env.CAPTURES = mkdtempSync(join(tmpdir(), 'tickscope-viewer-')));
  const write = (name, ...words) =>
    execFileSync(process.env.PYTHON ?? 'python3', ['-m', ...words, '-o', join(folder, name)], {
      env: { ...process.env, PYTHONPATH: 'tests' },
    });
  write('demo', 'gpu.writer', 'demo', '--iterations', '12');
  write('rdna', 'gpu.writer', 'demo', '--iterations', '12', '--chip', 'gfx1201');
  write('versions', 'gpu.two_versions');
  // A hole of zeros follows its waves. It takes no room, and so long to read that only a cancel ends the loading.
  write('endless', 'gpu.writer', 'long', '--megabytes', '1');
  const stream = readdirSync(join(folder, 'endless')).find((name) => name.endsWith('.att'));
  truncateSync(join(folder, 'endless', stream), 2 ** 41);
  write('apple.atrc', 'apple.writer');
  write('many.ktrace', 'apple.writer', '--frames', '300');
  write('apple.trace', 'apple.writer');
  write('apple.trace.zip', 'apple.writer');
  write('npu', 'npu.writer');
  write('npu-incomplete', 'npu.writer.incomplete');
  write('events', 'npu.writer.event_demo');
  return () => rmSync(folder, { recursive: true });
}
