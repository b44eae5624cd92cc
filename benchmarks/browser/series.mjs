// Times one instant of a series beside a steady field, and puts the table in docs/transients.md.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { checkout, launch, openPage, serve } from '../../tests/support/browser.mjs';
import { publish, table } from './page-block.mjs';

const { pack, train } = await import(join(checkout, 'dist/train.js'));

/** (runs, times, ...) at each level. */
function levelsOf(name) {
  const code = `
import json, numpy, transients
problem = transients.TUNING["${name}"]
x, times = numpy.random.default_rng(20).random((32, 3)), numpy.linspace(0, 1, problem.steps)
print(json.dumps([
    {"mesh": n, "x": x[:runs].tolist(), "times": times.tolist(), "y": problem.solve(x[:runs], n, times).tolist()}
    for n, runs in zip(problem.meshes, (32, 12, 5))
]))`;
  const env = { PYTHONPATH: `${checkout}/benchmarks/peers:${checkout}/benchmarks/series` };
  return JSON.parse(
    execFileSync(process.env.IFC_PYTHON, ['-c', code], { env, maxBuffer: Infinity }),
  );
}

/** It runs in the page. The rounds alternate, so that all meet the same machine. */
async function timeInPage() {
  const { load } = await import('/dist/index.js');
  const [series, steady] = await Promise.all(
    ['/series', '/steady'].map(async (url) => load(await fetch(url, { cache: 'no-store' }))),
  );
  const [out, queries] = [steady.predict([0.5, 0.5, 0.5]).values, 2000];
  const inputs = (i) => [2, 5, 8].map((root) => 0.1 + 0.8 * ((i * Math.sqrt(root)) % 1));
  const ways = [
    (i) => steady.predict(inputs(i), { out }),
    (i) => series.predict(inputs(0), { time: i / queries, out }),
    (i) => series.predict(inputs(i), { time: i / queries, out }),
  ];
  const least = ways.map(() => Infinity);
  for (let round = 0; round < 8; round++) {
    ways.forEach((way, k) => {
      const start = performance.now();
      for (let i = 0; i < queries; i++) way(i);
      least[k] = Math.min(least[k], (performance.now() - start) / queries);
    });
  }
  return least;
}

const files = { '/index.html': '<!doctype html>' };
const [server, browser] = await Promise.all([serve(checkout, { files }), launch()]);
try {
  const rows = [];
  for (const name of ['soak', 'ignition', 'weld']) {
    const levels = levelsOf(name);
    const middle = ({ mesh, x, y }) => ({ mesh, x, y: y.map((run) => run[run.length >> 1]) });
    files['/series'] = await pack(await train({ levels }));
    files['/steady'] = await pack(await train({ levels: levels.map(middle) }));
    const { page } = await openPage(browser, server.url);
    const times = (await page.evaluate(timeInPage)).map((own) => `${(1000 * own).toFixed(1)} µs`);
    rows.push([name, ...times, `${Math.round(gzipSync(files['/series']).length / 1000)} KB`]);
  }
  const titles = [
    'In Chromium',
    'A steady field',
    'Another instant',
    'With new inputs too',
    'Packed and gzipped',
  ];
  publish('transients.md', table(titles, rows), 'instant-cost');
} finally {
  await Promise.all([browser.close(), server.close()]);
}
