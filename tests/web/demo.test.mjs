import assert from 'node:assert/strict';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, afterEach, before, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { zipSync } from 'fflate';
import { load } from 'ifc-surrogate';
import { pack, train } from 'ifc-surrogate/train';
import { buildSite } from '../../web/site.mjs';
import { launch, openPage, serve } from '../support/browser.mjs';
import { drag, markup, modelFile, pixelAt, pointOn, ramp, retype } from './support.mjs';
import { strictPolicy, study, textOf, waitForSolid, waitForText } from './support.mjs';

const folder = mkdtempSync(join(tmpdir(), 'ifc-demo-'));
const smallHeat = '#task=heat&runs=16,10,6,3&fast=1&rank=5';
const overrides = {};
let prompts = 0;
let server, site, browser, page, errors;

before(async () => {
  await buildSite(join(folder, 'site'));
  server = await serve(folder, { files: overrides, headers: strictPolicy });
  site = `${server.url}/site/`;
  browser = await launch();
  ({ page, errors } = await openPage(browser, 'about:blank'));
  page.on('dialog', (dialog) => (prompts++, dialog.accept()));
});
afterEach(() => assert.deepEqual(errors.splice(0), []));
after(async () => {
  await Promise.all([browser?.close(), server?.close()]);
  rmSync(folder, { recursive: true });
});

async function reaches(phase, on = page) {
  const form = await on.waitForSelector(`#training:is([data-phase=${phase}], [data-phase=failed])`);
  assert.equal(
    await form.evaluate((node) => node.dataset.phase),
    phase,
    await textOf(on, '#problem'),
  );
}

async function open(hash) {
  await page.goto('about:blank');
  await page.goto(site + hash);
  if (hash.startsWith('#')) await page.waitForSelector('#tasks :checked');
}

/** The percentage that the page shows, once the solver has caught up. */
async function shownError(on = page) {
  await on.evaluate(() => new Promise(requestAnimationFrame));
  await waitForText(on, '#error', /% error/);
  return parseFloat(await textOf(on, '#error'));
}

async function drop(...paths) {
  const session = await page.createCDPSession();
  const data = { items: [], files: paths, dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop']) {
    await session.send('Input.dispatchDragEvent', { type, x: 300, y: 60, data });
  }
  await session.detach();
}

function write(name, contents) {
  writeFileSync(join(folder, name), contents);
  return join(folder, name);
}

test('sliding the mesh compares the surrogate with the solver, on and off the trained meshes', async () => {
  await open(smallHeat);
  await reaches('done');
  await drag(page, '#mesh [type=range]', 0.6, 0.999);
  await waitForText(page, '#mesh-note', /Beyond/);
  await retype(page, '#mesh [type=number]', '32');
  await waitForText(page, '#mesh-note', /Trained on 6 runs/);
  await retype(page, '#mesh [type=number]', '48');
  await waitForText(page, '#mesh-note', /Never trained/);
  await drag(page, '#inputs [type=range]', 0.7, 0.4);
  const shown = await shownError();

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
  await page.waitForFunction(
    () =>
      document.querySelector('#error-chart .chart-area .dots').getAttribute('d').match(/M/g)
        ?.length === 4,
  );
  await waitForText(page, '#solver-time', /\d [µm]s/);
  await waitForText(page, '#surrogate-time', /\d [µm]s/);
});

test('the address restores the view, and nonsense in it falls back to the defaults', async () => {
  await open(smallHeat);
  await page.focus('#mesh [type=range]');
  await page.keyboard.press('ArrowLeft');
  await retype(page, '#inputs [type=number]', '0.123');
  await page.click('#switches label:last-child');
  await reaches('done');
  await page.waitForFunction(() => location.hash.includes('view=std'));
  const view = () =>
    page.$eval('#surrogate', ({ inputs, mesh, view, prediction }) => ({
      inputs,
      mesh,
      view,
      first: prediction.values[0],
    }));
  await shownError();
  const earlier = await view();
  assert.deepEqual([earlier.inputs.flux_left, earlier.mesh], [0.123, 47]);
  await page.reload();
  await reaches('done');
  await shownError();
  assert.deepEqual(await view(), earlier);

  await open(`#task=heat&mesh=1e9&inputs=x,,7&runs=-1,1e9&model=${encodeURIComponent(markup)}`);
  await page.waitForFunction(() => /mesh=48.*model=gpode&.*runs=100,50,20,5/.test(location.hash));
});

