// What a page needs to describe a study and its model.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { load } from 'ifc-surrogate';
import { tasks } from 'ifc-surrogate/simulators';
import { findDatasets, listRuns, pack, train } from 'ifc-surrogate/train';
import { waveDataset } from './support.mjs';

const filesOf = (texts) => Object.entries(texts).map(([name, data]) => ({ name, data }));

test('units and titles outlive saving and packing', async () => {
  const stated = { units: { a: 'kN', value: 'K' }, titles: { a: 'Pull' } };
  const model = await train({ ...waveDataset(), ...stated }, { fast: true });
  const { captions } = await load(await pack(model));
  assert.deepEqual(captions.inputs, [
    { name: 'a', title: 'Pull', unit: 'kN' },
    { name: 'b', title: 'b', unit: '' },
  ]);
  const { extrapolation } = model.predict([9, 0.5]);
  const { warnings, untrained } = model.explain(extrapolation, [9, 0.5]);
  assert.match(warnings.join(), /a = 9 kN/);
  assert.deepEqual(untrained, [true, false]);
});

test('every input of a task has a title', async () => {
  for (const { name, inputs, captions } of await tasks()) {
    for (const input of inputs)
      assert.ok(
        captions.some((own) => own.name === input.name && own.title),
        `${name}: ${input.name}`,
      );
  }
});

test('datasets are told from results and prose by their contents', async () => {
  const files = filesOf({
    'march.txt': 'a mesh file\n1 8 u.csv',
    'listed.csv': 'a,mesh,file\n1,8,u.csv',
    'april.json': '{"runs": "listed.csv"}',
    'u.csv': 'x,T\n0,1\n1,2',
    'notes.txt': 'A fine mesh',
    'package.json': '{"name": "runs-and-more"}',
    'picture.png': new Uint8Array([137, 80, 78, 71, 0, 0]),
  });
  assert.deepEqual(await findDatasets(files), ['march.txt', 'april.json']);
});

test('runs are listed by name, and can be left out by it', async () => {
  const runs = [0, 1, 2, 3, 4, 5];
  const files = filesOf({
    'runs.csv': ['a,mesh,file', ...runs.map((a) => `${a},8,${a}.csv`)].join('\n'),
    ...Object.fromEntries(runs.map((a) => [`${a}.csv`, `x,T\n0,${a}\n1,${2 * a}`])),
  });
  assert.deepEqual((await listRuns(files)).runs[5], { name: '5.csv', label: 8, x: [5] });
  const model = await train(files, { fast: true, leaveOut: ['5.csv'] });
  assert.equal(model.info.inputs[0].high, 4);
  await assert.rejects(train(files, { leaveOut: runs.map((a) => `${a}.csv`) }), /left out|no run/);
});
