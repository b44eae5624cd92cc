// Times a 64 x 64 prediction with and without a warp, and puts the table in docs/alignment.md.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { checkout, launch, openPage, serve } from '../../tests/support/browser.mjs';
import { studyOf } from './drawing-studies.mjs';
import { publish, table } from './page-block.mjs';

const { train } = await import(join(checkout, 'dist/train.js'));
const { trainingSet } = await import(join(checkout, 'dist/simulators.js'));
const side = 64;
const coords = Float64Array.from(
  { length: 2 * side ** 2 },
  (_, i) => (i % 2 ? Math.floor(i / 2 / side) : (i >> 1) % side) / (side - 1),
);
const python = (code) =>
  execFileSync(process.env.IFC_PYTHON, ['-c', code], {
    env: { PYTHONPATH: `${checkout}/benchmarks/peers:${checkout}/benchmarks/gauntlet` },
    maxBuffer: Infinity,
  });
const chip = python(`
import json, numpy, moving_problems
x = numpy.random.default_rng(20).random((48, 3))
print(json.dumps([
    {"mesh": n, "x": x[:runs].tolist(), "y": moving_problems.chip(x[:runs], n).tolist()}
    for n, runs in ((16, 48), (32, 16), (${side}, 6))
]))`);
const studies = {
  '`chip`': { levels: JSON.parse(chip) },
  'A Gaussian spot': studyOf({ dimensions: 2, shape: [side, side], coords }),
  'The shock tube': await trainingSet('shock-tube', { meshes: [16, 32, side] }),
};
const files = { '/index.html': '<!doctype html>' };

/** It runs in the page. The rounds alternate, so that both models meet the same machine. */
async function timeInPage() {
  const { load } = await import('/dist/index.js');
  const bytes = async (url) => (await fetch(url, { cache: 'no-store' })).arrayBuffer();
  const models = [await load(await bytes('/true')), await load(await bytes('/false'))];
  const [least, out, queries] = [[Infinity, Infinity], new Float32Array(64 * 64), 1000];
  for (let round = 0; round < 8; round++) {
    models.forEach((model, k) => {
      const start = performance.now();
      for (let i = 0; i < queries; i++) {
        const inputs = model.info.inputs.map(
          ({ low, high }, j) => low + (high - low) * ((i * Math.sqrt(2 + 3 * j)) % 1),
        );
        model.predict(inputs, { mesh: 32 + (96 * i) / queries, out });
      }
      least[k] = Math.min(least[k], (performance.now() - start) / queries);
    });
  }
  return least;
}

const folder = mkdtempSync(join(tmpdir(), 'ifc-'));
const [server, browser] = await Promise.all([serve(checkout, { files }), launch()]);
try {
  const rows = [];
  for (const [name, study] of Object.entries(studies)) {
    const native = [];
    for (const alignment of [true, false]) {
      const model = await train(study, { ingredients: { alignment } });
      if (alignment && model.info.aligned.length === 0) throw new Error('The fit kept no warp');
      const path = join(folder, 'model.safetensors');
      writeFileSync(path, (files[`/${alignment}`] = model.save()));
      native.push(Number(execFileSync(join(checkout, 'build/bin/bench_browser_native'), [path])));
    }
    const { page } = await openPage(browser, server.url);
    for (const [where, [aligned, plain]] of Object.entries({
      native,
      Chromium: await page.evaluate(timeInPage),
    })) {
      rows.push([
        `${name}, ${where}`,
        ...[1000 * aligned, 1000 * plain].map(Math.round),
        (aligned / plain).toFixed(1),
      ]);
    }
  }
  const titles = ['A 64 × 64 prediction', 'Aligned, µs', 'Unaligned, µs', 'Ratio'];
  publish('alignment.md', table(titles, rows), 'prediction-cost');
} finally {
  rmSync(folder, { recursive: true });
  await Promise.all([browser.close(), server.close()]);
}