test('training shows its progress, runs off the main thread, and can be cancelled', async () => {
  // A fit far longer than the test, which would otherwise race it to the Cancel button.
  await open('#task=heat&model=ode2&rank=64&runs=100,200,200,200');
  await page.waitForFunction(() => document.getElementById('surrogate').prediction);
  await reaches('training');
  const iteration = async () => Number((await textOf(page, '#training-status')).match(/\d+/));
  const first = await iteration();
  await drag(page, '#mesh [type=range]', 0.6, 0.001);
  await waitForText(page, '#mesh-note', /Trained on 100 runs/);
  await waitForText(page, '#training-status', new RegExp(`iteration (?!${first}$)`));
  assert.ok((await iteration()) > first, 'the page answered while the fit went on');
  assert.match(await page.$eval('#loss-chart .line', (path) => path.getAttribute('d')), /L/);

  await page.click('#cancel');
  await reaches('cancelled');
  const stopped = await page.$eval('#progress', (bar) => bar.value);
  await sleep(300);
  assert.equal(await page.$eval('#progress', (bar) => bar.value), stopped);
  assert.ok(Number.isFinite(await shownError()), 'the model so far stays on show');
  assert.match(await page.$eval('#stage', (stage) => stage.innerText), /Surrogate, unfinished/);
});

test('retraining takes the new run counts and every kind of model', async () => {
  await open('#task=poisson&runs=8,4,0,0&fast=1&rank=3&mesh=12');
  await reaches('done');
  await shownError();
  assert.equal(await textOf(page, '#mesh .marks'), '816');
  await retype(page, '#runs input', '9');
  for (const kind of ['gpode-plain', 'ode2', 'gpode-svi']) {
    await page.select('#kind', kind);
    await page.click('#train');
    await reaches('done');
    await shownError();
    const info = await page.$eval('#surrogate', (field) => field.model.info);
    assert.deepEqual([info.kind, ...info.levels.map((level) => level.runs)], [kind, 9, 4]);
  }
});

test('every task solves and trains in the page', async () => {
  for (const task of ['burgers', 'poisson-paper', 'navier-stokes', 'topopt']) {
    await page.evaluate(
      (hash) => (location.hash = hash),
      `task=${task}&runs=4,2,0,0&fast=1&rank=2&mesh=20`,
    );
    await page.waitForSelector(`#tasks [value=${task}]:checked`);
    await reaches('done');
    assert.ok((await shownError()) < 100, task);
  }
});

test('the shock tube is aligned, and a switch shows the same fit without', async () => {
  await open('#task=shock-tube&runs=20,6,0&mesh=64');
  await reaches('done');
  const aligned = await shownError();
  const toggle = async (wanted) => {
    const before = await textOf(page, '#error');
    await page.click('#aligned');
    await page.waitForFunction((text) => location.hash.includes(text), {}, `aligned=${wanted}`);
    await reaches('done');
    await page.waitForFunction(
      (text) => document.querySelector('#error').textContent !== text,
      {},
      before,
    );
    return shownError();
  };
  assert.ok((await toggle(0)) > 2 * aligned);
  assert.equal(await toggle(1), aligned);
  assert.equal(await textOf(page, '#training-status'), 'Trained earlier');
});

test('a dropped folder is trained on, tested, validated and downloaded', async () => {
  mkdirSync(join(folder, 'rods'));
  const { levels } = study(([a, b], mesh) => [0, 1, 2, 3].map((i) => a + b * i + 1 / mesh));
  const named = levels.map(({ mesh, x, y }) => {
    for (const [name, rows] of Object.entries({ x, y }))
      write(`rods/${name}${mesh}.csv`, rows.join('\r\n'));
    return { mesh, x: `x${mesh}.csv`, y: `y${mesh}.csv` };
  });
  write('rods/dataset.json', JSON.stringify({ inputs: [markup, 'b'], levels: named }));
  write('rods/test.json', JSON.stringify({ levels: named.slice(1) }));
  await open('#task=own');
  await drop(join(folder, 'rods'));
  await reaches('done');
  assert.equal(await textOf(page, '#own-field >>> .name'), markup);
  assert.match(await textOf(page, '#summary'), /15 runs.*Errors on test\.json/);
  await page.click('#validate');
  await waitForText(page, '#validation', /4 runs at mesh 16.*Coarse runs alone.*Fine runs alone/);
  assert.equal(await page.$('main >>> img'), null);

  const session = await browser.target().createCDPSession();
  await session.send('Browser.setDownloadBehavior', { behavior: 'allow', downloadPath: folder });
  await page.click('#download');
  const saved = join(folder, 'rods.safetensors');
  for (let tries = 0; tries < 300 && !existsSync(saved); tries++) await sleep(100);
  const { values } = (await load(readFileSync(saved))).predict([0.5, 3]);
  assert.ok(Math.abs(values[3] - (9.5 + 1 / 16)) < 0.05);
});

