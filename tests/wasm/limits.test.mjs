import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { load, memoryUsage } from 'ifc-surrogate';
import { train } from 'ifc-surrogate/train';
import { flat, spread, waveDataset } from './support.mjs';

const model = await train(waveDataset(), { iterations: 20 });

test('the download for predicting a steady field is one file of at most 130 KB gzipped', (t) => {
  const script = readFileSync(new URL(import.meta.resolve('ifc-surrogate')));
  assert.deepEqual(script.toString().match(/\bimport\s*[("{*][^)]*/g), ['import("./transient.js"']);
  const size = gzipSync(script).length;
  t.diagnostic(`${size} bytes`);
  assert.ok(size <= 130_000, `${size} bytes`);
});

// The last reply's text and the latest workspaces vary a little. The smallest leak, 16 bytes a
// round, is well above this after 1,000 rounds.
const SLACK_BYTES = 4096;

async function assertFlat(t, rounds, round) {
  for (let i = 0; i < 100; i++) await round(i);
  const before = memoryUsage();
  for (let i = 0; i < rounds; i++) await round(i);
  const after = memoryUsage();
  t.diagnostic(`${JSON.stringify(before)}, then ${JSON.stringify(after)}`);
  assert.equal(after.reserved, before.reserved);
  assert.ok(after.used <= before.used + SLACK_BYTES);
}

test('memory stays flat over 100,000 predictions', (t) =>
  assertFlat(t, 100_000, (i) => {
    const options = { mesh: 4 + (i % 89) / 10, std: i % 10 === 0 };
    if (i % 13 === 0) options.shape = [5 + (i % 7), 6];
    if (i % 50 === 1) assert.throws(() => model.predict([0.5, 0.5], { mesh: -1 }));
    model.predict([(i % 97) / 97, (i % 101) / 101], options);
  }));

test('memory stays flat over 1,000 rounds of load and dispose', (t) => {
  const bytes = model.save();
  return assertFlat(t, 1_000, async () => {
    const copy = await load(bytes);
    copy.predict(spread(3), { coords: spread(5), std: true });
    copy.dispose();
  });
});

test('a model file cut at any byte, or with any byte changed, is refused', async (t) => {
  const x = [[0], [0.4], [1]];
  const level = (mesh) => ({ mesh, x: flat(x), y: flat(x.map(([a]) => [a, a + 1 / mesh, a * a])) });
  const small = await train({ levels: [level(2), level(4)] }, { rank: 1, iterations: 2 });
  const bytes = small.save();
  t.diagnostic(`${bytes.length} bytes`);

  const refusal = { name: 'Error', message: /model|safetensors/ };
  await assertFlat(t, bytes.length, async (i) => {
    await assert.rejects(load(bytes.subarray(0, i)), refusal);
    const change = 1 << (i % 8);
    bytes[i] ^= change;
    await assert.rejects(load(bytes), refusal);
    bytes[i] ^= change;
  });
  assert.deepEqual((await load(bytes)).predict([0.5]), small.predict([0.5]));
});

test('memoryUsage follows what is in use', async () => {
  const bytes = model.save();
  const before = memoryUsage();
  const copy = await load(bytes);
  assert.ok(memoryUsage().used > before.used + bytes.length / 2);
  copy.predict([0.5, 0.5], { shape: [2000, 2000] });
  assert.ok(memoryUsage().reserved > before.reserved + 2000 * 2000 * 2);
  copy.dispose();
  assert.ok(memoryUsage().used <= before.used + SLACK_BYTES);
});
