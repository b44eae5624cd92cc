import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { train } from 'ifc-surrogate/train';
import { checkout, launch, openPage } from '../support/browser.mjs';
import { assertAccessible, assertReachable } from './access.mjs';
import { back, frames, laptop, linkHolds, phone } from './site.mjs';
import { command, drag, markup, modelFile, ramp, range, study } from './support.mjs';
import { textOf, waitFor, waitForText } from './support.mjs';

const template = readFileSync(join(checkout, 'dist/report.html'), 'utf8');
const placeholder = '__IFC_REPORT__';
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
  await linkHolds(page, 'inputs=0,3');
  await back(page);
  await frames(page);
  assert.equal(await page.$eval('ifc-field', (field) => field.inputs.a), 0.5);
  assert.equal(await textOf(page, 'h1'), markup);
  assert.ok((await textOf(page, '#summary')).includes(markup));
  assert.equal(await page.$('body >>> img'), null);
  assert.deepEqual(await page.evaluate(() => performance.getEntriesByType('resource').length), 0);
  assert.deepEqual(errors, []);
});

test('a response is drawn on logarithmic axes, even if it was learned on linear ones', async () => {
  const coords = range(200).map((j) => [10 * 60 ** (j / 199)]);
  const peak = (ratio) => 1 / Math.hypot(1 - ratio ** 2, 0.05 * ratio);
  const amplitude = ([a, b], mesh) =>
    coords.map(([f]) =>
      [40, 250].reduce(
        (sum, mode) => sum + (b * peak(f / mode / (0.5 + a) / (1 + 1 / mesh))) / mode ** 1.5,
        2e-4,
      ),
    );
  const levels = [30, 8].map((runs, k) => {
    const x = range(runs).map((n) => [(n * 0.618) % 1, 1 + ((n * 0.414) % 1)]);
    return { mesh: 16 << k, x, y: x.map((row) => amplitude(row, 16 << k)), coords };
  });
  for (const logarithms of [true, false]) {
    const model = await train({ levels }, { ingredients: { logarithms } });
    const { page } = await openWith({
      model: gzipSync(model.save()).toString('base64'),
      title: 'beam',
    });
    await waitFor(page, 'ifc-field >>> .plot .axis');
    const ticks = await page.$$eval('ifc-field >>> .plot .axis', (axes) =>
      axes.map((axis) =>
        [...axis.querySelectorAll('text:not(.title)')].map(
          (text) => +text.textContent.replace('−', '-'),
        ),
      ),
    );
    const logarithmic = ticks.filter((own) => {
      const gaps = own.toSorted((a, b) => a - b).map((tick, i, all) => all[i + 1] - tick);
      return gaps.at(-2) > 5 * gaps[0];
    });
    assert.equal(logarithmic.length, logarithms ? 2 : 1, ticks.join(' and '));
  }
});

test('a damaged report says so', async () => {
  const { page, errors } = await openWith({ model: 'AAAA', title: 'model.safetensors' });
  await waitForText(page, '#problem', /cannot be shown: \w+/);
  assert.deepEqual(errors, []);
});

const cutOffCells = (page) =>
  page.$$eval('td, th', (cells) =>
    cells
      .filter((cell) => {
        const edge = Math.min(cell.closest('.table').getBoundingClientRect().right, innerWidth);
        return cell.checkVisibility() && cell.getBoundingClientRect().right > edge + 1;
      })
      .map((cell) => cell.textContent),
  );

/** The key shows the bars' own colours, since words such as "dark" would hold in one theme only. */
async function assertKeyFits(page) {
  assert.doesNotMatch(await textOf(page, '.sobol-key'), /dark|light|pale/);
  const swatches = await page.$$eval('.sobol-key .sobol-bar', (bars) =>
    bars.map(({ style, parentNode }) => [
      style.getPropertyValue('--first'),
      parentNode.textContent.trim(),
    ]),
  );
  assert.deepEqual(swatches, [
    ['1', 'alone'],
    ['0', 'with its interactions'],
  ]);
}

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
  await assertAccessible(page);
  await assertReachable(page);
  await assertKeyFits(page);
  await page.$$eval('details', (all) => all.forEach((details) => (details.open = true)));
  const paper = { width: 680, height: 960 };
  for (const viewport of [laptop, phone, paper]) {
    await page.emulateMediaType(viewport === paper ? 'print' : 'screen');
    await page.setViewport(viewport);
    await frames(page);
    assert.deepEqual(await cutOffCells(page), [], `at ${viewport.width}`);
  }
  assert.deepEqual(errors, []);
});