test('a model opens; a corrupt one or a broken dataset gets a message and loses nothing', async () => {
  const bytes = await modelFile(study(ramp));
  await open('#task=own');
  await (await page.$('#file-input')).uploadFile(write('good.safetensors', bytes));
  await waitForText(page, '#own-name', /good/);
  await drop(write('bad.safetensors', bytes.subarray(0, 200)));
  await waitForText(page, '#problem', /^bad\.safetensors: \w+/);
  await drop(write('dataset.json', '{"levels": [{"mesh": 8, "x": "gone.npy", "y": "gone.npy"}]}'));
  await waitForText(page, '#problem', /gone\.npy/);
  await drag(page, '#own-field >>> [type=range]', 0.5, 0.2);
  assert.equal((await pixelAt(page, '#own-field', 0.5, 0.5))[3], 255);
  assert.equal(await page.$eval('#own-field', (field) => field.error), undefined);
});

test('opens on a mesh where the surrogate clearly beats the nearest trained one', async () => {
  await open('');
  await reaches('done');
  await waitForText(page, '#verdict', /never saw.*times as much/);
  assert.ok(parseFloat(await textOf(page, '#nearest-error')) > 2 * (await shownError()));
  assert.match(await textOf(page, '#kind-note'), /ensemble/);
  await page.select('#kind', 'ode2');
  assert.match(await textOf(page, '#kind-note'), /IFC-ODE2/);
});

test('the 3D part changes its shape, and Back returns from it to the task as it was', async () => {
  await open(`${smallHeat}&mesh=20`);
  await reaches('done');
  await page.click('#tasks label:has([value=part])');
  await waitForSolid(page, '#part-field');
  const top = () =>
    page.$eval('#part-field', ({ prediction }) =>
      Math.max(...prediction.coords.values.filter((_, i) => i % 3 === 2)),
    );
  await retype(page, '#part-field >>> [aria-label^="thickness,"]', '7');
  assert.ok(Math.abs((await top()) - 7) < 0.05);
  await page.evaluate(() => history.back());
  await page.waitForSelector('#tasks [value=heat]:checked');
  await waitForText(page, '#verdict', /mesh 20/);
});

test('the address keeps up with play', async () => {
  await open(`${smallHeat}&mesh=8`);
  await reaches('done');
  await page.click('#play');
  await page.waitForFunction(() => document.getElementById('surrogate').mesh >= 14);
  const [shown, linked] = await page.evaluate(() => [
    document.getElementById('surrogate').mesh,
    +location.hash.match(/mesh=(\d+)/)[1],
  ]);
  assert.ok(Math.abs(shown - linked) <= 1, `${linked} for ${shown}`);
});

test('the banner goes when its cause does, and speaks to a visitor', async () => {
  await open('#task=heat&runs=0,0,0,0&fast=1');
  await waitForText(page, '#problem', /nothing to train on/);
  await retype(page, '#runs input', '9');
  await page.click('#train');
  await page.waitForSelector('#training[data-phase=done]');
  assert.equal(await textOf(page, '#problem'), '');

  overrides['/site/ifc-surrogate/worker.js'] = 'throw new Error("cut short")';
  await page.goto('about:blank');
  await page.goto(site + smallHeat);
  await waitForText(
    page,
    '#problem',
    /^Part of this page could not be loaded\. Check your connection\.Try again$/,
  );
  delete overrides['/site/ifc-surrogate/worker.js'];
  errors.length = 0;
  await page.click('#retry');
  await reaches('done');
  assert.equal(await textOf(page, '#problem'), '');
});

