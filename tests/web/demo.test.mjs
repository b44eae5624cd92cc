// The demo's built-in tasks.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertPictureStays, back, frames, laptop, linkHolds, openTab, phone } from './site.mjs';
import { settled, shownError, smallHeat, trained, useSite } from './site.mjs';
import { drag, markup, pointOn, retype, textOf, waitForText } from './support.mjs';

const site = useSite();
const { open } = site;
const meshBox = '#mesh [type=number]';
const valuesOf = (page, selector) =>
  page.$$eval(selector, (all) => all.map((input) => input.value));
const runsOf = (page) =>
  page.$eval('#surrogate', ({ model }) => model.info.levels.map((level) => level.runs));

test('sliding the mesh compares the surrogate with the solver, on and off the trained meshes', async () => {
  const page = await open(smallHeat);
  await trained(page);
  await drag(page, '#mesh [type=range]', 0.6, 0.999);
  await waitForText(page, '#mesh-note', /Beyond/);
  await retype(page, meshBox, '32');
  await waitForText(page, '#mesh-note', /Trained on 6 runs/);
  await retype(page, meshBox, '48');
  await waitForText(page, '#mesh-note', /Never trained/);
  await drag(page, '#inputs [type=range]', 0.7, 0.4);
  await settled(page);
  const shown = await shownError(page);

  const { truth, predicted, difference } = await page.evaluate(() => ({
    truth: [...document.getElementById('solver').picture.values],
    predicted: [...document.getElementById('surrogate').prediction.values],
    difference: [...document.getElementById('difference').picture.values],
  }));
  assert.equal(truth.length, 48 * 48);
  assert.deepEqual(
    difference,
    predicted.map((value, i) => value - truth[i]),
  );
  const error = (100 * Math.hypot(...difference)) / Math.hypot(...truth);
  assert.ok(error < 10 && Math.abs(shown / error - 1) < 0.06, `${shown}% is shown for ${error}%`);
  const dots = await page.$eval('#error-chart .chart-area .dots', (path) => path.getAttribute('d'));
  assert.equal(dots.match(/M/g).length, 4);
  await waitForText(page, '#solver-time', /\d [µm]s/);
  await waitForText(page, '#surrogate-time', /\d [µm]s/);
});

test('the link holds every setting, and Back undoes each change within a task', async () => {
  const page = await open(smallHeat);
  await trained(page);
  const view = async () => {
    await trained(page);
    return page.$eval('#surrogate', ({ inputs, mesh, view, camera, prediction }) => ({
      ...{ inputs, mesh, view, camera },
      first: prediction.values[0],
    }));
  };
  const views = [await view()];
  const changes = {
    'mesh=47': () => page.focus('#mesh [type=range]').then(() => page.keyboard.press('ArrowLeft')),
    'inputs=0.123': () => retype(page, '#inputs [type=number]', '0.123'),
    'view=std': () => page.click('#switches label:last-child'),
    'camera=1.5': () => page.focus('#solver >>> .plot').then(() => page.keyboard.press('+')),
    'seed=4': () => retype(page, '#seed', '4'),
  };
  for (const [text, change] of Object.entries(changes)) {
    await change();
    await linkHolds(page, text);
    views.push(await view());
  }
  assert.equal(new Set(views.map((own) => JSON.stringify(own))).size, views.length);
  await page.reload();
  await page.waitForSelector('#training');
  while (views.length > 1) {
    assert.deepEqual(await view(), views.pop());
    await back(page);
  }
  assert.deepEqual(await view(), views[0]);
});

