import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { load } from 'ifc-surrogate';
import { evaluate, pack, train } from 'ifc-surrogate/train';
import { testSet } from 'ifc-surrogate/simulators';
import { assertClose, ifc, scatteredDataset, scratchFolder } from './support.mjs';

test('Heat packs to 150 KB gzipped, here and by the command, and is as good', async () => {
  const folder = scratchFolder();
  const [whole, small] = ['whole', 'small'].map((name) => join(folder, `${name}.safetensors`));
  ifc('dataset', 'heat', '-o', join(folder, 'heat'));
  ifc('train', join(folder, 'heat'), '-o', whole);
  ifc('pack', whole, '-o', small);
  const [model, runs] = [await load(whole), await testSet('heat', { meshes: [64] })];
  const [{ overall }] = await evaluate(model, runs);
  for (const bytes of [readFileSync(small), await pack(model)]) {
    assert.ok(gzipSync(bytes).length <= 150_000, `${gzipSync(bytes).length} bytes`);
    const [packed] = await evaluate(await load(bytes), runs);
    assert.ok(packed.overall.relative <= 1.03 * overall.relative && packed.overall.coverage > 0.9);
    writeFileSync(small, bytes);
    assert.match(ifc('info', small), /Packed +to 8%/);
  }
});

test('keeps the channels asked for, and names a bad option', async () => {
  const model = await train(scatteredDataset(), { fast: true });
  const packed = await load(await pack(model, { channels: ['u'], tolerance: 0.01 }));
  assert.deepEqual(packed.info.channels, ['u']);
  assertClose(
    packed.predict([0.3, 0.6]).values,
    model.predict([0.3, 0.6]).values.subarray(0, 150),
    1e-3,
  );
  await assert.rejects(pack(model, { channels: ['q'] }), /no channel "q", only "u", "p"/);
  await assert.rejects(pack(model, { channels: 'u' }), /must be an array/);
  await assert.rejects(pack(model, { tolerance: 0 }), /tolerance is 0/);
  await assert.rejects(pack(model, { surface: true }), /only a solid/);
});
