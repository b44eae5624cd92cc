import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { load } from 'ifc-surrogate';
import { plan } from 'ifc-surrogate/train';
import { checkout, launch, openPage, serve } from '../support/browser.mjs';
import { markup, modelFile, packageFiles, range, textOf, waitFor } from './support.mjs';

const ranges = [
  'rate=0.01..100 log',
  'fins=2..6 int',
  `metal=steel|"${markup.replaceAll('"', '""')}"`,
];
const where = ['fins * rate < 250'];
const line = ([rate, fins, metal]) =>
  range(9).map((i) => (1 + metal) * (10 + Math.log(rate) + (fins * i) / 8));

const design = await plan({ ranges, where, mesh: [8], runs: [40] });
const x = design.runs.map((run) => run.x);
const levels = [{ mesh: 8, x, y: x.map(line) }];
const file = await modelFile({ inputs: design.inputs, ranges, where, levels });

const inside = (selector) => `ifc-field >>> ${selector}`;
let server, browser, page, errors;

before(async () => {
  const html = `<!doctype html><script type="module" src="ifc-surrogate/element.js"></script>
    <ifc-field src="model" inputs="1, 4, steel"></ifc-field>`;
  const files = { ...packageFiles(), '/model': file, '/index.html': html };
  server = await serve(join(checkout, 'tests/web'), { files });
  browser = await launch();
  ({ page, errors } = await openPage(browser, server.url));
  await waitFor(page, inside('select'));
});
after(() => Promise.all([browser?.close(), server?.close()]));

const inputs = () => page.$eval('ifc-field', (field) => Object.values(field.inputs));
const slide = (name, share) =>
  page.$eval(
    inside(`[type=range][aria-label="${name}"]`),
    (track, own) => {
      track.value = own * track.max;
      track.dispatchEvent(new Event('input', { bubbles: true }));
    },
    share,
  );

test('a query gives a category as its word', async () => {
  const model = await load(file);
  const { values } = model.predict({ rate: 1, fins: 4, metal: markup });
  assert.ok(Math.abs(values[8] - 28) < 0.3, `${values[8]}`);
  assert.deepEqual(model.predict([1, 4, 1]).values, values);
  assert.throws(() => model.predict([1, 4, 'wood']), /steel.*wood/);
  assert.equal(model.predict([90, 6, 'steel']).extrapolation.runsOutsideInputs, 1);
});

test('the element has a menu, and stepped and logarithmic sliders', async () => {
  await page.select(inside('.menu select'), markup);
  await slide('Fins', 0.3);
  await slide('Rate', 0.25);
  const [rate, ...others] = await inputs();
  assert.ok(Math.abs(rate - 0.1) < 0.02, `${rate}`);
  assert.deepEqual(others, [3, markup]);
  assert.deepEqual(errors, []);
});

test('the element warns outside the region', async () => {
  await slide('Fins', 1);
  await slide('Rate', 1);
  await page.evaluate(() => new Promise(requestAnimationFrame));
  assert.match(await textOf(page, inside('.warning')), /fins \* rate < 250/);
});
