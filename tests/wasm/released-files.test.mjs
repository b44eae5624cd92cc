// Model files that a release saved, beside what that release predicted from them.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { load } from 'ifc-surrogate';
import { analyse } from 'ifc-surrogate/analysis';
import { checkout } from '../support/browser.mjs';

const folder = join(checkout, 'tests/compatibility');
const names = ['format1', 'format2']
  .flatMap((format) => readdirSync(join(folder, format)).map((name) => join(format, name)))
  .filter((name) => name.endsWith('.safetensors'));
assert.ok(names.length >= 32);

/** Each stretch of `nodes` values is held to its own size. */
function assertAnswer({ values, std }, answer, nodes) {
  const where = `of ${answer.text ?? `${nodes} nodes`} at ${answer.label}`;
  assert.equal(values.length, answer.y.length);
  answer.y.forEach((value, i) => {
    const first = i - (i % nodes);
    const size = Math.max(answer.std[i], ...answer.y.slice(first, first + nodes).map(Math.abs));
    assert.ok(Math.abs(values[i] - value) <= 1e-5 * size, `value ${i} ${where}`);
    if (answer.anyStd) return;
    assert.ok(Math.abs(std[i] - answer.std[i]) <= 0.01 * answer.std[i], `deviation ${i} ${where}`);
  });
}

const query = ({ label }) => ({ label: label === 'inf' ? Infinity : Number(label), std: true });

for (const name of names) {
  test(`${name} predicts as it did`, async () => {
    const record = JSON.parse(readFileSync(join(folder, name.replace(/\w+$/, 'json'))));
    const model = await load(join(folder, name));
    // Beyond a shell's crease, two cells are equally near. Standard libraries choose differently, so
    // there the release's own WebAssembly gave another error of interpolating than its command.
    if (name.includes('surface')) {
      for (const answer of [...record.answers, ...record.quantities])
        answer.anyStd = !!(answer.shape ?? answer.coords ?? answer.text?.startsWith('probe'));
    }
    for (const answer of record.answers) {
      const { shape, coords } = answer;
      const nodes = coords?.length ?? (shape ?? model.info.shape).reduce((a, b) => a * b, 1);
      const options = { ...query(answer), shape, coords, derived: true };
      assertAnswer(model.predict(record.x, options), answer, nodes);
    }
    const analysis = await analyse(model);
    for (const answer of record.quantities ?? []) {
      const now = analysis.quantities([answer.text], record.x, query(answer));
      // That release sought a maximum among the nodes alone, and its other quantities ignored the
      // clamp on a sign.
      const isPeak = answer.text.startsWith('max');
      const mayRise = isPeak || /clamp|drift/.test(name);
      answer.y.forEach((then, i) => {
        const rise = now.values[i] - then;
        if (!mayRise || rise <= 1e-5 * Math.abs(then)) return;
        assert.ok(rise < Math.max(0.1 * then, 0.2), answer.text);
        now.values[i] = then;
        if (isPeak) now.std[i] = answer.std[i];
      });
      assertAnswer(now, answer, 1);
    }
    analysis.dispose();
    model.dispose();
  });
}