test('a bad link says what it could not use', async () => {
  const page = await open(
    `#task=heat&mesh=1e9&inputs=x,,7&runs=0,0,0,0&colour=red&fast=1&model=${encodeURIComponent(markup)}`,
  );
  const faults = await textOf(page, '#link-faults');
  for (const part of [
    'mesh=1e9: it must be a whole number from 8 to 128',
    'inputs=x',
    'not all 0',
    'colour',
    markup,
  ])
    assert.ok(faults.includes(part), part);
  assert.deepEqual(await valuesOf(page, `${meshBox}, #runs input`), ['48', '100', '50', '20', '5']);
  await retype(page, meshBox, '20');
  assert.equal(await page.$('#link-faults, main img'), null);
  await open('#task=flutter');
  assert.match(await textOf(page, '#link-faults'), /task=flutter: it must be one of burgers/);
  await open(smallHeat);
  assert.equal(await page.$('#link-faults'), null);
});

test('training shows its progress, and Cancel keeps the focus', async () => {
  // A fit far longer than the test, which would otherwise race it to the Cancel button.
  const page = await open('#task=heat&model=ode2&rank=64&runs=100,200,200,200');
  await page.waitForFunction(() => document.getElementById('surrogate').prediction);
  assert.match(await textOf(page, '.panels'), /Surrogate, unfinished/);
  const iteration = async () => Number((await textOf(page, '#training-status')).match(/\d+/));
  const first = await iteration();
  await drag(page, '#mesh [type=range]', 0.6, 0.001);
  await waitForText(page, '#mesh-note', /Trained on 100 runs/);
  await waitForText(page, '#training-status', new RegExp(`iteration (?!${first}$)`));
  assert.ok((await iteration()) > first, 'the page answered while the fit went on');
  assert.match(await page.$eval('#loss-chart .line', (path) => path.getAttribute('d')), /L/);

  await page.focus('#train');
  await page.keyboard.press('Enter');
  await settled(page);
  assert.equal(await page.evaluate(() => document.activeElement.textContent), 'Train');
  assert.match(await textOf(page, '#surrogate >>> .message'), /Cancelled/);
  assert.equal(await textOf(page, '#verdict'), '');
  await page.keyboard.press('Enter');
  await waitForText(page, '#training-status', /iteration/);
});

test('Cancel goes back to the finished model, and the form and the link describe it', async () => {
  const page = await open('#task=heat&rank=64');
  await trained(page);
  assert.match(await textOf(page, '#kind-note'), /ensemble.*no effect/);
  await page.select('#kind', 'gpode-svi');
  await page.waitForFunction(
    () => document.getElementById('surrogate').model?.info.kind === 'gpode-svi',
  );
  await page.click('#train');
  await trained(page);
  await linkHolds(page, 'model=gpode&rank=64');
  assert.deepEqual(await valuesOf(page, '#kind'), ['gpode']);
  assert.equal(await page.evaluate(() => document.activeElement.id), 'train');
  assert.doesNotMatch(await textOf(page, 'main'), /unfinished|before its fit/);
});

test('a change of the runs or of the kind of model trains anew', async () => {
  const page = await open('#task=poisson&runs=8,4,0,0&fast=1&rank=3&mesh=12');
  await trained(page);
  assert.equal(await textOf(page, '#mesh .marks'), '816');
  await retype(page, '#runs input', '9');
  for (const kind of ['gpode-plain', 'ode2', 'gpode-svi']) {
    await page.select('#kind', kind);
    await trained(page);
    assert.equal(await page.$eval('#surrogate', (field) => field.model.info.kind), kind);
    assert.deepEqual(await runsOf(page), [9, 4]);
  }
});

test('every task solves and trains, and names its quantity, axes and inputs', async () => {
  const page = await open(smallHeat);
  const titles = {
    burgers: /Position \[m\].*Time \[s\].*Velocity \[m\/s\]/,
    'poisson-paper': /x \[m\].*y \[m\].*Temperature \[K\]/,
    'navier-stokes': /Scaled pressure at 5 s/,
    topopt: /Share of material/,
  };
  for (const [task, title] of Object.entries(titles)) {
    const runs = task === 'navier-stokes' ? '4,2,0' : '4,2,0,0';
    await page.evaluate(
      (hash) => (location.hash = hash),
      `task=${task}&runs=${runs}&fast=1&rank=2&mesh=20`,
    );
    await page.waitForSelector(`#tasks [value=${task}]:checked`);
    await page.waitForSelector('#training[data-phase=done]');
    assert.ok((await shownError(page)) < 100, task);
    for (const plot of ['#solver', '#surrogate'])
      await waitForText(page, `${plot} >>> .plot`, title);
    assert.doesNotMatch(await page.$eval('main', (main) => main.innerText), /\b(value|t5|t10)\b|_/);
  }
});

