import assert from 'node:assert/strict';
import { File } from 'node:buffer';
import { join } from 'node:path';
import { test } from 'node:test';
import { zipSync } from 'fflate';
import { simulate, tasks, testSet, trainingSet } from 'ifc-surrogate/simulators';
import { evaluate, readDataset, train, validate } from 'ifc-surrogate/train';
import {
  assertClose,
  datasetFiles,
  ifc,
  npy,
  relativeError,
  scatteredDataset,
  scratchFolder,
  spread,
  waveDataset,
  writeDataset,
} from './support.mjs';

const dataset = waveDataset();
const quick = { iterations: 10 };

test('stated bounds reach the model, and come back from a manifest', async () => {
  const bounds = { u: [-50, null], p: [-Infinity, 2e5] };
  const model = await train({ ...scatteredDataset(), bounds }, quick);
  assert.deepEqual(model.info.bounds, [
    { channel: 'u', low: -50, high: null, outputs: [] },
    { channel: 'p', low: null, high: 2e5, outputs: [] },
  ]);
  const manifest = { levels: [{ mesh: 4, x: 'x.csv', y: 'x.csv' }], bounds: [0, null] };
  const read = await readDataset([
    { name: 'dataset.json', data: JSON.stringify(manifest) },
    { name: 'x.csv', data: 'a\n1.5\n2.5\n3.5\n' },
  ]);
  assert.deepEqual(read.bounds, [0, null]);
  assert.equal((await train(read, quick)).predict([-2]).values[0], 0);
  await assert.rejects(train({ ...dataset, bounds: [0] }), /bounds must be such as/);
  await assert.rejects(train({ ...dataset, bounds: { c: [0, 1] } }), /names the channel "c"/);
});

test('progress and snapshots arrive in order, and do not change the fit', async () => {
  const fractions = [];
  const snapshots = [];
  const model = await train(dataset, {
    iterations: 30,
    snapshotInterval: 0,
    onProgress: ({ fraction }) => fractions.push(fraction),
    onSnapshot(snapshot, { iteration }) {
      snapshots.push({ iteration, values: snapshot.predict([0.4, 0.6]).values });
      snapshot.dispose();
    },
  });
  assert.deepEqual(
    fractions,
    [...fractions].sort((a, b) => a - b),
  );
  assert.ok(fractions[0] < 1 && fractions.at(-1) === 1);
  assert.ok(snapshots.at(-1).iteration > snapshots[0].iteration);
  assert.notDeepEqual(snapshots[0].values, snapshots.at(-1).values);
  assert.deepEqual(model.save(), (await train(dataset, { iterations: 30 })).save());
});

test('the options reach the core', async () => {
  const seed = 2 ** 40 + 1;
  const { info } = await train(dataset, { model: 'gpode-plain', rank: 3, seed, ...quick });
  assert.deepEqual([info.kind, info.rank, info.training.seed], ['gpode-plain', 3, seed]);
  const steps = async (options) => (await train(dataset, options)).info.training.iterations;
  assert.ok((await steps({ iterations: 6 })) < (await steps({})));
});

test('every option that a model records can be set', async () => {
  const other = (value) => {
    if (typeof value === 'boolean') return !value;
    if (typeof value === 'number') return value + 1;
    if (typeof value === 'string') return 'gpode-plain';
    if (Array.isArray(value)) return ['units', 'runs'];
    return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, other(member)]));
  };
  const defaults = (await train(dataset)).info.options;
  assert.deepEqual((await train(dataset, other(defaults))).info.options, other(defaults));
  const { ingredients } = (await train(dataset, { ingredients: { neuralOde: false } })).info
    .options;
  assert.deepEqual(ingredients, { ...defaults.ingredients, neuralOde: false });
});

test('the command and the package record the same digest of the same runs', async () => {
  for (const runs of [dataset, scatteredDataset()]) {
    const folder = writeDataset(scratchFolder(), runs);
    const file = join(folder, 'model.safetensors');
    ifc('train', folder, '--iterations', 2, '-o', file);
    const { info } = await train({ ...runs, levels: [...runs.levels].reverse() }, quick);
    assert.match(info.dataDigest, /^[0-9a-f]{16}$/);
    assert.equal(info.dataDigest, JSON.parse(ifc('info', file, '--json')).data_digest);
  }
});

