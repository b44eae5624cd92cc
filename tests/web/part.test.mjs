// The demo's 3D part.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertPictureStays, back, frames, laptop, linkHolds, openTab, phone } from './site.mjs';
import { shareInView, useSite } from './site.mjs';
import { pointOn, retype, textOf, waitFor, waitForText } from './support.mjs';

const site = useSite();
const inside = (selector) => `#part-field >>> ${selector}`;
const box = (name) => inside(`[aria-label^="${name}"][type=number]`);

async function open(settings = '', viewport = laptop) {
  const page = await site.open(`#task=part${settings}`, viewport);
  await waitFor(page, inside('.mark'));
  await waitForText(page, inside('.quantities'), /MPa/);
  await frames(page);
  return page;
}

/** Of the drawn solid: its pixels, how many lie on the canvas's edge, and its darkest luminance. */
const solidOf = (page) =>
  page.$eval(inside('canvas.field'), (canvas) => {
    const { width, height } = canvas;
    const { data } = canvas.getContext('2d').getImageData(0, 0, width, height);
    const found = { area: 0, onEdge: 0, darkest: 255, sum: 0 };
    for (let pixel = 0; pixel < width * height; pixel++) {
      const [red, green, blue, alpha] = data.subarray(4 * pixel);
      if (alpha < 255) continue;
      const [x, y] = [pixel % width, Math.floor(pixel / width)];
      found.area++;
      found.sum += red + green;
      found.onEdge += x === 0 || y === 0 || x === width - 1 || y === height - 1;
      found.darkest = Math.min(found.darkest, 0.2126 * red + 0.7152 * green + 0.0722 * blue);
    }
    return found;
  });

test('every number has a unit and a title, and the clamp and the loads are drawn', async () => {
  const page = await open();
  const names = await page.$$eval(inside('.slider .name'), (all) =>
    all.map((name) => name.textContent),
  );
  assert.deepEqual(names, [
    'Hole radius [mm]',
    'Hole position [mm]',
    'Thickness [mm]',
    'Pull [N]',
    'Lift [N]',
    'Element size [mm]',
  ]);
  assert.match(
    await textOf(page, inside('.plot')),
    /x \[mm\].*y \[mm\].*z \[mm\].*Axial stress \[MPa\]/,
  );
  assert.match(
    await textOf(page, inside('.quantities')),
    /^Peak axial stress[\d.]+ MPa.*Largest displacement[\d.]+ mm/,
  );
  assert.match(
    await textOf(page, inside('.peak')),
    /^Axial stress: peak [\d.]+ MPa at x = [\d.]+ mm/,
  );
  await page.mouse.move(...(await pointOn(page, inside('.frame'), 0.7, 0.6)));
  assert.match(
    await textOf(page, inside('.readout')),
    /^Axial stress = [\d.]+ MPa ± .*\nx = [\d.]+ mm/,
  );
  assert.doesNotMatch(await textOf(page, inside('.layout')), /_|spacing/);

  await retype(page, box('Lift'), '-300');
  const marks = await page.$$eval(inside('.mark'), (all) => all.map((mark) => mark.textContent));
  assert.deepEqual(marks, ['Clamped', 'Pull 5000 N', 'Lift 300 N']);
  assert.equal((await page.$$(inside('.plot :is(.support, path.line)'))).length, 3);
  await page.click(inside('[aria-label=View] label:last-child'));
  assert.match(
    await textOf(page, inside('.peak')),
    /^Axial stress, std. deviation: peak [\d.]+ MPa/,
  );
});

test('its link holds the design and the view, and Back undoes each', async () => {
  const page = await open();
  const first = await solidOf(page);
  await retype(page, box('Thickness'), '7');
  await linkHolds(page, 'inputs=6.5,35,7,');
  const top = await page.$eval('#part-field', ({ prediction }) =>
    Math.max(...prediction.coords.values.filter((_, i) => i % 3 === 2)),
  );
  assert.ok(Math.abs(top - 7) < 0.05);
  await page.focus(inside('.plot'));
  await page.keyboard.press('a');
  await linkHolds(page, 'camera=');
  await frames(page);
  const [turned, link] = [await solidOf(page), await page.evaluate(() => location.hash)];
  await openTab(page, 'own');
  await linkHolds(page, 'task=own');
  for (let step = 0; step < 3; step++) await back(page);
  await waitFor(page, inside('.mark'));
  await waitForText(page, inside('.quantities'), /MPa/);
  await frames(page);
  assert.deepEqual(await solidOf(page), first);
  assert.deepEqual(await solidOf(await open(link.replace('#task=part', ''))), turned);

  await open('&channel=heat&radius=5');
  assert.match(
    await textOf(page, inside('.warning')),
    /no setting called "radius".*channel="heat" cannot be used/,
  );
});

