import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { analyse } from 'ifc-surrogate/analysis';
import { plan, sensitivity, suggest, train } from 'ifc-surrogate/train';
import { assertClose, ifc, readNpyValues, scratchFolder, waveDataset } from './support.mjs';

const folder = scratchFolder();
const [file, y, std, slopes, draws] = ['m', 'y.npy', 's.npy', 'j.npy', 'd.npy'].map((name) =>
  join(folder, name),
);
const model = await train(waveDataset(), { fast: true });
writeFileSync(file, model.save());
const analysis = await analyse(model);
const inputs = { b: 0.6, a: 0.3 };
const query = ['predict', file, '--at', '0.3,0.6', '--mesh', 7, '-o', y, '--jacobian', slopes];

test("quantities, their bands and their slopes are the command's", () => {
  const texts = ['max()', 'mean(x=0..0.5) - probe(1, 1)'];
  ifc(...query, '--std', std, ...texts.flatMap((text) => ['--quantity', text]));
  const result = analysis.quantities(texts, inputs, { mesh: 7, std: true });
  assert.deepEqual(result.shape, [2]);
  assertClose(result.values, readNpyValues(y), 1e-5);
  assertClose(result.std, readNpyValues(std), 1e-2);
  const jacobian = analysis.jacobian(inputs, { mesh: 7, quantities: texts });
  assertClose(jacobian.values, readNpyValues(slopes), 1e-4);
});

test("a field's slopes and draws are the command's", () => {
  ifc(...query, '--draws', draws, '--count', 3, '--seed', 5);
  const jacobian = analysis.jacobian(inputs, { mesh: 7 });
  assert.deepEqual(jacobian.shape, [2, 8, 9]);
  assertClose(jacobian.values, readNpyValues(slopes), 1e-4);
  const drawn = analysis.draw(inputs, { mesh: 7, count: 3, seed: 5 });
  assert.deepEqual(drawn.shape, [3, 8, 9]);
  assertClose(drawn.values, readNpyValues(draws), 1e-5);
});

test("Sobol indices and a plan are the command's", async () => {
  const printed = JSON.parse(ifc('sensitivity', file, '--quantity', 'mean()', '--json'));
  assertClose((await sensitivity(model, { quantity: 'mean()' })).total, printed.total, 1e-4);
  const design = await plan({ ranges: ['a=1..2'], mesh: [4, 8], budget: 6 });
  const flags = ['--ranges', 'a=1..2', '--mesh', '4,8', '--budget', 6, '--json'];
  const inputsOf = ({ runs }) => runs.map(({ x, label }) => [x, label]);
  assert.deepEqual(inputsOf(design), inputsOf(JSON.parse(ifc('plan', ...flags))));
});

test('suggestions say what they should buy', async () => {
  const { runs } = await suggest(waveDataset(), { trained: model, count: 3 });
  assert.equal(runs.length, 3);
  assert.ok(runs[2].errorLeft < runs[0].errorLeft && runs[0].errorLeft < 1);
});

test('mistakes are named, and the analysis survives them', async () => {
  const own = await analyse(model);
  assert.throws(() => own.quantities(['median()'], inputs), /median/);
  assert.throws(() => own.quantities('max()', inputs), /must be an array/);
  assert.ok(own.quantities(['max()'], inputs).values[0] > 1);
  own.dispose();
  assert.throws(() => own.draw(inputs), /disposed/);
});