test('aborting stops a fit and its callbacks, running or queued', async () => {
  const controller = new AbortController();
  let calls = 0;
  const onProgress = () => (calls++, controller.abort());
  const options = { model: 'gpode-svi', iterations: 1e8, signal: controller.signal, onProgress };
  const fits = await Promise.allSettled(Array.from({ length: 5 }, () => train(dataset, options)));
  assert.deepEqual(
    fits.map(({ reason }) => reason.name),
    Array(5).fill('AbortError'),
  );
  await assert.rejects(train(dataset, options), { name: 'AbortError' });
  assert.equal((await train(dataset, quick)).info.levels.length, 3);
  assert.equal(calls, 1);
});

test("a callback's exception ends the fit", async () => {
  const onProgress = () => assert.fail('from the callback');
  await assert.rejects(train(dataset, { onProgress }), /from the callback/);
});

test('nested arrays, files, a text table, .npz and a zipped folder give the same dataset', async () => {
  const expected = await readDataset(dataset);
  assert.deepEqual(expected, { ...dataset, channels: [], centering: 'node' });

  const nest = ({ values, shape: [length, ...rest] }) =>
    rest.length === 0
      ? [...values]
      : Array.from({ length }, (_, i) => {
          const size = values.length / length;
          return nest({ values: values.subarray(i * size, (i + 1) * size), shape: rest });
        });
  const levels = dataset.levels.map(({ mesh, x, y }) => ({ mesh, x: nest(x), y: nest(y) }));
  const files = datasetFiles(dataset);
  const manifest = (entry) => ({
    name: 'dataset.json',
    data: JSON.stringify({
      inputs: ['a', 'b'],
      levels: levels.map(({ mesh }, i) => ({ mesh, ...entry(i) })),
    }),
  });
  const tables = levels.map(({ x }, i) => ({
    name: `x${i}.csv`,
    data: `\ufeffa,b\r\n${x.join('\r\n')}\r\n`,
  }));
  const archives = dataset.levels.map(({ x, y }, i) => ({
    name: `level${i}.npz`,
    data: zipSync({ 'x.npy': npy(x), 'y.npy': npy(y) }, { level: i }),
  }));
  const folder = Object.fromEntries(
    files.map(({ name, data }) => [`study/${name}`, Buffer.from(data)]),
  );

  for (const source of [
    { inputs: ['a', 'b'], levels },
    files.map(({ name, data }) => new File([data], name)),
    [manifest((i) => ({ x: `x${i}.csv`, y: `y${i}.npy` })), ...tables, ...files.slice(1)],
    [manifest((i) => ({ x: `level${i}.npz:x`, y: `level${i}.npz:y` })), ...archives],
    new File([zipSync(folder)], 'study.zip'),
  ]) {
    assert.deepEqual(await readDataset(source), expected);
  }
});

test('bad data and options get an error that names the cause', async () => {
  const [coarse, ...finer] = dataset.levels;
  const withCoarse = (change) => ({ levels: [{ ...coarse, ...change }, ...finer] });
  const files = datasetFiles(dataset);
  const bomb = Buffer.from(zipSync({ 'x.npy': new Uint8Array(1000) }, { level: 0 }));
  bomb.writeUInt32LE(3e9, bomb.indexOf('PK\x01\x02') + 24);
  for (const [source, options, message] of [
    [dataset, { model: 'gp' }, /no model "gp"/],
    [dataset, { rank: 0 }, /rank/],
    [dataset, { rank: -1 }, /rank must be a whole number/],
    [dataset, { fast: 'no' }, /fast must be true or false/],
    [dataset, { ingredients: { neuralODE: false } }, /no ingredients key "neuralODE"/],
    [withCoarse({ spacing: 0.25 }), {}, /levels\[0\] needs exactly one of/],
    [dataset, { epochs: 5 }, /no option "epochs"/],
    [withCoarse({ x: spread(19) }), {}, /levels\[0\]\.x has 19 runs/],
    [
      withCoarse({
        x: [
          [0, 1],
          [0, null],
        ],
      }),
      {},
      /levels\[0\]\.x\[1\]\[1\] must be a number/,
    ],
    [withCoarse({ y: { values: coarse.y.values, shape: [20, 4, 4] } }), {}, /do not fill/],
    [withCoarse({ mesh: NaN }), {}, /mesh must be finite/],
    [withCoarse({ mseh: 4 }), {}, /no level key "mseh"/],
    [{ levels: [] }, {}, /level/],
    ['study/', {}, /must be \{ levels \} or a list of files/],
    [files.slice(0, -1), {}, /y2\.npy/],
    [[...files, { name: 'runs.npz', data: 'PK, and no more' }], {}, /runs\.npz: the archive/],
    [[...files, { name: 'runs.npz', data: bomb }], {}, /more than 1 GB/],
  ]) {
    await assert.rejects(train(source, options), message);
  }
});

