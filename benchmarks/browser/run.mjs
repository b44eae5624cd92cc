// Times the package in Chromium beside TensorFlow.js and native code, and prints a Markdown table.
// scripts/bench-browser.sh builds what it needs.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { checkout, launch, openPage, serve } from '../../tests/support/browser.mjs';

const modelPath = join(checkout, 'build/benchmarks/browser/heat.safetensors');
const native = JSON.parse(
  execFileSync(join(checkout, 'build/bin/bench_browser_native'), [modelPath]),
);
const model = readFileSync(modelPath);

const { outputFiles } = await build({
  entryPoints: [join(import.meta.dirname, 'page.js')],
  bundle: true,
  format: 'esm',
  external: ['/dist/*'],
  write: false,
});
const server = await serve(checkout, {
  files: {
    '/index.html': '<!doctype html><script type="module" src="page.js"></script>',
    '/page.js': outputFiles[0].text,
    '/heat.safetensors': model,
  },
});
const browser = await launch();
try {
  const { page, errors } = await openPage(browser, server.url);
  if (errors.length) throw new Error(errors.join('\n'));
  report(await page.evaluate(() => globalThis.measure()), await browser.version());
} finally {
  await Promise.all([browser.close(), server.close()]);
}

function report(times, browserVersion) {
  const { peer, difference } = times;
  // TensorFlow.js has single precision alone; another formula would be further off than this.
  if (!(difference < 1e-2)) throw new Error(`TensorFlow.js's fields differ by ${difference}`);

  const micro = (time) => `${(time * 1000).toFixed(0)} µs`;
  const milli = (time) => `${time.toFixed(0)} ms`;
  const row = (name, time, format, base) =>
    `| ${name} | ${format(time)} | ${(time / base).toFixed(1)} |`;
  const kilobytes = (bytes) => `${(bytes.length / 1000).toFixed(1)} KB`;
  const download = (...names) =>
    kilobytes(
      Buffer.concat(names.map((name) => gzipSync(readFileSync(join(checkout, 'dist', name))))),
    );
  console.log(`| Heat, default model | Time | Times native |
|---|---|---|
${row(`Predict, native (${native.instructions}, one thread)`, native.predict, micro, native.predict)}
${row('Predict, `ifc-surrogate`, into `out`', times.predictInto, micro, native.predict)}
${row('Predict, `ifc-surrogate`, into a new array', times.predict, micro, native.predict)}
${row('Predict, TensorFlow.js', times.tensorFlow, micro, native.predict)}
${row('Train, native', native.train, milli, native.train)}
${row('Train, `ifc-surrogate`', times.train, milli, native.train)}
${row("Train, `ifc-surrogate`, a page's first fit", times.firstTrain, milli, native.train)}

TensorFlow.js takes ${(times.tensorFlow / times.predict).toFixed(1)} times as long as \`predict\` into a new array, and its fields differ from ours by up to ${difference.toExponential(0)}.
While training, the page's longest pause between timer ticks is ${milli(times.longestPause)}.
${cpus()[0].model}, ${browserVersion}, TensorFlow.js ${peer.version} (WebAssembly back end, SIMD ${peer.simd ? 'on' : 'off'}, ${peer.threads} thread).

| Download | Size |
|---|---|
| To predict, gzipped | ${download('index.js')} |
| The element, gzipped | ${download('element.js')} more |
| To train and simulate, gzipped | ${download('train.js', 'simulators.js', 'pool.js', 'worker.js')} more |
| The Heat model | ${kilobytes(model)} |`);
}