test('a deformed part stays in the picture, whichever way it is turned', async () => {
  for (const camera of ['1,0,0,0,0', '1,0,0,1.05,0.9']) {
    const page = await open(`&inputs=9,25,6,8000,600&deform=U&deform-scale=1000&camera=${camera}`);
    const { area, onEdge } = await solidOf(page);
    assert.ok(area > 5000 && onEdge === 0, `${onEdge} of ${area}`);
  }
});

test("the peak's marker is hidden behind the solid, and says so", async () => {
  const seen = [];
  // With this lift the peak is on one side of the hole, whose wall faces one way.
  for (const turn of [0, Math.PI]) {
    const page = await open(`&inputs=6.5,35,9,5000,-500&camera=1,0,0,${turn},0`);
    seen.push(await page.$eval(inside('.summit'), (mark) => !mark.hidden));
    assert.equal((await textOf(page, inside('.peak'))).endsWith('(hidden)'), !seen.at(-1));
  }
  assert.deepEqual(seen, [true, false]);
});

test('a cut starts in the middle of the part as it now is', async () => {
  const page = await open('&inputs=6.5,35,6,5000,0');
  const { area } = await solidOf(page);
  await page.click(inside('[aria-label=Cut] label:last-child'));
  assert.ok(Math.abs((await page.$eval('#part-field', (field) => field.cut)) - 3) < 0.01);
  await frames(page);
  assert.ok((await solidOf(page)).area < area);
});

test('a shape that folds is not drawn, but one a little outside the runs is', async () => {
  const page = await open();
  await retype(page, box('Hole radius'), '-5');
  assert.match(await textOf(page, inside('.message')), /fold over itself/);
  assert.match(await textOf(page, inside('.warning')), /radius = -5 mm \(trained from 4 to 9\)/);
  assert.ok(await page.$eval(inside('.frame'), (frame) => !frame.checkVisibility()));
  for (const radius of ['3', '10.5']) {
    await retype(page, box('Hole radius'), radius);
    assert.equal(await textOf(page, inside('.message')), '');
    assert.match(await textOf(page, inside('.warning')), /outside the trained ranges/);
  }
});

test('a lost WebGL context is replaced', async () => {
  const watch = await site.page.evaluateOnNewDocument(() => {
    const { getContext } = HTMLCanvasElement.prototype;
    window.contexts = [];
    HTMLCanvasElement.prototype.getContext = function (type) {
      const context = getContext.call(this, type);
      if (type === 'webgl2') window.contexts.push(context);
      return context;
    };
  });
  const page = await open();
  await page.removeScriptToEvaluateOnNewDocument(watch.identifier);
  const before = await solidOf(page);
  await page.evaluate(() => window.contexts[0].getExtension('WEBGL_lose_context').loseContext());
  for (const radius of ['5', '6.5']) await retype(page, box('Hole radius'), radius);
  assert.deepEqual(await page.evaluate(() => window.contexts.map((gl) => gl.isContextLost())), [
    true,
    false,
  ]);
  assert.deepEqual(await solidOf(page), before);
});

test('on a laptop the figures are above the fold, and the keys are named', async () => {
  const page = await open();
  assert.equal(await shareInView(page, inside('.figure')), 1);
  assert.match(await textOf(page, '#part'), /W, A, S or D/);
  await page.keyboard.press('Tab');
  await page.focus(inside('.plot'));
  assert.match(
    await page.$eval(inside('.help'), (help) => help.checkVisibility() && help.textContent),
    /W A S D turns/,
  );
});

test('every control keeps the picture in view, on a laptop and a phone', async () => {
  for (const viewport of [laptop, phone]) {
    const page = await open('&deform=U&slice-axis=0', viewport);
    await assertPictureStays(page, inside('.controls :is(input, select, button)'), inside('.plot'));
  }
});

test('low deviations stand out from a dark page', async () => {
  await site.page.emulateMediaFeatures([{ name: 'prefers-color-scheme', value: 'dark' }]);
  const page = await open('&view=std');
  const card = await page.$eval(
    '#part',
    (own) => getComputedStyle(own).backgroundColor.match(/\d+/g)[1],
  );
  assert.ok((await solidOf(page)).darkest > 1.3 * card);
  await page.emulateMediaFeatures();
});

for (const [path, retry] of [
  ['/lug.safetensors', '#part .retry'],
  ['/ifc-surrogate/solid.js', inside('.retry')],
  ['/ifc-surrogate/analysis.js', inside('.retry')],
]) {
  test(`without ${path} a visitor can try again`, async () => {
    site.overrides[path] = null;
    const page = await site.open('#task=part');
    const button = await waitFor(page, retry);
    const text = await button.evaluate((own) => own.parentElement.innerText);
    assert.match(text, /could not be loaded/);
    assert.doesNotMatch(text, /\.js|URL|http/);
    delete site.overrides[path];
    await button.click();
    await waitFor(page, inside('.mark'));
    await waitForText(page, inside('.quantities'), /MPa/);
    assert.match(site.errors.splice(0).join(), /404/);
  });
}
