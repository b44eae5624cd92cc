// Every page: for axe-core, by keyboard, and in Firefox.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { launch, openPage } from '../support/browser.mjs';
import { assertAccessible, assertReachable } from './access.mjs';
import {
  back,
  give,
  laptop,
  linkHolds,
  openTab,
  phone,
  roleOf,
  runTable,
  settled,
} from './site.mjs';
import { shownError, smallHeat, trained, useSite, whole } from './site.mjs';
import { pixelAt, retype, textOf, waitForSolid, waitForText } from './support.mjs';

const site = useSite();
const files = {
  ...whole(runTable('runs')),
  ...whole(runTable('test', { labels: [16], shift: 0.03 })),
};

const pages = {
  'a task': [`${smallHeat}&validate=1&added=64,0.5;16,0.5,-0.5,0.05&colour=red`],
  'the part': [
    '#task=part&compare=side&deform=U&slice-axis=2&inputs=10,35,9,5000,0',
    (page) => waitForText(page, 'ifc-field >>> .quantities', /MPa/),
  ],
  'your data, empty': ['#task=own'],
  'your data': [
    '#task=own',
    async (page) => {
      await give(page, { ...files, 'bad.safetensors': 'no' });
      await trained(page);
      for (const control of ['.runs summary', '#results summary', '#validate'])
        await page.click(control);
    },
  ],
  'the dashboard': ['dashboard/', (page) => waitForText(page, '#peak', /\d/)],
};

for (const [name, [link, prepare]] of Object.entries(pages)) {
  test(`${name}: axe-core finds no serious fault, and Tab reaches every control`, async () => {
    const page = await site.open(link);
    await prepare?.(page);
    await settled(page);
    await assertReachable(page);
    for (const viewport of [laptop, phone]) {
      await page.setViewport(viewport);
      await assertAccessible(page);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), viewport.width);
    }
  });
}

test('the keyboard alone changes tab, trains and compares', async () => {
  const page = await site.open(smallHeat);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await trained(page);
  await page.focus('#grow');
  await press('Enter');
  await page.waitForSelector('#gain');
  assert.equal(await page.evaluate(() => document.activeElement.id), 'grow');
  await site.open('#task=own');
  await press('Tab', 'ArrowLeft');
  await waitForSolid(page, '#part-field');
  await page.focus('ifc-field >>> [aria-label=Compare] :checked');
  await press('ArrowRight', 'ArrowRight');
  await linkHolds(page, 'compare=difference');
});

test('the main flows pass in Firefox', async (t) => {
  const firefox = await launch('firefox');
  t.after(() => firefox.close());
  const { page, errors } = await openPage(firefox, `${site.server.url}/${smallHeat}`);
  await page.waitForSelector('#training');
  await trained(page);
  await page.focus('#mesh [type=range]');
  await page.keyboard.press('Home');
  await waitForText(page, '#mesh-note', /Trained on 16 runs/);
  assert.ok((await shownError(page)) < 10);
  assert.equal((await pixelAt(page, '#surrogate', 0.5, 0.5))[3], 255);
  await linkHolds(page, 'mesh=8');
  await back(page);
  await waitForText(page, '#mesh-note', /Never trained/);
  await page.click('#grow');
  await waitForText(page, '#gain', /% → /);

  await openTab(page, 'part');
  await waitForSolid(page, '#part-field');
  await page.click('ifc-field >>> [aria-label=Compare] [value=side]');
  await retype(page, 'ifc-field >>> [aria-label^="Hole radius"][type=number]', '8');
  await waitForText(page, 'ifc-field >>> .quantities', /MPa.*Reference [\d.]+ MPa, \+/);
  assert.ok(
    (await page.$eval('ifc-field', async (field) => (await field.file('picture')).size)) > 20_000,
  );

  await openTab(page, 'own');
  await give(page, files);
  await trained(page);
  assert.match(await textOf(page, '#tests'), /Errors on test\.csv/);
  await page.select(roleOf('test.csv'), 'train');
  await waitForText(page, '#standing', /is not the model of these/);
  assert.deepEqual(errors, []);
});
