// The command and the package are one core: each must open, and agree with, the other's models.
import assert from 'node:assert/strict';
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { load } from 'ifc-surrogate';
import { simulate, testSet, trainingSet } from 'ifc-surrogate/simulators';
import { checkout, launch, openPage, serve } from '../support/browser.mjs';
import {
  flat,
  ifc,
  MODEL_KINDS,
  npy,
  readNpyValues,
  relativeError,
  scatteredDataset,
  scratchFolder,
  spread,
  writeDataset,
} from './support.mjs';

const folder = scratchFolder();
const path = (name) => join(folder, name);
const smallStudy = { meshes: [8, 12, 16], runs: [30, 15, 6] };
const held = await testSet('heat', { meshes: [16], runs: 40 });
writeDataset(path('small'), await trainingSet('heat', smallStudy));
writeDataset(path('held'), held);

const server = await serve(checkout, { files: { '/index.html': '<!doctype html>' } });
const browser = await launch();
const { page, errors } = await openPage(browser, server.url);
after(() => Promise.all([browser.close(), server.close()]));

/** Compares values and deviations, value by value, on the scale of the largest value. */
async function assertAgreement(t, file, x, options, flags) {
  writeFileSync(path('x.npy'), npy(x));
  ifc('predict', file, '--x', path('x.npy'), '-o', path('y.npy'), '--std', path('s.npy'), ...flags);
  const { values, std } = (await load(file)).predict(x, { ...options, std: true });
  const native = readNpyValues(path('y.npy'));
  const scale = native.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  const gap = (a, b) => a.reduce((most, value, i) => Math.max(most, Math.abs(value - b[i])), 0);
  assert.equal(values.length, native.length);
  const worst = Math.max(gap(values, native), gap(std, readNpyValues(path('s.npy')))) / scale;
  t.diagnostic(`${flags.slice(0, 2).join(' ') || 'finest'}: apart by ${worst.toExponential(1)}`);
  assert.ok(worst <= 1e-5);
  assert.ok(relativeError(std, readNpyValues(path('s.npy'))) < 1e-3);
}

const testError = (file) =>
  JSON.parse(ifc('eval', file, path('held'), '--json')).levels[0].overall.relative;

for (const kind of MODEL_KINDS) {
  const file = path(`${kind}.safetensors`);

  test(`${kind}: a native model predicts the same in WebAssembly`, async (t) => {
    ifc('train', path('small'), '-o', file, '--model', kind, '--rank', 6);
    const { x } = held.levels[0];
    await assertAgreement(t, file, x, {}, []);
    await assertAgreement(t, file, x, { mesh: 10.5, shape: [23, 9] }, [
      '--mesh',
      10.5,
      '--shape',
      '23x9',
    ]);
    await assertAgreement(t, file, x, { mesh: Infinity }, ['--mesh', 'inf']);
  });

  test(`${kind}: a model trained in Chromium is as good natively`, async (t) => {
    const bytes = await page.evaluate(
      async (study, model) => {
        const { trainingSet } = await import('/dist/simulators.js');
        const { train } = await import('/dist/train.js');
        return [...(await train(await trainingSet('heat', study), { model, rank: 6 })).save()];
      },
      smallStudy,
      kind,
    );
    writeFileSync(path('browser.safetensors'), Uint8Array.from(bytes));
    const ratio = testError(path('browser.safetensors')) / testError(file);
    t.diagnostic(`its error is ${ratio.toFixed(2)} times the native fit's`);
    assert.ok(ratio <= 1.5);
    assert.deepEqual(errors, []);
  });
}

test('a page goes on drawing and predicting during a fit that would never end', async () => {
  const outcome = await page.evaluate(async (study) => {
    const { trainingSet } = await import('/dist/simulators.js');
    const { train } = await import('/dist/train.js');
    const dataset = await trainingSet('heat', study);
    const model = await train(dataset, { fast: true });
    const controller = new AbortController();
    const { promise: started, resolve: onProgress } = Promise.withResolvers();
    const options = { model: 'gpode-svi', iterations: 1e9, signal: controller.signal, onProgress };
    const fit = train(dataset, options).catch((error) => error.name);
    await started;
    for (let frame = 0; frame < 10; frame++) {
      await new Promise(requestAnimationFrame);
      model.predict([0.3, -0.6, 0.05]);
    }
    controller.abort();
    return fit;
  }, smallStudy);
  assert.equal(outcome, 'AbortError');
});

test('an unstructured model with channels predicts the same at other nodes', async (t) => {
  const file = path('scattered.safetensors');
  const dataset = scatteredDataset();
  // Without its offset, the second channel hides no error of the first.
  for (const { y } of dataset.levels) y.values = y.values.map((value) => value % 101325);
  ifc('train', writeDataset(path('scattered'), dataset), '-o', file);
  const coords = flat(spread(50, 999).map((node) => node.map((position) => 0.1 + 0.8 * position)));
  writeFileSync(path('nodes.npy'), npy(coords));
  await assertAgreement(t, file, flat(spread(4, 77)), { spacing: 0.2, coords }, [
    '--spacing',
    0.2,
    '--coords',
    path('nodes.npy'),
  ]);
});

test('the Heat model is at most 1 MB, and predicts the same in WebAssembly', async (t) => {
  const file = path('heat.safetensors');
  ifc('train', writeDataset(path('heat'), await trainingSet('heat')), '-o', file);
  t.diagnostic(`${statSync(file).size} bytes`);
  assert.ok(statSync(file).size <= 1_000_000);
  await assertAgreement(t, file, held.levels[0].x, { mesh: 96 }, ['--mesh', 96]);
});

test('the solver gives the same fields', async () => {
  const { x } = held.levels[0];
  writeFileSync(path('x.npy'), npy(x));
  ifc('simulate', 'heat', '--mesh', 20, '--x', path('x.npy'), '-o', path('y.npy'));
  const { values } = await simulate('heat', x, { mesh: 20 });
  assert.ok(relativeError(values, readNpyValues(path('y.npy'))) < 1e-12);
});
