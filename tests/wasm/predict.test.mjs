import assert from 'node:assert/strict';
import { File } from 'node:buffer';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { load } from 'ifc-surrogate';
import { train } from 'ifc-surrogate/train';
import { serve } from '../support/browser.mjs';
import {
  assertClose,
  flat,
  gridNodes,
  scatteredDataset,
  scratchFolder,
  spread,
  wave,
  waveDataset,
} from './support.mjs';

const model = await train(waveDataset());
const query = [0.4, 0.6];
const truth = (mesh, nodes) => nodes.map((node) => wave(query, mesh, node));

test('info describes the training data, and cannot be changed', () => {
  const { kind, inputs, levels, shape, fidelityKind, channels, training } = model.info;
  assert.deepEqual([kind, shape, fidelityKind, channels], ['gpode', [8, 9], 'mesh', []]);
  assert.deepEqual(
    inputs.map(({ name }) => name),
    ['a', 'b'],
  );
  assert.deepEqual(
    levels.map(({ label, runs }) => [label, runs]),
    [
      [4, 20],
      [6, 10],
      [8, 6],
    ],
  );
  assert.ok(levels[2].relativeError < 0.01 && training.iterations > 0 && training.stopReason);
  assert.equal(model.coords, null);
  assert.throws(() => shape.push(1), TypeError);
});

test('predicts on the finest grid by default, and at any mesh, shape or nodes', () => {
  const { values, shape, extrapolation } = model.predict(query);
  assert.ok(values instanceof Float32Array);
  assert.deepEqual(shape, [8, 9]);
  assert.deepEqual(extrapolation, {
    runsOutsideInputs: 0,
    beyondFidelities: false,
    pointsOutside: 0,
    timesOutside: 0,
    runsNearOutliers: 0,
  });
  assertClose(values, truth(8, gridNodes(8, 9)), 0.003);

  const resampled = model.predict(query, { mesh: 5, shape: [20, 7] });
  assert.deepEqual(resampled.shape, [20, 7]);
  assertClose(resampled.values, truth(5, gridNodes(20, 7)), 0.005);
  assert.deepEqual(model.predict(query, { label: 5, shape: [20, 7] }), resampled);
  assertClose(model.predict(query, { coords: spread(11) }).values, truth(8, spread(11)), 0.003);
});

test('takes inputs by position or by name, alone or in a batch', () => {
  const expected = model.predict(query).values;
  assert.deepEqual(model.predict({ b: 0.6, a: 0.4 }).values, expected);
  assert.deepEqual(model.predict({ 'B [mm]': 0.6, A: 0.4 }).values, expected);
  assert.deepEqual(model.predict(Float64Array.from(query)).values, expected);

  const queries = spread(70, 100);
  const batch = model.predict(queries, { std: true });
  assert.deepEqual(batch.shape, [70, 8, 9]);
  const singles = queries.map((one) => model.predict(one, { std: true }));
  assertClose(
    batch.values,
    singles.flatMap(({ values }) => [...values]),
    1e-6,
  );
  assertClose(
    batch.std,
    singles.flatMap(({ std }) => [...std]),
    1e-5,
  );
  assert.deepEqual(model.predict(flat(queries)).values, batch.values);
  assert.deepEqual(model.predict(queries.map(([a, b]) => ({ a, b }))).values, batch.values);
  assert.deepEqual(model.predict([query]).shape, [1, 8, 9]);
  assert.deepEqual(model.predict([]).shape, [0, 8, 9]);
});

test("fills the caller's arrays, and never hands out its own memory", () => {
  const first = model.predict(query, { std: true });
  const copy = structuredClone(first);
  const [out, std] = [new Float64Array(72), new Float64Array(72)];
  const filled = model.predict(query, { out, std });
  assert.ok(filled.values === out && filled.std === std);
  assertClose(out, first.values, 1e-6);
  assertClose(std, first.std, 1e-6);
  model.predict([0.9, 0.1], { shape: [1500, 1500] });
  assert.deepEqual(first, copy);
});

test('flags queries outside the training data, and widens their band', () => {
  const queries = [...Array(40).fill(query), [3, 0.5], ...Array(40).fill(query), [0.5, -2]];
  assert.equal(model.predict(queries).extrapolation.runsOutsideInputs, 2);
  const band = (...call) => Math.hypot(...model.predict(call[0], { ...call[1], std: true }).std);
  assert.ok(band([3, 0.5]) > band(query));
  assert.equal(model.predict(query, { mesh: Infinity }).extrapolation.beyondFidelities, true);
  assert.ok(band(query, { mesh: Infinity }) > band(query));
});