test('runs that hold NaN are dropped only when asked', async () => {
  const broken = structuredClone(dataset);
  broken.levels[0].y.values[25] = NaN;
  await assert.rejects(train(broken), /NaN/);
  const warnings = [];
  const onWarning = (warning) => warnings.push(warning);
  const model = await train(broken, { ...quick, dropNonfinite: true, onWarning });
  assert.equal(model.info.levels[0].runs, 19);
  assert.match(warnings.join(), /NaN/);
});

test('evaluate gives the error of the predictions', async () => {
  const model = await train(dataset, quick);
  const truth = waveDataset({ 5: 4, 12: 3 }, 50);
  const errors = await evaluate(model, truth);
  truth.levels.forEach(({ mesh, x, y }, i) => {
    const out = new Float64Array(y.values.length);
    model.predict(x, { mesh, shape: y.shape.slice(1), out });
    const { label, runs, overall, channels, extrapolation } = errors[i];
    assertClose([overall.relative], [relativeError(out, y.values)], 1e-3);
    assert.deepEqual([label, runs, channels.length], [mesh, x.shape[0], 1]);
    assert.equal(channels[0].rms, overall.rms);
    assert.equal(extrapolation.beyondFidelities, mesh > 8);
  });
});

test('validate leaves out each fine run, and reports progress', async () => {
  let last;
  const result = await validate(dataset, { ...quick, folds: 2, onProgress: (now) => (last = now) });
  assert.deepEqual([result.label, result.folds, result.runs.length], [8, 2, 6]);
  assert.ok(
    result.expected.relative > 0 &&
      result.medianRelative > 0 &&
      result.model.overall.relative < 0.05,
  );
  for (const key of ['coarseOnly', 'fineOnly', 'extrapolation'])
    assert.ok(result[key].overall.rms > 0);
  assert.deepEqual(last, { fitsDone: last.fits, fits: last.fits, fraction: 1 });
});

test('the simulators solve every task, and make its studies', async () => {
  for (const { name, inputs, channels } of await tasks()) {
    const middle = Object.fromEntries(
      inputs.map((input) => [input.name, (input.low + input.high) / 2]),
    );
    const { values, shape, milliseconds } = await simulate(name, middle, { mesh: 12 });
    assert.deepEqual(shape, [...(channels.length ? [channels.length] : []), 12, 12]);
    assert.ok(values.some((value) => value !== 0) && milliseconds > 0);
  }

  const fractions = [];
  const onProgress = ({ fraction }) => fractions.push(fraction);
  const study = await trainingSet('heat', { meshes: [8, 16], runs: [6, 3], onProgress });
  assert.ok(fractions[0] < 1 && fractions.at(-1) === 1);
  const { x, y } = study.levels[1];
  assert.deepEqual((await simulate('heat', x, { mesh: 16 })).values, y.values);
  const held = await testSet('heat', { meshes: [16], runs: 3 });
  assert.deepEqual(held.levels[0].y.shape, [3, 16, 16]);
  assert.notDeepEqual(held.levels[0].x, x);

  const named = { Diffusivity: 0.05, 'flux left': 0.3, 'flux right': -0.6 };
  const solved = async (inputs) => (await simulate('heat', inputs, { mesh: 8 })).values;
  assert.deepEqual(await solved(named), await solved([0.3, -0.6, 0.05]));

  await assert.rejects(simulate('hot', [0], { mesh: 8 }), /heat/);
  await assert.rejects(simulate('heat', x, { mesh: 1e6 }), /mesh/);
  await assert.rejects(testSet('heat', { runs: [] }), /runs must be a number/);
});
