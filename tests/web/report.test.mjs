import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { checkout, launch, openPage } from '../support/browser.mjs';
import { drag, markup, modelFile, ramp, study, textOf, waitForText } from './support.mjs';

const template = readFileSync(join(checkout, 'dist/report.html'), 'utf8');
const placeholder = '__IFC_REPORT__';
const command = process.env.IFC_COMMAND ?? join(checkout, 'build/bin/ifc');
const folder = mkdtempSync(join(tmpdir(), 'ifc-report-'));
const report = join(folder, 'report.html');
let browser;

before(async () => (browser = await launch()));
after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

function openWith(payload) {
  const json = JSON.stringify(payload).replaceAll('<', '\\u003c');
  writeFileSync(report, template.split(placeholder).join(json));
  return openPage(browser, pathToFileURL(report).href);
}

test('the template has one placeholder, and no worker to train in', () => {
  assert.equal(template.split(placeholder).length, 2);
  assert.doesNotMatch(template, /new Worker/);
});

test('a report opens from disk with a live element, and names stay text', async () => {
  const model = await modelFile(study(ramp, { inputs: ['a', markup] }));
  const { page, errors } = await openWith({
    model: gzipSync(model).toString('base64'),
    title: markup,
  });
  await drag(page, 'ifc-field >>> [type=range]', 0.5, 0.001);
  assert.equal(await page.$eval('ifc-field', (field) => field.inputs.a), 0);
  assert.equal(await textOf(page, 'h1'), markup);
  assert.ok((await textOf(page, '#summary')).includes(markup));
  assert.equal(await page.$('body >>> img'), null);
  assert.deepEqual(await page.evaluate(() => performance.getEntriesByType('resource').length), 0);
  assert.deepEqual(errors, []);
});

test('a damaged report says so', async () => {
  const { page, errors } = await openWith({ model: 'AAAA', title: 'model.safetensors' });
  await waitForText(page, '#problem', /cannot be shown: \w+/);
  assert.deepEqual(errors, []);
});

const skip = !existsSync(command) && 'the ifc command is not built';
test("`ifc report` shows the command's own test errors and validation", { skip }, async () => {
  const ifc = (...words) =>
    execFileSync(command, words, { cwd: folder, encoding: 'utf8', stdio: 'pipe' });
  const curve = ([a, b], mesh) => [0, 1, 2, 3].map((i) => Math.sin(3 * a + i) * b + 1 / mesh);
  const writeStudy = (name, { levels }) => {
    const named = levels.map(({ mesh, x, y }) => {
      for (const [key, rows] of Object.entries({ x, y })) {
        writeFileSync(join(folder, `${name}-${key}${mesh}.csv`), rows.join('\n'));
      }
      return { mesh, x: `${name}-x${mesh}.csv`, y: `${name}-y${mesh}.csv` };
    });
    writeFileSync(join(folder, `${name}.json`), JSON.stringify({ levels: named }));
  };
  writeStudy('train', study(curve, { labels: [4, 8, 16] }));
  writeStudy('test', study(curve, { labels: [32] }));
  ifc('train', 'train.json', '-o', 'model.safetensors', '--fast');
  ifc(
    'report',
    'model.safetensors',
    'test.json',
    '--validate',
    'train.json',
    '--quantity',
    'max()',
    '-o',
    report,
  );
  const [{ overall }] = JSON.parse(ifc('eval', 'model.safetensors', 'test.json', '--json')).levels;

  const { page, errors } = await openPage(browser, pathToFileURL(report).href);
  await waitForText(page, '#evaluation', /test\.json.*11 runs.*beyond the trained levels/);
  const shown = parseFloat(await textOf(page, '#evaluation td:not(.label)'));
  assert.ok(Math.abs(shown / (100 * overall.relative) - 1) < 0.06);
  const trust = await textOf(page, '#validation');
  assert.match(
    trust,
    /Expected error\d.*Order of convergence.*Coarse runs alone.*Fine runs alone.*Extrapolated/,
  );
  assert.match(
    await textOf(page, '#sensitivity'),
    /The whole field.*\d+% \/ \d+%.*max\(\).*Its mean is/,
  );
  await waitForText(page, 'ifc-field >>> [part=quantities]', /max\(\).*±/);
  assert.doesNotMatch(await textOf(page, 'main'), /undefined|NaN|null/);
  assert.deepEqual(errors, []);
});
