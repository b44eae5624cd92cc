// Model files that a release saved, beside what that release predicted from them.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { load } from 'ifc-surrogate';
import { checkout } from '../support/browser.mjs';

const folder = join(checkout, 'tests/compatibility/format1');
const names = readdirSync(folder).filter((name) => name.endsWith('.safetensors'));
assert.ok(names.length >= 16);

for (const name of names) {
  test(`${name} predicts as it did in format 1`, async () => {
    const { x, answers } = JSON.parse(readFileSync(join(folder, name.replace(/\w+$/, 'json'))));
    const model = await load(join(folder, name));
    const nodes = model.info.shape.reduce((count, length) => count * length, 1);
    for (const answer of answers) {
      const label = answer.label === 'inf' ? Infinity : Number(answer.label);
      const { values, std } = model.predict(x, { label, std: true });
      assert.equal(values.length, answer.y.length);
      answer.y.forEach((value, i) => {
        const first = i - (i % nodes);
        const size = Math.max(...answer.y.slice(first, first + nodes).map(Math.abs));
        assert.ok(Math.abs(values[i] - value) <= 1e-5 * size, `value ${i} at ${label}`);
        assert.ok(Math.abs(std[i] / answer.std[i] - 1) <= 0.01, `deviation ${i} at ${label}`);
      });
    }
    model.dispose();
  });
}