test('the shock tube is aligned, and a switch shows the same fit without', async () => {
  const page = await open('#task=shock-tube&runs=20,6,0&mesh=64');
  const errors = [];
  for (let turn = 0; turn < 3; turn++) {
    await trained(page);
    errors.push(await shownError(page));
    await page.click('#aligned');
  }
  assert.ok(errors[1] > 2 * errors[0]);
  assert.equal(errors[2], errors[0]);
});

test('it opens where the surrogate clearly beats the better neighbour, which it names', async () => {
  const page = await open('');
  await trained(page);
  // Mesh 32 is the nearest to 40, but 64 is the better.
  assert.match(
    await textOf(page, '#verdict'),
    /mesh 40.*never saw.*better trained neighbour, mesh 64.*times as much/,
  );
  assert.match(await textOf(page, '.panels'), /Trained mesh 64/);
  assert.doesNotMatch(await textOf(page, 'main'), /nearest/i);
  assert.ok(parseFloat(await textOf(page, '#neighbour-error')) > 2 * (await shownError(page)));
});

for (const viewport of [laptop, phone]) {
  test(`at width ${viewport.width}, nothing moves as it plays, and every control keeps the picture in view`, async () => {
    const page = await open(`${smallHeat}&mesh=8`, viewport);
    await trained(page);
    await page.click('#play');
    const layouts = await page.evaluate(async () => {
      const seen = new Set();
      while (document.getElementById('surrogate').mesh < 18) {
        const parts = document.querySelectorAll('#stage > *, .panels figure > *, .side > *');
        seen.add([...parts].map((part) => [part.offsetTop, part.offsetHeight]).join());
        await new Promise(requestAnimationFrame);
      }
      return seen.size;
    });
    assert.equal(layouts, 1);
    assert.ok(Number((await page.evaluate(() => location.hash)).match(/mesh=(\d+)/)[1]) >= 16);
    await back(page);
    await frames(page);
    assert.deepEqual(await valuesOf(page, meshBox), ['8']);
    await assertPictureStays(page, '.desk :is(input, select, button)', '.panels');
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), viewport.width);
  });
}

test('a refused value leaves its box, and its reason goes with the next move', async () => {
  const page = await open('#task=heat&runs=6,0,0,0&fast=1&mesh=20');
  await retype(page, meshBox, '999');
  assert.deepEqual(await valuesOf(page, meshBox), ['20']);
  assert.match(await textOf(page, '#mesh .refusal'), /from 8 to 128/);
  await page.click('#shuffle');
  assert.equal(await textOf(page, '#mesh .refusal'), '');

  await retype(page, '#runs input', '0');
  assert.match(await textOf(page, '#runs .refusal'), /needs a few runs/);
  await openTab(page, 'own');
  await openTab(page, 'heat');
  await trained(page);
  assert.equal(await page.$('.problem, .refusal:not(:empty)'), null);
});

test('a model of one mesh leaves no verdict or picture of the model before', async () => {
  const page = await open('#task=heat&runs=6,3,0,0&fast=1&mesh=12');
  await trained(page);
  await retype(page, '#runs label:nth-child(2) input', '0');
  await trained(page);
  assert.match(await textOf(page, '#verdict'), /All the runs are at mesh 8/);
  assert.deepEqual(await page.$$eval('ifc-plot', (all) => all.map((plot) => !!plot.picture)), [
    true,
    false,
    false,
  ]);
  assert.equal(await textOf(page, '#error'), '');
  await retype(page, meshBox, '8');
  await waitForText(page, '#verdict', /Mesh 8 is a trained mesh/);
});

