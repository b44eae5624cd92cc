// The element's names, units and warnings, its comparison of designs, and what it saves.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, test } from 'node:test';
import { frames, useSite } from './site.mjs';
import {
  command,
  modelFile,
  plateWithHole,
  pointOn,
  ramp,
  range,
  retype,
  study,
} from './support.mjs';
import { textOf, waitFor, waitForText } from './support.mjs';

const site = useSite();
const inside = (selector) => `ifc-field >>> ${selector}`;
const textsOf = (selector) =>
  site.page.$$eval(inside(selector), (all) => all.map((node) => node.textContent));

before(async () => {
  const coords = plateWithHole(10);
  const onPlate = ([a, b], mesh) => coords.map(([, y]) => a + b * y + 1 / mesh);
  const history = ([a, b], mesh) => [
    'time,T [K]',
    ...range(9).map((t) => `${t},${a + b * t + 1 / mesh}`),
  ];
  const runs = study(history).levels.flatMap(({ mesh, x, y }) =>
    x.map((row, n) => [[...row, mesh, `${mesh}_${n}.csv`], y[n]]),
  );
  const studies = {
    ramp: study(ramp, {
      inputs: ['angle [deg]', '=b'],
      units: { value: 'K' },
      titles: { value: 'Heat' },
    }),
    plate: study(onPlate, { level: { coords } }),
    forces: study(([a, b]) => [a + b, a * b], {
      channels: ['lift [N]', 'drag'],
      units: { drag: 'kN' },
    }),
    history: [
      { name: 'runs.csv', data: ['a,b,mesh,file', ...runs.map(([row]) => row)].join('\n') },
      ...runs.map(([row, lines]) => ({ name: row[3], data: lines.join('\n') })),
    ],
  };
  for (const [name, dataset] of Object.entries(studies))
    site.overrides[`/${name}`] = await modelFile(dataset);
});

async function show(attributes) {
  site.overrides['/page.html'] =
    `<!doctype html><script type="module" src="ifc-surrogate/element.js"></script><ifc-field ${attributes}></ifc-field>`;
  const page = await site.open('page.html');
  await page.waitForFunction(() => document.querySelector('ifc-field').prediction);
  await frames(page);
  return page;
}

const fileText = (kind) =>
  site.page.$eval('ifc-field', async (field, own) => (await field.file(own)).text(), kind);

async function valueAt(u, v) {
  await site.page.mouse.move(...(await pointOn(site.page, inside('.frame'), u, v)));
  return parseFloat(
    /= (\S+) K/.exec(await textOf(site.page, inside('.readout')))[1].replace('−', '-'),
  );
}

test('a name matches without its unit, and the sliders go on from there', async () => {
  const page = await show(`src="ramp" inputs='{"Angle": 0.2, "=b": 3}'`);
  await retype(page, inside('[aria-label="=b, exact value"]'), '2.5');
  assert.deepEqual(await page.$eval('ifc-field', (field) => field.inputs), {
    'angle [deg]': 0.2,
    '=b': 2.5,
  });
  assert.equal((await textsOf('.slider .name'))[0], 'Angle [deg]');
});

test('tiles have their units, and a column called time keeps its name', async () => {
  await show('src="forces" inputs="0.5,3"');
  assert.match((await textsOf('.scalar')).join(), /^Lift3\.\d+ N.*,Drag1\.\d+ kN/);
  await show('src="history"');
  assert.deepEqual((await textsOf('.plot .title')).sort(), ['T [K]', 'Time']);
});

test('a probe outside the part has a warning, and one inside has none', async () => {
  const page = await show('src="plate" quantities="probe(0.1, 0.1)"');
  await waitForText(page, inside('.quantities'), /±/);
  assert.deepEqual(await textsOf('.warning p'), []);
  await show('src="plate" quantities="probe(2, 0.5)"');
  await waitForText(page, inside('.warning'), /outside/);
});

const skip = !existsSync(command) && 'the ifc command is not built';
test("the warnings are the command's, word for word", { skip }, async () => {
  const [file, probe] = [join(site.folder, 'plate.safetensors'), 'probe(2, 0.5)'];
  writeFileSync(file, site.overrides['/plate']);
  const query = ['predict', file, '--at', '7,3', '--mesh', '2', '--quantity', probe];
  const { stderr } = spawnSync(command, query, { encoding: 'utf8' });
  const warnings = [...stderr.matchAll(/warning: (.*)/g)].map(([, text]) => text);
  assert.equal(warnings.length, 3, stderr);
  const page = await show(`src="plate" inputs="7,3" mesh="2" quantities="${probe}"`);
  await waitForText(page, inside('.quantities'), /±/);
  assert.deepEqual(await textsOf('.warning p'), warnings);
});

test('two designs share one colour scale, or show as their difference', async () => {
  const page = await show('src="ramp" inputs="0.2,3" quantities="max()"');
  await page.click(inside('[aria-label=Compare] label:has([value=side])'));
  await retype(page, inside('[aria-label^="Angle"][type=number]'), '0.9');
  await waitForText(page, inside('.quantities'), /3\.96/);
  assert.equal(await page.$eval('ifc-field', (field) => field.reference['angle [deg]']), 0.2);
  const [own, theirs] = await textsOf('.heading');
  assert.match(`${own} | ${theirs}`, /0\.9 deg.* \| Reference.*0\.2 deg/);
  const [first, second] = await textsOf('.plot > svg:last-of-type');
  assert.equal(first, second);

  await page.click(inside('[aria-label=Compare] label:has([value=difference])'));
  await frames(page);
  assert.equal((await textsOf('.pane')).length, 1);
  for (const v of [0.2, 0.8]) assert.ok(Math.abs((await valueAt(0.5, v)) - 0.7) < 0.02);
});

test('the numbers and the field are saved as text that no spreadsheet runs', async () => {
  const page = await show('src="ramp" inputs="7,3" reference="0.5,3" quantities="max()"');
  await waitForText(page, inside('.quantities'), /±/);
  const numbers = await fileText('numbers');
  assert.match(
    numbers,
    /^name,unit,value,95% band,reference,its 95% band\nAngle,deg,7,,0\.5,\n'=b,,3,/,
  );
  assert.match(numbers, /\nmax\(\),K,[\d.]+,[\d.e-]+,3\.56[\s\S]*\nwarning,,.*outside/);
  const [header, ...rows] = (await fileText('field')).trim().split('\n');
  assert.match(header, /Heat \[K\],std\. deviation \[K\],reference Heat \[K\]/);
  const values = await page.$eval('ifc-field', (field) => [...field.prediction.values]);
  assert.deepEqual(
    rows.map((row) => +row.split(',').at(-4)),
    values,
  );
});

test('the saved picture holds the field and its labels', async () => {
  const page = await show('src="ramp"');
  await waitFor(page, inside('.saving button'));
  const shares = await page.$eval('ifc-field', async (field) => {
    const image = await createImageBitmap(await field.file('picture'));
    const context = new OffscreenCanvas(image.width, image.height).getContext('2d');
    context.drawImage(image, 0, 0);
    const { data } = context.getImageData(0, 0, image.width, image.height);
    const found = { coloured: 0, ink: 0 };
    for (let i = 0; i < data.length; i += 4) {
      const [low, high] = [Math.min, Math.max].map((end) => end(data[i], data[i + 1], data[i + 2]));
      if (high - low > 40) found.coloured += 4 / data.length;
      else if (high < 150) found.ink += 4 / data.length;
    }
    return found;
  });
  assert.ok(shares.coloured > 0.2 && shares.ink > 2e-4 && shares.ink < 0.1, JSON.stringify(shares));
});
