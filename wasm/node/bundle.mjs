// Makes FOLDER/node/tickscope.js from the engine that was linked there: node bundle.mjs FOLDER
import { build } from 'esbuild';
import { chmodSync, copyFileSync } from 'node:fs';
import { resolve } from 'node:path';
import process from 'node:process';

const folder = resolve(process.argv[2], 'node');
await build({
  entryPoints: ['wasm/node/main.ts'],
  alias: { 'node-engine': `${folder}/engine.cjs` },
  bundle: true,
  minify: true,
  platform: 'node',
  target: 'node18',
  banner: { js: '#!/usr/bin/env node' },
  outfile: `${folder}/tickscope.js`,
});
chmodSync(`${folder}/tickscope.js`, 0o755);
// Without it, Node would take the script for a module, as the repository's own package.json says.
copyFileSync('wasm/node/package.json', `${folder}/package.json`);
