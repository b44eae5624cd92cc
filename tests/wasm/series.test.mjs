import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { load } from 'ifc-surrogate';
import { analyse } from 'ifc-surrogate/analysis';
import { pack, readDataset, train, validate } from 'ifc-surrogate/train';
import { assertClose, ifc, readNpyValues, scratchFolder, spread, waveDataset } from './support.mjs';

const places = [0, 0.25, 0.5, 0.75, 1];
const times = Array.from({ length: 11 }, (_, k) => k / 5);
const history = ([a, b], at = times) =>
  at.map((t) => places.map((z) => (1 - Math.exp(-(1 + a) * t)) * (1 + b * z)));
const x = spread(16);
const cells = {
  types: new Uint32Array(4).fill(3),
  nodes: Uint32Array.of(0, 1, 1, 2, 2, 3, 3, 4),
  ends: Uint32Array.of(2, 4, 6, 8),
};
const regions = [{ name: 'left', cells: Uint32Array.of(0, 1) }];
const dataset = {
  timeUnit: 's',
  levels: [{ mesh: 5, x, y: x.map((run) => history(run)), times, coords: places, cells, regions }],
};
const model = await train(dataset);
const query = [0.4, 0.6];

test('an array of times adds an axis after the runs, and one time adds none', async () => {
  assert.deepEqual([model.info.times, model.info.timeUnit], [times, 's']);
  const instant = model.predict(query, { time: 0.9 });
  assert.deepEqual(instant.shape, [5]);
  assertClose(instant.values, history(query, [0.9]).flat(), 2e-3);
  assertClose(model.predict(query).values, history(query).flat(), 2e-3);
  const batch = model.predict(spread(40), { time: [0.3, 2.5], std: true });
  assert.deepEqual([batch.shape, batch.extrapolation.timesOutside], [[40, 2, 5], 40]);
  assertClose(
    (await load(await pack(model))).predict(query, { time: 0.9 }).values,
    instant.values,
    1e-3,
  );
  assert.throws(() => model.predict(query, { time: NaN }), /not a finite number/);
  assert.throws(() => model.predict(query, { time: '1' }), TypeError);
  const steady = await train(waveDataset(), { fast: true });
  assert.throws(() => steady.predict(query, { time: 1 }), /has no time/);
});

test('the command predicts the same, with the same band', () => {
  const [file, y, std] = ['m.safetensors', 'y.npy', 's.npy'].map(
    (
      (folder) => (name) =>
        join(folder, name)
    )(scratchFolder()),
  );
  writeFileSync(file, model.save());
  ifc('predict', file, '--at', query, '--time', '0.3,1.7', '-o', y, '--std', std);
  const own = model.predict(query, { time: [0.3, 1.7], std: true });
  assertClose(own.values, readNpyValues(y), 1e-6);
  assertClose(own.std, readNpyValues(std), 1e-3);
});

test('quantities, slopes and draws take times', async () => {
  const analysis = await analyse(model);
  const texts = ['low = min()', 'when(low > 0.5)', 'mean(on=left)'];
  const { values, shape, names } = analysis.quantities(texts, query, { time: 1 });
  assert.deepEqual([shape, names], [[3], ['low', ...texts.slice(1)]]);
  assertClose(values, [1 - Math.exp(-1.4), Math.LN2 / 1.4, history(query, [1])[0][1]], 2e-3);
  assert.deepEqual(analysis.quantities(texts, query).shape, [11, 3]);
  assert.deepEqual(analysis.quantities(['when(min() > 0.5)'], query).shape, [1]);
  const slopes = analysis.jacobian(query, { time: [0.5, 1] });
  assert.deepEqual(slopes.shape, [2, 2, 5]);
  assertClose([slopes.values[10]], [Math.exp(-1.4)], 0.02);
  assert.deepEqual(analysis.jacobian(query, { quantities: texts, time: 1 }).shape, [2, 3]);
  const drawn = analysis.draw(query, { count: 3, time: 1 });
  assert.deepEqual(drawn.shape, [3, 5]);
  assertClose(drawn.values.subarray(10), history(query, [1])[0], 0.01);
});

test('a dataset of series comes back as it went in, and a run stays one run', async () => {
  const read = await readDataset(dataset);
  assert.deepEqual(
    [read.levels[0].y.shape, read.levels[0].times.shape],
    [
      [16, 11, 5],
      [16, 11],
    ],
  );
  assert.deepEqual((await train(read)).save(), model.save());
  assert.equal((await validate(dataset)).runs.length, 16);
});

test('files that are numbered are steps, and a history takes times in place of its axis', async () => {
  const table = (file) => ({
    name: 'runs.csv',
    data: ['a,b,mesh,file', ...x.map((run, n) => `${run},5,${file(n)}`)].join('\n'),
  });
  const csv = (header, rows) => [header, ...rows].join('\n');
  const steps = x.flatMap((run, n) =>
    history(run).map((field, k) => ({
      name: `run${n}/T_${times[k]}.csv`,
      data: csv(
        'x,T',
        field.map((value, j) => [places[j], value]),
      ),
    })),
  );
  const series = await train([table((n) => `run${n}/T_*.csv`), ...steps]);
  assertClose(series.predict(query).values, history(query).flat(), 2e-3);

  const probes = x.map((run, n) => ({
    name: `${n}.csv`,
    data: csv(
      'time,near,far',
      history(run).map((field, k) => [times[k], field[0], field[4]]),
    ),
  }));
  const line = await train([table((n) => `${n}.csv`), ...probes]);
  const { values, shape } = line.predict(query, { time: [0.4, 1, 1.6] });
  assert.deepEqual(
    [shape, line.predict(query).shape],
    [
      [3, 2],
      [2, 11],
    ],
  );
  assertClose(
    values,
    history(query, [0.4, 1, 1.6]).flatMap((field) => [field[0], field[4]]),
    3e-3,
  );
  assert.throws(() => line.predict(query, { time: 1, coords: [1] }), /no shape or coords/);
});
