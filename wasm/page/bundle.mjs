// Makes FOLDER/tickscope.html: the viewer, the worker and the engine in one file.
// Usage: node wasm/page/bundle.mjs FOLDER, where FOLDER has browser/engine.cjs, browser/engine.wasm and licenses.txt.
import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import process from 'node:process';
import { fileURLToPath, URL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const BROWSERS = ['es2021', 'safari16.4', 'firefox115', 'chrome103'];
/** `tickscope export` puts the trace in place of this line. */
const TRACE_LINE = '<!--trace-->';

/** @type {(path: string) => string} */
const read = (path) => readFileSync(resolve(ROOT, path), 'utf8');

/** The npm packages that any of the bundles has code of. @type {Set<string>} */
const packages = new Set();

/** @type {(entry: string, options?: import('esbuild').BuildOptions) => Promise<string>} */
async function bundle(entry, options) {
  const { outputFiles, metafile } = await build({
    entryPoints: [`wasm/page/${entry}`],
    absWorkingDir: ROOT,
    bundle: true,
    minify: true,
    target: BROWSERS,
    write: false,
    metafile: true,
    logLevel: 'warning',
    ...options,
  });
  for (const input of Object.keys(metafile.inputs)) {
    const name = /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(input)?.[1];
    if (name) packages.add(name);
  }
  return outputFiles[0].text;
}

/** Serves the modules that built.d.ts declares. @type {(modules: Record<string, string>) => import('esbuild').Plugin} */
function builtModules(modules) {
  return {
    name: 'built',
    setup(bundler) {
      bundler.onResolve({ filter: /^built:/ }, ({ path }) => ({ path, namespace: 'built' }));
      bundler.onLoad({ filter: /./, namespace: 'built' }, ({ path }) => ({ contents: modules[path] }));
    },
  };
}

/** The page's own script uses no package that the viewer does not. @type {(folder: string) => string} */
function gatherLicenses(folder) {
  const ofPackages = [...packages].sort().map((name) => `==> ${name} <==\n${read(`node_modules/${name}/LICENSE`)}`);
  return [read(join(folder, 'licenses.txt')), ...ofPackages].join('\n');
}

/** @type {(folder: string) => Promise<string>} */
async function bundleScript(folder) {
  const viewer = await bundle('viewer.ts', { globalName: 'viewer' });
  const worker = await bundle('engine/worker.ts', { alias: { 'browser-engine': join(folder, 'browser/engine.cjs') } });
  const version = /project\(Tickscope VERSION (\S+)/.exec(read('CMakeLists.txt'))[1];
  const facts = { version, licenses: gatherLicenses(folder) };
  const modules = {
    'built:viewer': `export function newViewer() { ${viewer}; return viewer; }`,
    'built:worker': `export const workerScript = ${JSON.stringify(worker)};`,
    'built:facts': `export const { version, licenses } = ${JSON.stringify(facts)};`,
  };
  const script = await bundle('main.tsx', { plugins: [builtModules(modules)], banner: { js: '"use strict";' } });
  // This would change how HTML reads the rest of the element. It can only be in a string or a pattern.
  return script.replaceAll('<!--', '\\x3c!--');
}

/** @type {(text: string) => string} */
const hashOf = (text) => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

/** A worker that is made from a Blob inherits this. @type {(script: string, style: string) => string} */
function policyFor(script, style) {
  return [
    "default-src 'none'",
    `script-src ${hashOf(script)} 'wasm-unsafe-eval'`,
    `style-src ${hashOf(style)}`,
    'worker-src blob:',
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
  ].join('; ');
}

/** @type {(folder: string) => Promise<string>} */
async function makePage(folder) {
  const script = await bundleScript(folder);
  const style = await bundle('page.css');
  const engine = gzipSync(readFileSync(join(folder, 'browser/engine.wasm')), { level: 9 });
  const parts = [
    `<style>${style}</style>`,
    `<script>${script}</script>`,
    `<script type="application/wasm+gzip" id="engine">${engine.toString('base64')}</script>`,
    TRACE_LINE,
  ];
  const values = {
    '{{policy}}': policyFor(script, style),
    '{{icon}}': `data:image/svg+xml,${encodeURIComponent(read('viewer/src/icon.svg').trim())}`,
    '<!--parts-->': parts.join('\n'),
  };
  return read('wasm/page/page.html').replace(/\{\{\w+\}\}|<!--parts-->/g, (name) => values[name]);
}

if (process.argv.length !== 3) throw new Error('usage: node wasm/page/bundle.mjs FOLDER');
const folder = resolve(process.argv[2]);
writeFileSync(join(folder, 'tickscope.html'), await makePage(folder));