test('Cancel keeps the finished model, and the form and the address describe it', async () => {
  await open(smallHeat);
  await reaches('done');
  await waitForText(page, '#rank-note', /no effect/);
  await page.select('#kind', 'gpode-svi');
  await page.click('#fast');
  await retype(page, '#rank', '64');
  await page.click('#train');
  await page.waitForFunction(
    () => document.getElementById('surrogate').model?.info.kind === 'gpode-svi',
  );
  await page.click('#cancel');
  await page.waitForFunction(
    () => document.getElementById('surrogate').model.info.kind === 'gpode',
  );
  await page.waitForFunction(() => location.hash.includes('model=gpode&rank=5&seed=0&fast=1'));
  assert.deepEqual(await page.$$eval('#kind, #rank', (all) => all.map((input) => input.value)), [
    'gpode',
    '5',
  ]);
  assert.doesNotMatch(
    await page.$eval('main', (main) => main.innerText),
    /unfinished|before its fit/,
  );
});

test('a refused value leaves its box, with the reason', async () => {
  await open(`${smallHeat}&mesh=20`);
  await retype(page, '#mesh [type=number]', '999');
  assert.equal(await page.$eval('#mesh [type=number]', (box) => box.value), '20');
  assert.match(await textOf(page, '#mesh .refusal'), /from 8 to 128/);
});

test("an odd mesh of the paper's Poisson is explained, and charted apart", async () => {
  await open('#task=poisson-paper&runs=12,8,4,0&fast=1&mesh=21');
  await reaches('done');
  await waitForText(page, '#verdict', /one node in place of four/);
  await page.waitForSelector('#charts[aria-busy=false]');
  const heights = (mark) =>
    page.$eval(`#error-chart .chart-area ${mark}`, (path) =>
      [...path.getAttribute('d').matchAll(/,([\d.]+)/g)].map((found) => +found[1]),
    );
  assert.ok((await heights('.dots.second'))[0] < Math.min(...(await heights('.line'))));
});

test('the error is that of the channel shown', async () => {
  for (const channel of [0, 1]) {
    await open(`#task=navier-stokes&runs=3,0,0&fast=1&mesh=20&channel=${channel}`);
    await reaches('done');
    const shown = await shownError();
    const [difference, truth] = await page.$$eval('#difference, #solver', (plots) =>
      plots.map(({ picture }) => Math.hypot(...picture.values)).reverse(),
    );
    assert.equal(shown, Number(((100 * difference) / truth).toPrecision(shown < 10 ? 2 : 3)));
  }
});

/** A run table with its fields in a folder, and a test table. */
function tableStudy() {
  const files = {};
  for (const [name, labels] of Object.entries({ runs: [8, 16], test: [16] })) {
    const rows = study(([a, b]) => [a, b, a * b], { labels }).levels.flatMap(({ mesh, x, y }) =>
      x.map((inputs, run) => {
        const file = `fields/${name}${mesh}_${run}.csv`;
        files[file] = ['x,T', ...y[run].map((value, i) => `${i},${value + 1 / mesh}`)].join('\n');
        return [...inputs, mesh, file].join();
      }),
    );
    files[`${name}.csv`] = ['a,b,mesh,file', ...rows].join('\n');
  }
  return files;
}

const zipOf = (files) =>
  zipSync(
    Object.fromEntries(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)])),
  );