test('a failed load speaks to a visitor, who can try again', async () => {
  site.overrides['/ifc-surrogate/worker.js'] = 'throw new Error("cut short")';
  const page = await open(smallHeat);
  assert.equal(
    await textOf(page, '.problem'),
    'Part of this page could not be loaded. Check your connection.Try again',
  );
  delete site.overrides['/ifc-surrogate/worker.js'];
  site.errors.length = 0;
  await page.click('.retry');
  await trained(page);
  assert.equal(await page.$('.problem'), null);
});

test("an odd mesh of the paper's Poisson is explained, and charted apart", async () => {
  const page = await open('#task=poisson-paper&runs=12,8,4,0&fast=1&mesh=21');
  await trained(page);
  assert.match(await textOf(page, '#verdict'), /one node in place of four/);
  const heights = (mark) =>
    page.$eval(`#error-chart .chart-area ${mark}`, (path) =>
      [...path.getAttribute('d').matchAll(/,([\d.]+)/g)].map((found) => +found[1]),
    );
  assert.ok((await heights('.dots.second'))[0] < Math.min(...(await heights('.line'))));
});

test('the error is that of the channel shown', async () => {
  const page = await open('#task=navier-stokes&runs=3,0,0&fast=1&mesh=20');
  await page.waitForSelector('#training[data-phase=done]');
  for (const channel of [1, 2]) {
    await page.click(`[aria-label=Channel] label:nth-child(${channel})`);
    const shown = await shownError(page);
    const [difference, truth] = await page.$$eval('#difference, #solver', (plots) =>
      plots.map(({ picture }) => Math.hypot(...picture.values)).reverse(),
    );
    assert.equal(shown, Number(((100 * difference) / truth).toPrecision(shown < 10 ? 2 : 3)));
  }
});

test('suggested runs show their gain at the mesh they aimed for, are counted, and outlast a new seed', async () => {
  const page = await open(`${smallHeat}&mesh=20`);
  await trained(page);
  await page.click('#grow');
  await page.waitForSelector('#gain');
  await trained(page);
  const gain = await textOf(page, '#gain');
  const [, before, after] = gain.match(/^Error at mesh 64([\d.]+)% → ([\d.]+)%/).map(Number);
  assert.ok(after < before, gain);
  assert.deepEqual(await valuesOf(page, meshBox), ['64']);
  const runs = await runsOf(page);
  const counted = await page.$$eval('#runs label', (all) =>
    all.map(
      (label) => +label.querySelector('input').value + +label.lastChild.textContent.match(/\d+/),
    ),
  );
  assert.deepEqual(counted, runs);
  assert.ok(runs.reduce((a, b) => a + b) > 35);

  await linkHolds(page, 'added=');
  await page.reload();
  await page.waitForSelector('#gain');
  await trained(page);
  assert.equal(await textOf(page, '#gain'), gain);
  await retype(page, '#seed', '3');
  await trained(page);
  assert.deepEqual(await runsOf(page), runs);
  await page.click('#shrink');
  await trained(page);
  assert.deepEqual(await runsOf(page), [16, 10, 6, 3]);
});

test("the dashboard's views follow its sliders, its pointer and its link", async () => {
  const page = await open('dashboard/');
  await waitForText(page, '#peak', /\d K/);
  const peak = async () => parseFloat(await textOf(page, '#peak'));
  const first = await peak();
  await drag(page, '#main >>> [type=range][aria-label^=Diffusivity]', 0.5, 0.1);
  assert.ok((await peak()) > first + 0.1, 'a poor conductor stays hotter');
  const inputs = await page.$$eval('ifc-field', (fields) => fields.map((field) => field.inputs));
  assert.deepEqual(inputs, Array(3).fill(inputs[0]));
  await page.mouse.move(...(await pointOn(page, '#main >>> .frame', 0.5, 0.004)));
  assert.equal(await textOf(page, '#time'), '1.00 s');
  await linkHolds(page, 'inputs=');
  await back(page);
  assert.equal(await peak(), first);
});
