// Times the element beside Plotly.js, and puts the table in docs/embedding.md.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { checkout, launch, serve } from '../../tests/support/browser.mjs';
import { cases, hotSpot, studyOf } from './drawing-studies.mjs';
import { measure, openElement } from './moves.mjs';
import { publish, table } from './page-block.mjs';

const titles = {
  grid: '512 x 512',
  plane: '100,489 nodes in 2D',
  solid: 'A solid of 103,823 nodes',
};
const plotly = join(checkout, 'benchmarks/browser/node_modules/plotly.js-dist-min/plotly.min.js');
const files = {
  '/index.html': '<!doctype html><body style="width: 900px">',
  '/plotly.js': readFileSync(plotly),
};
const bytesOf = (array) => Buffer.from(array.buffer);

/** As `openElement`. */
async function openPlotly(dimensions, side) {
  await import('/plotly.js');
  const read = async (name, Type) => new Type(await (await fetch(name)).arrayBuffer());
  const fields = [await read('field0', Float32Array), await read('field1', Float32Array)];
  const column = (array, width, k) => array.filter((_, i) => i % width === k);
  const rows = (field) =>
    Array.from({ length: side }, (_, row) => field.subarray(row * side, (row + 1) * side));
  const changes = fields.map((field) => (side ? { z: rows(field) } : { intensity: field }));
  const trace = { type: 'heatmap', colorscale: 'Viridis', ...changes[0] };
  if (!side) {
    const [coords, triangles] = [
      await read('coords', Float64Array),
      await read('triangles', Uint32Array),
    ];
    const [x, y, z] = [0, 1, 2].map((k) =>
      k < dimensions ? column(coords, dimensions, k) : new Float64Array(fields[0].length),
    );
    const [i, j, k] = [0, 1, 2].map((corner) => column(triangles, 3, corner));
    Object.assign(trace, { type: 'mesh3d', x, y, z, i, j, k });
  }
  await globalThis.Plotly.newPlot(document.body, [trace], {
    width: 600,
    height: 416,
    margin: { t: 10, b: 30 },
  });
  globalThis.move = (step) => {
    const [[key, value]] = Object.entries(changes[(step + 1) % 2]);
    return globalThis.Plotly.restyle(document.body, { [key]: [value] });
  };
}

async function measureElement(study, hasCut, alignment) {
  const { train, pack } = await import(join(checkout, 'dist/train.js'));
  const model = await train(studyOf(study), { ingredients: { alignment } });
  if (alignment && model.info.aligned.length === 0) throw new Error('The fit kept no warp');
  const file = (files['/model'] = await pack(model));
  model.dispose();
  const cut = hasCut ? (await measure(browser, server.url, openElement, 'cut')).move : undefined;
  return {
    ...(await measure(browser, server.url, openElement, 'x')),
    cut,
    size: gzipSync(file).length / 1e6,
  };
}

const [server, browser] = await Promise.all([serve(checkout, { files }), launch()]);
try {
  const results = [];
  for (const make of Object.values(cases)) {
    const study = make();
    const { coords, dimensions, shape, triangles = [] } = study;
    for (const k of [0, 1])
      files[`/field${k}`] = bytesOf(hotSpot(coords, dimensions, [k, 0.5, 0.5], 8));
    Object.assign(files, {
      '/coords': bytesOf(coords),
      '/triangles': bytesOf(Uint32Array.from(triangles)),
    });
    results.push({
      own: await measureElement(study, dimensions === 3, false),
      aligned: await measureElement(study, false, true),
      peer: await measure(browser, server.url, openPlotly, dimensions, shape?.[0]),
    });
  }
  const rows = [
    ['A slider move, ms', ({ own }) => own.move],
    ['The same in Plotly.js', ({ peer }) => peer.move],
    ['**Plotly.js / ifc**', ({ own, peer }) => peer.move / own.move],
    ['A move through a warp, ms', ({ aligned }) => aligned.move],
    ['**Plotly.js / that**', ({ aligned, peer }) => peer.move / aligned.move],
    ['Moving the cut, ms', ({ own }) => own.cut],
    ['To the first picture, ms', ({ own }) => own.first],
    ['The same in Plotly.js', ({ peer }) => peer.first],
    ['The packed model, gzipped, MB', ({ own }) => own.size],
    ['The same with a warp', ({ aligned }) => aligned.size],
  ].map(([name, figure]) => [
    name,
    ...results
      .map(figure)
      .map((value) => (value ? Number(value.toPrecision(value < 100 ? 2 : 3)) : '')),
  ]);
  publish('embedding.md', table(['', ...Object.values(titles)], rows), 'drawing');
} finally {
  await Promise.all([browser.close(), server.close()]);
}
