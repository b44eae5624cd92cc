// The element on a transient.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, afterEach, before, test } from 'node:test';
import { checkout, launch, openPage, serve } from '../support/browser.mjs';
import { drag, modelFile, packageFiles, pixelAt, pointOn, ramp, range } from './support.mjs';
import { strictPolicy, study, textOf, waitForText } from './support.mjs';

const times = range(9).map((k) => k / 4);
/** It rises from 0 in proportion to the time. */
const growing = (x, mesh) => times.map((t) => ramp(x, mesh).map((row) => row.map((u) => u * t)));
const files = packageFiles();
const inside = (selector) => `ifc-field >>> ${selector}`;
let server, browser, page, errors;

before(async () => {
  const level = { times, axes: ['y', 'x'], extent: [0, 1, 0, 2] };
  files['/series'] = await modelFile(study(growing, { level, timeUnit: 's' }));
  files['/steady'] = await modelFile(study(ramp));
  server = await serve(join(checkout, 'tests/web'), { files, headers: strictPolicy });
  browser = await launch();
});
afterEach(async () => {
  assert.deepEqual(errors, []);
  await page.close();
});
after(() => Promise.all([browser?.close(), server?.close()]));

async function open(attributes, viewport) {
  files['/index.html'] = `<!doctype html><meta name="viewport" content="width=device-width">
    <script type="module" src="ifc-surrogate/element.js"></script><ifc-field ${attributes}></ifc-field>`;
  server.requests.length = 0;
  ({ page, errors } = await openPage(browser, server.url, viewport));
  await settled();
}

const settled = () =>
  page.waitForFunction(
    (field) => (field = document.querySelector('ifc-field')).prediction || field.error,
  );
const get = (name) => page.$eval('ifc-field', (field, key) => field[key], name);
const set = (given) =>
  page.$eval('ifc-field', (field, own) => void Object.assign(field, own), given);
const top = () => page.$eval('ifc-field', (field) => field.prediction.values.at(-1));
const near = (value, truth) =>
  assert.ok(Math.abs(value - truth) < 0.05, `${value} is not ${truth}`);
const frames = (count) =>
  page.evaluate(async (left) => {
    while (left-- > 0) await new Promise(requestAnimationFrame);
  }, count);

test('the slider picks an instant, under colours that keep still', async () => {
  await open('src="series" quantities="top = max(); when(top > 3.5625)"');
  near(await top(), 2 * 3.5625);
  await waitForText(page, inside('[part=quantities]'), /top7\.1.*when\(top > 3.5625\)(1|0\.99)/);
  const hottest = await pixelAt(page, 'ifc-field', 0.5, 0);
  await drag(page, inside('[type=range][aria-label="Time [s]"]'), 0.9, 0.5);
  near(await get('time'), 1);
  near(await top(), 3.5625);
  assert.notDeepEqual(await pixelAt(page, 'ifc-field', 0.5, 0), hottest);
  await waitForText(page, inside('[part=quantities]'), /top3\.5/);

  await set({ time: 2.5 });
  assert.match(await textOf(page, inside('[part=warning]')), /1 time past the end.*span 0 to 2/);
});

test('it plays and pauses, and nothing moves on a phone', async () => {
  await open('src="series" play="20"', { width: 390, height: 720, isMobile: true });
  const layout = () =>
    page.$$eval(inside('[part]'), (parts) => parts.map((part) => part.offsetTop));
  const before = await layout();
  await page.waitForFunction(() => document.querySelector('ifc-field').time < 1);
  const start = await get('time');
  await frames(5);
  assert.ok((await get('time')) > start);
  assert.deepEqual(await layout(), before);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);

  await page.click(inside('[aria-label=Pause]'));
  const paused = await get('time');
  await frames(5);
  assert.deepEqual([await get('time'), await get('play')], [paused, 0]);
  await page.click(inside('[aria-label=Play]'));
  await frames(5);
  assert.ok((await get('time')) > paused);
  assert.equal(await get('play'), 20);

  await page.$eval('ifc-field', (field) => (window.field = field).remove());
  const left = await page.evaluate(() => window.field.time);
  await frames(5);
  assert.equal(await page.evaluate(() => window.field.time), left);
});

test('somebody who asks for less motion starts it by hand', async () => {
  await open('src="series"');
  await page.emulateMediaFeatures([{ name: 'prefers-reduced-motion', value: 'reduce' }]);
  await set({ play: 6 });
  await frames(5);
  assert.equal(await get('time'), undefined);
  await page.click(inside('[aria-label=Play]'));
  await page.waitForFunction(() => document.querySelector('ifc-field').time > 0);
});

test("a click moves the probe, whose history is in the model's own place", async () => {
  await open('src="series" extent="10 11, 0 2" probe="10, 2"');
  const ticks = () =>
    page.$$eval(inside('.history text'), (all) => all.map((text) => Number(text.textContent) || 0));
  assert.match(await textOf(page, inside('.history')), /At y = 10, x = 2, .*Time \[s\]/);
  assert.ok(await page.$(inside('.history .band')));
  assert.equal(Math.max(...(await ticks())), 2);
  await page.mouse.click(...(await pointOn(page, inside('.frame'), 0.01, 0.01)));
  assert.equal(await get('probe'), '11,0');
  assert.ok(Math.max(...(await ticks())) >= 5);

  await set({ probe: 'none' });
  assert.equal(await page.$(inside('.history:not([hidden])')), null);
  await set({ probe: '1' });
  assert.match(await textOf(page, inside('[part=message]')), /probe="1" .* 2 coordinates/);
});

test('a probe outside the domain is flagged', async () => {
  await open('src="series" probe="0.5, 2"');
  assert.equal(await textOf(page, inside('[part=warning]')), '');
  await set({ probe: '0.5, 2.5' });
  assert.match(await textOf(page, inside('[part=warning]')), /1 point outside the domain/);
});

test('a steady model needs no code for time, and says that it has none', async () => {
  await open('src="steady"');
  assert.ok(!server.requests.some((path) => path.endsWith('transient.js')));
  assert.equal(await page.$(inside('[part=time]')), null);
  await set({ time: 1 });
  assert.match(await textOf(page, inside('[part=message]')), /time="1" .* series of fields/);
});

test('the tutorial copies the files that its page needs, and their lack is named', async () => {
  const tutorial = readFileSync(join(checkout, 'docs/tutorial-transient.md'), 'utf8');
  const copied = /dist\/\{(.*)\}\.js/.exec(tutorial)[1].split(',');
  await open('src="series" quantities="max()"');
  await waitForText(page, inside('[part=quantities]'), /±/);
  const fetched = server.requests.flatMap((path) => /(\w+)\.js$/.exec(path)?.[1] ?? []);
  assert.deepEqual(fetched.sort(), copied.sort());

  delete files['/ifc-surrogate/transient.js'];
  await page.reload();
  await waitForText(page, inside('[part=message]'), /needs transient.js, beside index.js/);
  Object.assign(files, packageFiles());
  assert.match(errors.splice(0).join(), /404/);
});