test('a test set is found in a zip beside a run table, and tests a model given with it', async () => {
  const files = tableStudy();
  await open('#task=own');
  await drop(write('study.zip', zipOf(files)));
  await reaches('done');
  assert.match(await textOf(page, '#summary'), /15 runs.*Errors on test\.csv/);
  await page.click('#validate');
  await page.click('#tasks label:has([value=part])');
  await page.click('#tasks label:has([value=own])');
  await waitForText(page, '#validation', /left out.*runs\.csv/);
  assert.doesNotMatch(await textOf(page, '#validation'), /levels\[/);
  const model = Buffer.from(await page.$eval('#own-field', (field) => [...field.model.save()]));

  const before = prompts;
  await open('#task=own');
  assert.equal(prompts, before + 1, 'leaving a model that was not downloaded asks first');
  delete files['runs.csv'];
  await drop(write('given.zip', zipOf({ ...files, 'mine.safetensors': model })));
  await waitForText(page, '#summary', /15 runs.*Errors on test\.csv/);
  assert.equal(await textOf(page, '#own-name'), 'mine.safetensors');
});

test('a model is validated only beside its own runs, and changed ones can train another', async () => {
  const files = tableStudy();
  delete files['test.csv'];
  const given = Object.entries(files).map(([name, text]) => ({ name, data: new Blob([text]) }));
  files['mine.safetensors'] = await pack(await train(given, { fast: true }));
  await open('#task=own');
  await drop(write('same.zip', zipOf(files)));
  await page.waitForSelector('#validate', { visible: true });
  assert.doesNotMatch(await textOf(page, '#summary'), /not the training set|Errors on/);

  files['fields/runs16_1.csv'] = files['fields/runs16_1.csv'].replace(/\d$/, '$&1e-1');
  await drop(write('changed.zip', zipOf(files)));
  await waitForText(page, '#summary', /not the training set.*other values.*Errors on runs\.csv/);
  assert.equal(await page.$eval('#trust', (card) => card.hidden), true);

  await page.click('#train');
  await page.waitForSelector('#validate:enabled', { visible: true });
  assert.doesNotMatch(await textOf(page, '#summary'), /not the training set|Errors on/);
});

test('files may be chosen one folder at a time, and messages name them as they are', async () => {
  mkdirSync(join(folder, 'picked/fields'), { recursive: true });
  const files = Object.entries(tableStudy()).filter(([name]) => !name.includes('test'));
  const paths = files.map(([name, text]) => write(`picked/${name}`, text));
  write('picked/fields/runs8_3.csv', 'x,T\n0,1\n1,nan\n2,1');
  const choose = async (...chosen) => (await page.$('#file-input')).uploadFile(...chosen);
  await open('#task=own');
  await choose(paths.at(-1));
  await waitForText(page, '#problem', /runs8_0\.csv is not among/);
  await choose(...paths.slice(0, -1));
  await waitForText(page, '#problem', /fields.runs8_3\.csv.*tick "Leave out/);
  assert.doesNotMatch(await textOf(page, '#problem'), /--|levels\[/);
  await page.click('#drop-nonfinite');
  await choose(paths.at(-1));
  await reaches('done');
  assert.match(await textOf(page, '#summary'), /14 runs/);
});

test('fits a phone', async () => {
  await page.setViewport({ width: 320, height: 740 });
  await open(smallHeat);
  await reaches('done');
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
  await shownError();
  const [note, box] = await Promise.all(
    ['#mesh-note', '#mesh'].map(async (id) => (await page.$(id)).boundingBox()),
  );
  assert.ok(note.y >= box.y + box.height - 1, 'the note is clear of the slider');
  await page.setViewport({ width: 1280, height: 800 });
});

test("the dashboard's views follow its sliders and its pointer", async () => {
  await open('dashboard/');
  await waitForText(page, '#peak', /\d/);
  const peak = Number(await textOf(page, '#peak'));
  await drag(page, '#main >>> [type=range][aria-label=diffusivity]', 0.5, 0.1);
  assert.ok(Number(await textOf(page, '#peak')) > peak + 0.1, 'a poor conductor stays hotter');
  const inputs = await page.$$eval('ifc-field', (fields) => fields.map((field) => field.inputs));
  assert.deepEqual(inputs, Array(3).fill(inputs[0]));
  await page.mouse.move(...(await pointOn(page, '#main >>> .frame', 0.5, 0.004)));
  assert.equal(await textOf(page, '#time'), '1.00');
});

test('Firefox trains, solves and slides', async () => {
  const firefox = await launch('firefox');
  try {
    const opened = await openPage(firefox, site + smallHeat);
    await reaches('done', opened.page);
    await opened.page.focus('#mesh [type=range]');
    await opened.page.keyboard.press('Home');
    await waitForText(opened.page, '#mesh-note', /Trained on 16 runs/);
    assert.ok((await shownError(opened.page)) < 10);
    assert.equal((await pixelAt(opened.page, '#surrogate', 0.5, 0.5))[3], 255);
    assert.deepEqual(opened.errors, []);
  } finally {
    await firefox.close();
  }
});

test('one button runs the suggested runs and retrains, and the link keeps them', async () => {
  await open(`${smallHeat}&mesh=64`);
  await reaches('done');
  const before = await shownError();
  await page.click('#grow');
  await waitForText(page, '#grow-note', /Added \d+ at mesh \d+.*remove \d+%/);
  await reaches('done');
  await page.waitForFunction(() => location.hash.includes('grown=1'));
  const after = await shownError();
  assert.ok(after < before, `${after} is not under ${before}`);
  await page.reload();
  await reaches('done');
  assert.equal(await shownError(), after);
});
