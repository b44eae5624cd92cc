// The demo's "Your data".
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { load } from 'ifc-surrogate';
import { pack, train } from 'ifc-surrogate/train';
import { back, give, linkHolds, openTab, roleOf, runTable, settled, trained } from './site.mjs';
import { useSite, whole, zipOf } from './site.mjs';
import { drag, markup, pixelAt, study, textOf, waitForText } from './support.mjs';

const site = useSite();
const runs = runTable('runs');
const tests = runTable('test', { labels: [16], shift: 0.03 });
const asFiles = (files) => Object.entries(files).map(([name, data]) => ({ name, data }));
const mine = { 'mine.safetensors': await pack(await train(asFiles(whole(runs)), { fast: true })) };

/** Gives each group of files in turn. */
async function open(...groups) {
  const page = await site.open('#task=own');
  for (const files of groups) await give(page, files).then(() => settled(page));
  return page;
}

const rolesOf = (page) =>
  page.$$eval('#files > ul > li', (all) =>
    Object.fromEntries(all.map((item) => [item.dataset.file, item.querySelector('select').value])),
  );

async function choose(page, name, role) {
  await page.select(roleOf(name), role);
  await settled(page);
}

test('a dropped folder is trained on, tested, validated and downloaded', async () => {
  const folder = join(site.folder, 'rods');
  mkdirSync(folder);
  const write = (name, text) => writeFileSync(join(folder, name), text);
  const { levels } = study(([a, b], mesh) => [0, 1, 2, 3].map((i) => a + b * i + 1 / mesh));
  const named = levels.map(({ mesh, x, y }) => {
    for (const [name, rows] of Object.entries({ x, y }))
      write(`${name}${mesh}.csv`, rows.join('\r\n'));
    return { mesh, x: `x${mesh}.csv`, y: `y${mesh}.csv` };
  });
  write(
    'dataset.json',
    JSON.stringify({ inputs: [markup, 'b'], units: { value: 'K' }, levels: named }),
  );
  write('test.json', JSON.stringify({ levels: named.slice(1) }));
  const page = await open();
  const session = await page.createCDPSession();
  const data = { items: [], files: [folder], dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop'])
    await session.send('Input.dispatchDragEvent', { type, x: 300, y: 60, data });
  await page.waitForSelector('#own-field');
  await trained(page);
  assert.deepEqual(await rolesOf(page), {
    'rods/dataset.json': 'train',
    'rods/test.json': 'test',
    'rods.safetensors': 'shown',
  });
  assert.equal(await textOf(page, '#own-field >>> .name'), markup);
  assert.match(
    await textOf(page, '#tests'),
    /repeats 4 training runs.*Errors on rods\/test\.json.*\d K/,
  );
  await page.click('#validate');
  await waitForText(page, '#validation', /4 runs at mesh 16.*Coarse runs alone.*Fine runs alone/);
  assert.equal(await page.$('main >>> img'), null);

  const downloads = await site.browser.target().createCDPSession();
  await downloads.send('Browser.setDownloadBehavior', {
    behavior: 'allow',
    downloadPath: site.folder,
  });
  assert.match(await textOf(page, '#files'), /not downloaded/);
  await page.click('#download');
  const saved = join(site.folder, 'rods-packed.safetensors');
  for (let tries = 0; tries < 600 && !existsSync(saved); tries++) await sleep(100);
  const { values } = (await load(readFileSync(saved))).predict([0.5, 3]);
  assert.ok(Math.abs(values[3] - (9.5 + 1 / 16)) < 0.05);
  assert.doesNotMatch(await textOf(page, '#files'), /not downloaded/);
});

test('tables are found by their contents, and their roles can be changed and undone', async () => {
  const [first, second] = [runTable('april'), runTable('march', { shift: 0.03 })];
  const page = await open({ ...whole(first), ...whole(second), 'notes.txt': 'A fine mesh' });
  assert.deepEqual(await rolesOf(page), {
    'april.csv': 'train',
    'march.csv': '',
    'april.safetensors': 'shown',
  });
  await choose(page, 'march.csv', 'test');
  await linkHolds(page, 'test=march.csv');
  assert.match(await textOf(page, '#tests'), /^Test errorsErrors on march\.csv/);
  await choose(page, 'march.csv', 'train');
  await linkHolds(page, 'train=march.csv');
  assert.match(await textOf(page, '#standing'), /april.safetensors is not the model of these/);
  await choose(page, 'april.csv', 'test');
  await linkHolds(page, 'test=april.csv');
  assert.match(await textOf(page, '#tests'), /own training runs, so these errors are no test/);
  await back(page);
  await back(page);
  await settled(page);
  assert.match(await textOf(page, '#standing'), /trained on exactly these training runs\.$/);
});

test('single runs can be left out, or held out as a test', async () => {
  const page = await open(whole(runs));
  await page.click('.runs summary');
  await page.waitForSelector('.runs li');
  assert.match(await textOf(page, '.runs li'), /runs8_0\.csvMesh = 8, a = 0, b = 2/);
  await choose(page, 'fields/runs8_5.csv', 'unused');
  await choose(page, 'fields/runs16_1.csv', 'test');
  assert.equal(await textOf(page, '.runs summary'), '15 runs, 1 held out as a test, 1 not used');
  assert.equal(await page.$('#tests'), null, 'the model on show has seen that run');
  await page.click('#train');
  await trained(page);
  assert.match(await textOf(page, '#summary'), /13 runs.*left out as asked/);
  assert.match(await textOf(page, '#tests'), /held out.*161 run/);
});

test('runs that come after a model test it, whatever they are called', async () => {
  const page = await open(mine, whole(runTable('later', { labels: [16], shift: 0.03 })));
  assert.deepEqual(await rolesOf(page), { 'later.csv': 'test', 'mine.safetensors': 'shown' });
  assert.match(await textOf(page, '#tests'), /Errors on later\.csv/);
});

test('a model with its test table, and then the fields, is tested', async () => {
  const page = await open({ ...mine, ...tests.table });
  assert.match(await textOf(page, '[data-file="test.csv"] .problem'), /test16_0\.csv is not among/);
  assert.ok(await page.$eval('#own-field', (field) => !!field.prediction));
  await give(page, tests.fields);
  await waitForText(page, '#tests', /Errors on test\.csv/);
  assert.equal(await page.$('.problem'), null);
});

test('a model is validated only beside its own runs, and a study that has grown can be retrained', async () => {
  const page = await open({ ...whole(runs), ...mine });
  assert.match(
    await textOf(page, '#standing'),
    /mine.safetensors was trained on exactly these training runs\.$/,
  );
  await page.click('#validate');
  await openTab(page, 'part');
  await openTab(page, 'own');
  await waitForText(page, '#validation', /left out.*runs\.csv/);

  const grown = runTable('runs', { labels: [8, 16, 32] });
  await give(page, whole(grown));
  await settled(page);
  assert.match(await textOf(page, '#standing'), /is not the model of these training runs/);
  assert.equal(await page.$('#trust'), null);
  assert.equal(await textOf(page, '#train.primary'), 'Retrain');
  await page.click('#train');
  await trained(page);
  assert.match(await textOf(page, '#summary'), /19 runs/);
  assert.deepEqual(await rolesOf(page), {
    'runs.csv': 'train',
    'mine.safetensors': '',
    'runs.safetensors': 'shown',
  });
});

test('an old test table does not block a new study', async () => {
  const page = await open(runTable('test', { header: 'p,q', folder: 'old' }).table, whole(runs));
  await trained(page);
  assert.match(await textOf(page, '[data-file="test.csv"] .problem'), /not among the files/);
});

test('new files keep an unsaved model, and only a yes removes it', async () => {
  const page = await open(whole(runs));
  const digest = () => page.$eval('#own-field', (field) => field.model.info.dataDigest);
  const first = await digest();
  const other = await train(asFiles(whole(tests)), { fast: true, entry: 'test.csv' });
  site.dialogs.length = 0;
  await give(page, {
    'runs.safetensors': other.save(),
    ...whole(runTable('study', { shift: 0.01 })),
  });
  await settled(page);
  assert.notEqual(await digest(), first);
  await choose(page, 'runs.safetensors', 'shown');
  assert.equal(await digest(), first);

  site.confirms = false;
  await page.click('#clear');
  assert.equal(await digest(), first);
  site.confirms = true;
  await page.click('[aria-label="Remove runs-2.safetensors"]');
  await site.open('#task=own');
  assert.deepEqual(site.dialogs, ['confirm', 'beforeunload']);
});

test('a zip may part its folders with backslashes', async () => {
  const entries = Object.entries({ ...whole(runs), ...whole(tests), 'fields/': '' });
  const page = await open({
    'bar.zip': zipOf(
      Object.fromEntries(
        entries.map(([name, text]) => [`bar/${name}`.replaceAll('/', '\\'), text]),
      ),
    ),
  });
  await trained(page);
  assert.match(await textOf(page, '#tests'), /Errors on bar\.zip\/bar\/test\.csv/);
});

test('a corrupt model or a broken dataset gets a message and loses nothing', async () => {
  const page = await open(mine, { 'bad.safetensors': mine['mine.safetensors'].subarray(0, 200) });
  assert.match(await textOf(page, '.problem'), /^bad\.safetensors: \w+/);
  await give(page, {
    'dataset.json': '{"levels": [{"mesh": 8, "x": "gone.npy", "y": "gone.npy"}]}',
  });
  await settled(page);
  assert.match(await textOf(page, '.problem'), /gone\.npy/);
  await give(page, {
    'u.safetensors': (
      await train(
        study(() => [
          [0, 1],
          [2, 3],
        ]),
        { fast: true },
      )
    ).save(),
  });
  await settled(page);
  await drag(page, '#own-field >>> [type=range]', 0.5, 0.2);
  assert.equal((await pixelAt(page, '#own-field', 0.5, 0.5))[3], 255);
});

test('files may be chosen one folder at a time, and messages name them as they are', async () => {
  const bare = Object.entries({ ...runs.fields, 'fields/runs8_3.csv': 'x,T\n0,1\n1,nan\n2,1' });
  const page = await open(runs.table);
  assert.match(await textOf(page, '.problem'), /runs8_0\.csv is not among/);
  await give(page, Object.fromEntries(bare.map(([name, text]) => [name.split('/')[1], text])));
  await settled(page);
  assert.match(await textOf(page, '.problem'), /fields.runs8_3\.csv.*tick "Leave out/);
  assert.doesNotMatch(await textOf(page, '.problem'), /--|levels\[/);
  await page.click('#drop-nonfinite');
  await trained(page);
  assert.match(await textOf(page, '#summary'), /14 runs/);
});
