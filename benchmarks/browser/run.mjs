// Times the package in Chromium beside TensorFlow.js and native code, and puts the tables in
// docs/javascript.md. scripts/bench-browser.sh builds what it needs.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import { checkout, launch, openPage, serve } from '../../tests/support/browser.mjs';
import { downloadTable } from './downloads.mjs';
import { publish } from './page-block.mjs';

const kinds = ['gpode', 'gpode-plain'];
const native = {};
const files = { '/index.html': '<!doctype html><script type="module" src="page.js"></script>' };
for (const kind of kinds) {
  const path = join(checkout, `build/benchmarks/browser/${kind}.safetensors`);
  native[kind] = JSON.parse(
    execFileSync(join(checkout, 'build/bin/bench_browser_native'), [kind, path]),
  );
  files[`/${kind}.safetensors`] = readFileSync(path);
}

const { outputFiles } = await build({
  entryPoints: [join(checkout, 'benchmarks/browser/page.js')],
  bundle: true,
  format: 'esm',
  external: ['/dist/*'],
  write: false,
});
const server = await serve(checkout, { files: { ...files, '/page.js': outputFiles[0].text } });
const browser = await launch();
try {
  const { page, errors } = await openPage(browser, server.url);
  if (errors.length) throw new Error(errors.join('\n'));
  const results = await page.evaluate((list) => globalThis.measure(list), kinds);
  const downloads = await downloadTable(browser, files['/gpode.safetensors']);
  const tables = `${report(results, await browser.version())}\n\n${downloads}`;
  publish('javascript.md', tables, 'npm run bench', 'end');
} finally {
  await Promise.all([browser.close(), server.close()]);
}

function report({ peer, times }, browserVersion) {
  for (const [kind, { difference }] of Object.entries(times)) {
    if (!(difference < 1e-4)) throw new Error(`${kind}: TensorFlow.js is off by ${difference}`);
  }
  const micro = (time) => `${(time * 1000).toFixed(0)} µs`;
  const milli = (time) => `${time.toFixed(0)} ms`;
  const ratio = (time, base) => (time / base).toFixed(1);
  const rows = [
    ['Predict, native', (_, own) => micro(own.predict)],
    ['Predict, Chromium', (page) => micro(page.predict)],
    ['Predict, Chromium, into `out`', (page) => micro(page.predictInto)],
    ['Predict, TensorFlow.js', (page) => micro(page.tensorFlow)],
    ['**TensorFlow.js / Chromium**', (page) => ratio(page.tensorFlow, page.predict)],
    ['**Chromium / native, to predict**', (page, own) => ratio(page.predict, own.predict)],
    ['Train, native', (_, own) => milli(own.train)],
    ['Train, Chromium', (page) => milli(page.train)],
    ['Train, Chromium, the first time', (page) => milli(page.firstTrain)],
    ['**Chromium / native, to train**', (page, own) => ratio(page.train, own.train)],
    ["The page's longest pause while training", (page) => milli(page.longestPause)],
  ].map(
    ([name, cell]) =>
      `| ${name} | ${kinds.map((kind) => cell(times[kind], native[kind])).join(' | ')} |`,
  );

  return `| Heat | \`gpode\` (default) | \`gpode-plain\` |
|---|---|---|
${rows.join('\n')}

${cpus()[0].model}, ${native.gpode.instructions} on one thread; ${browserVersion}; TensorFlow.js ${peer.version}, WebAssembly back end, SIMD ${peer.simd ? 'on' : 'off'}, ${peer.threads} thread.`;
}