test('an unstructured model with channels keeps a small signal in a Float64Array', async () => {
  const dataset = scatteredDataset();
  const scattered = await train(dataset);
  assert.deepEqual(scattered.coords, dataset.levels[1].coords);
  assert.deepEqual(scattered.predict([query, query]).shape, [2, 2, 150]);

  const nodes = spread(9, 500).map((node) => node.map((position) => 0.2 + 0.6 * position));
  const out = new Float64Array(18);
  scattered.predict(query, { spacing: 0.125, coords: nodes, out });
  assertClose(
    out.subarray(9).map((p) => (p - 101325) * 100),
    truth(8, nodes),
    0.01,
  );
  assert.throws(() => scattered.predict(query, { mesh: 8 }), /labelled by spacing/);
});

test('nodes that are changed in place are read again', () => {
  const coords = flat(spread(5));
  model.predict(query, { coords });
  coords.values.set(spread(5, 9).flat());
  assertClose(model.predict(query, { coords }).values, truth(8, spread(5, 9)), 0.003);
});

test('a bad query gets an error that names its cause, and harms nothing', () => {
  const expected = model.predict(query);
  const same = new Float32Array(72);
  for (const [inputs, options, message] of [
    [[0.4], {}, /needs 2 inputs \(a, b\), but has 1/],
    [[0.1, 0.2, 0.3, 0.4], {}, /array of queries/],
    [{ a: 0.4 }, {}, /"b" must be a finite number, but is undefined/],
    [{ a: 0.4, b: 0.6, mesh: 5 }, {}, /no input "mesh"/],
    [{ a: 0.4, A: 0.5, b: 0.6 }, {}, /no input "A"/],
    [{ 'a [m]': 0.4, 'a [s]': 0.5, b: 0.6 }, {}, /has both "a \[m\]" and "a \[s\]"/],
    [['0.4', 0.6], {}, /"a" must be a finite number, but is the text "0.4"/],
    [[query, [0.1, NaN]], {}, /"b" of query 1/],
    [[null, 0.6], {}, /but is null/],
    [undefined, {}, /but got undefined/],
    [query, { msh: 5 }, /no option "msh"/],
    [query, 96, /object of options/],
    [query, { mesh: '5' }, /mesh must be a number/],
    [query, { mesh: NaN }, /mesh/],
    [query, { mesh: -1 }, /mesh/],
    [query, { spacing: 0.1 }, /labelled by mesh/],
    [query, { shape: [8] }, /axes|axis|dimension/],
    [query, { shape: [8, 2.5] }, /whole number/],
    [query, { shape: [65536, 65536] }, /number of nodes/],
    [query, { shape: [8, 9], coords: spread(3) }, /not both/],
    [query, { coords: [[0, 0], [1]] }, /coords\[1\] must be an array of length 2/],
    [query, { out: new Float32Array(5) }, /must hold 72 values/],
    [query, { out: [] }, /Float32Array or a Float64Array/],
    [query, { out: same, std: same }, /two arrays/],
  ]) {
    assert.throws(() => model.predict(inputs, options), message);
  }
  assert.deepEqual(model.predict(query), expected);
});

test('loads from bytes, a File, a path, a URL and a Response', async (t) => {
  const bytes = model.save();
  const folder = scratchFolder();
  const path = join(folder, 'model.safetensors');
  writeFileSync(path, bytes);
  const server = await serve(folder, { files: { '/page': '<!doctype html>' } });
  t.after(server.close);
  const url = `${server.url}/model.safetensors`;
  const unaligned = Buffer.concat([Buffer.alloc(3), bytes]).subarray(3);

  const sources = [
    bytes,
    bytes.buffer,
    unaligned,
    new File([bytes], 'm'),
    path,
    pathToFileURL(path),
    url,
    await fetch(url),
  ];
  for (const loaded of await Promise.all(sources.map((source) => load(source)))) {
    assert.deepEqual(loaded.predict(query), model.predict(query));
    assert.deepEqual(loaded.save(), bytes);
  }

  await assert.rejects(load(`${server.url}/missing`), /missing: the server answered 404/);
  await assert.rejects(load(`${server.url}/page`), /a web page, not a model file/);
  await assert.rejects(load(new File(['hello, world'], 'notes.txt')), /^Error: notes.txt: /);
  await assert.rejects(load(undefined), /needs a URL, bytes/);
  await assert.rejects(load(url, { signal: AbortSignal.abort() }), { name: 'AbortError' });
});

test('a disposed model refuses work, and leaves the others alone', async () => {
  const bytes = model.save();
  const copy = await load(bytes);
  bytes.fill(0);
  assert.deepEqual(copy.save(), model.save());
  copy[Symbol.dispose]();
  copy.dispose();
  assert.throws(() => copy.predict(query), /disposed/);
  assert.throws(() => copy.save(), /disposed/);
  assertClose(model.predict(query).values, truth(8, gridNodes(8, 9)), 0.003);
});
