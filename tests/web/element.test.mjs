import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, afterEach, before, test } from 'node:test';
import { checkout, launch, openPage, serve } from '../support/browser.mjs';
import { meshStudies } from './meshes.mjs';
import { drag, markup, modelFile, packageFiles, pixelAt, plateWithHole } from './support.mjs';
import {
  pointOn,
  ramp,
  range,
  retype,
  strictPolicy,
  study,
  textOf,
  waitForSolid,
  waitForText,
} from './support.mjs';

const plate = plateWithHole(10);
const onNodes = (coords) =>
  study(([a, b], mesh) => coords.map((node) => a + b * node.at(-1) + 1 / mesh), {
    level: { coords },
  });
const studies = {
  ramp: study(ramp),
  cells: study(ramp, { centering: 'cell' }),
  named: study((x, mesh) => [ramp(x, mesh), ramp([100, 0], mesh)], {
    inputs: [markup, 'b'],
    channels: ['u', markup],
  }),
  line: study(([a, b], h) => range(9).map((i) => a + b * i + h), {
    kind: 'spacing',
    labels: [0.2, 0.1],
  }),
  scalars: study(([a, b]) => [a + b, 101325 + a], { channels: ['lift', 'pressure'], labels: [8] }),
  volume: study((x, mesh) => range(3).map((layer) => ramp([10 * layer, x[1]], mesh))),
  plate: onNodes(plate),
  counted: study((x) => ramp(x, 4), { labels: [125000, 1000000] }),
  large: study(([a]) => range(230).map((row) => range(230).map(() => Math.sin(a + row / 50)))),
  ...meshStudies,
};

const files = {
  ...packageFiles(),
  '/index.html': '<!doctype html><script type="module" src="ifc-surrogate/element.js"></script>',
};
let server, browser, page, errors;

before(async () => {
  for (const [name, dataset] of Object.entries(studies))
    files[`/${name}`] = await modelFile(dataset);
  files['/cut'] = files['/ramp'].subarray(0, -9);
  const policy = `${strictPolicy['content-security-policy']}; require-trusted-types-for 'script'`;
  server = await serve(join(checkout, 'tests/web'), {
    files,
    headers: { 'content-security-policy': policy },
  });
  browser = await launch();
  ({ page, errors } = await openPage(browser, server.url));
});
afterEach(() => assert.deepEqual(errors.splice(0), []));
after(() => Promise.all([browser?.close(), server?.close()]));

/** Puts a new element on the page as `field`, with its events' types gathered in `events`. */
function show(attributes) {
  return page.evaluate((given) => {
    const field = (window.field = document.createElement('ifc-field'));
    const events = (window.events = []);
    for (const [name, value] of Object.entries(given)) field.setAttribute(name, value);
    field.addEventListener('probe', ({ detail }) => (window.probe = detail));
    document.body.replaceChildren(field);
    return new Promise((resolve) => {
      for (const type of ['load', 'predict', 'input', 'change', 'error']) {
        field.addEventListener(type, () => (events.push(type), setTimeout(resolve)));
      }
    });
  }, attributes);
}

const inside = (selector) => `ifc-field >>> ${selector}`;
const slider = (name) => inside(`[type=range][aria-label="${name}"]`);
const box = (name) => inside(`[aria-label="${name}, exact value"]`);
const get = (name) => page.evaluate((key) => window.field[key], name);
const set = (properties) =>
  page.evaluate((given) => void Object.assign(window.field, given), properties);
const takeEvents = () => page.evaluate(() => window.events.splice(0));

const nextFrames = () =>
  page.evaluate(
    () => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))),
  );
/** Every seventh pixel's bytes. */
const canvasPixels = (on = page) =>
  on.$eval(inside('canvas.field'), (canvas) => [
    ...canvas
      .getContext('2d')
      .getImageData(0, 0, canvas.width, canvas.height)
      .data.filter((_, i) => i % 28 < 4),
  ]);

async function probeAt(u, v) {
  const point = await pointOn(page, inside('.frame'), u, v);
  await page.mouse.move(...point);
  return page.evaluate(() => window.probe);
}

test('draws the field upright, with the trained ranges and levels', async () => {
  await show({ src: 'ramp' });
  assert.deepEqual(await takeEvents(), ['load', 'predict']);
  const [top, bottom] = [
    await pixelAt(page, 'ifc-field', 0.5, 0),
    await pixelAt(page, 'ifc-field', 0.5, 0.99),
  ];
  assert.ok(top[1] > 220 && bottom[1] < 10, 'viridis runs from purple up to yellow');
  assert.deepEqual(
    await page.$$eval(inside('.controls > :not([hidden]) .end'), (all) =>
      all.map((end) => end.textContent),
    ),
    ['0', '1', '2', '4'],
  );
  assert.equal(await textOf(page, inside('.marks')), '816');
  await set({ origin: 'top' });
  assert.deepEqual(await pixelAt(page, 'ifc-field', 0.5, 0), bottom);
  await set({ transpose: true });
  assert.deepEqual(await pixelAt(page, 'ifc-field', 0.99, 0.5), top);
});

test('sliding predicts anew, and the pointer reads the value under it', async () => {
  await show({ src: 'ramp' });
  await takeEvents();
  await drag(page, slider('a'), 0.5, 0.8);
  const { a, b } = await get('inputs');
  assert.ok(Math.abs(a - 0.8) < 0.05 && b === 3);
  assert.deepEqual((await takeEvents()).slice(-3), ['predict', 'input', 'change']);
  const { position, value } = await probeAt(0.01, 0.01);
  assert.deepEqual(position, [1, 0]);
  assert.ok(Math.abs(value - (a + b + 1 / 16)) < 0.05);
  assert.match(
    await textOf(page, inside('.readout')),
    /^Value = 3\.\d+ ± .* \(95%\)\nAxis 1 = 0, Axis 0 = 1$/,
  );
});

test('the fidelity slider snaps to a trained level, and reports letting go', async () => {
  await show({ src: 'ramp', mesh: 9 });
  await drag(page, slider('Mesh'), 0.2, 0.505);
  assert.equal(await get('mesh'), 16);
  assert.equal((await takeEvents()).at(-1), 'change');
});

test('works by keyboard', async () => {
  await show({ src: 'ramp', mesh: 15.9 });
  await page.mouse.move(0, 0);
  await page.keyboard.press('Tab');
  for (const key of ['ArrowUp', ...Array(9).fill('ArrowLeft')]) await page.keyboard.press(key);
  assert.match(await textOf(page, inside('.readout')), /Axis 1 = 0, Axis 0 = 0\.\d+$/);
  for (const key of ['Tab', 'Tab', 'End', 'ArrowLeft']) await page.keyboard.press(key);
  assert.equal((await get('inputs')).a, 0.99);
  await page.focus(slider('Mesh'));
  await page.keyboard.press('ArrowRight');
  assert.equal(await get('mesh'), 16, 'a step stops at a trained level');
});

test('flags a query outside the trained range, and still answers it', async () => {
  await show({ src: 'ramp' });
  assert.equal(await textOf(page, inside('.warning')), '');
  await retype(page, box('b'), '9');
  await page.click(inside('.limit input'));
  assert.match(
    await textOf(page, inside('.warning')),
    /b = 9 \(trained from 2 to 4\).*beyond the trained mesh 8 to 16$/,
  );
  assert.ok(
    await page.evaluate(
      () => window.field.mesh === Infinity && window.field.prediction.values.every(Number.isFinite),
    ),
  );
});

test('the host drives it, with one prediction for changes made together', async () => {
  await show({ src: 'ramp', 'hide-controls': '', inputs: '0.2, 2.5' });
  assert.equal(await page.$(inside('.controls')), null);
  await takeEvents();
  await set({ inputs: { b: 3.5 }, mesh: 12, shape: '5x7', colormap: 'greys' });
  assert.deepEqual(await takeEvents(), ['predict']);
  const [shown, direct] = await page.evaluate(() =>
    [
      window.field.prediction,
      window.field.model.predict([0.5, 3.5], {
        mesh: 12,
        shape: [5, 7],
        out: new Float64Array(35),
      }),
    ].map(({ values }) => [...values]),
  );
  assert.deepEqual(shown, direct);
});

test('a bad attribute gets a message that names it, until it is corrected', async () => {
  await show({ src: 'ramp' });
  const faults = {
    inputs: '{"c": 1}',
    spacing: 0.1,
    mesh: 'fine',
    shape: '9999x9999',
    channel: 'p',
    colormap: 'x',
    extent: '1',
  };
  for (const [name, value] of Object.entries(faults)) {
    await set({ [name]: value });
    assert.match(await textOf(page, inside('.message')), new RegExp(`^${name}=.*give`));
    assert.equal(await get('prediction'), undefined);
    await set({ [name]: null });
    assert.equal(await textOf(page, inside('.message')), '');
  }
});

test('shows that it is loading, refuses a corrupt model, and recovers', async () => {
  await show({ src: 'cut' });
  assert.deepEqual(await takeEvents(), ['error']);
  assert.match(await textOf(page, inside('.message.error')), /cut: \w+/);
  const whileLoading = await page.evaluate(async () => {
    window.field.src = 'ramp?again';
    await Promise.resolve();
    return window.field.shadowRoot.querySelector('.message').textContent;
  });
  assert.equal(whileLoading, 'Loading the model…');
  await page.waitForFunction(() => window.field.prediction && !window.field.error);
});

test('names that are HTML stay text, and channels and the deviation can be chosen', async () => {
  await show({ src: 'named', inputs: '7, 3' });
  assert.equal(await textOf(page, inside('.name')), markup);
  assert.ok((await textOf(page, inside('.warning'))).includes(`with ${markup} = 7`));
  await set({ inputs: null });
  await page.click(inside('[aria-label=Channel] label:last-child'));
  assert.equal(await get('channel'), markup);
  const mean = await probeAt(0.3, 0.3);
  assert.ok(Math.abs(mean.value - 100) < 0.2);
  await page.click(inside('[aria-label=View] label:last-child'));
  assert.equal((await probeAt(0.3, 0.3)).value, mean.std);
  assert.equal(await page.$(inside('img, b')), null);
  assert.equal(await page.evaluate(() => window.injected), undefined);
});

test('draws a line with its band, scalars, cells and slices', async () => {
  await show({ src: 'line', spacing: 0.15 });
  assert.equal((await page.$$(inside('path:is(.line, .band)'))).length, 2);
  assert.ok(await page.$(slider('Element size')));

  await show({ src: 'scalars' });
  assert.match(await textOf(page, inside('.scalars')), /^Lift3\.[45].*Pressure101325\.[45]/);
  assert.equal(await page.$(slider('Mesh')), null, 'one level has no fidelity to choose');

  await show({ src: 'cells' });
  assert.deepEqual((await probeAt(0.01, 0.99)).position, [1 / 32, 1 / 32]);

  await show({ src: 'volume' });
  await drag(page, slider('Cut at Axis 0'), 0.5, 0.99);
  const { position, value } = await probeAt(0.01, 0.99);
  assert.deepEqual(position, [1, 0, 0]);
  assert.ok(Math.abs(value - 20) < 0.2);
});

test('a logarithmic scale moves the colours and the line, and reads out the same values', async () => {
  await show({ src: 'ramp' });
  const [colour, probe] = [await pixelAt(page, 'ifc-field', 0.5, 0.5), await probeAt(0.5, 0.5)];
  await set({ scale: 'log' });
  assert.ok((await pixelAt(page, 'ifc-field', 0.5, 0.5))[1] > colour[1] + 15);
  assert.ok(Math.abs((await probeAt(0.501, 0.5)).value / probe.value - 1) < 1e-9);

  const line = () => page.$eval(inside('path.line'), (path) => path.getAttribute('d'));
  await show({ src: 'line', extent: '1 100' });
  const drawn = [await line()];
  for (const change of [{ scale: 'log' }, { axisScale: 'log' }]) {
    await set(change);
    drawn.push(await line());
  }
  assert.equal(new Set(drawn).size, 3);
  assert.match(await textOf(page, inside('.plot')), /125102050100/);
});

test('draws unstructured meshes, with their holes open', async () => {
  await show({ src: 'plate' });
  assert.equal((await pixelAt(page, 'ifc-field', 0.5, 0.5))[3], 0);
  assert.equal((await pixelAt(page, 'ifc-field', 0.1, 0.5))[3], 255);
  assert.deepEqual((await probeAt(0.1, 0.1)).position, [0.1, 0.9]);
  assert.equal(await probeAt(0.5, 0.5), null);
});

test('a mesh is drawn from its cells, and keeps its proportions on a grid', async () => {
  server.requests.length = 0;
  const proportions = () =>
    page.$eval(inside('.frame'), (frame) => frame.clientWidth / frame.clientHeight);
  await show({ src: 'duct' });
  assert.equal(await probeAt(8.5 / 16, 2.5 / 4), null, 'the missing cell');
  assert.deepEqual((await probeAt(0.99, 0.01)).position, [4, 1]);
  await set({ shape: '9x9' });
  assert.ok(Math.abs((await proportions()) - 4) < 0.1);
  assert.deepEqual((await probeAt(0.99, 0.01)).position, [4, 1]);
  assert.match(await textOf(page, inside('.readout')), /\nx = 4, y = 1$/);
  assert.match(await textOf(page, inside('.peak')), /^Value: peak 3\.5\d* at x = [\d.]+, y = 1$/);
  assert.deepEqual(
    await page.$$eval(inside('text.title'), (all) => all.map((t) => t.textContent)),
    ['x', 'y', 'Value'],
  );
  await set({ view: 'std' });
  assert.match(await textOf(page, inside('.plot')), /std\. deviation/);
  assert.deepEqual(server.requests, ['/duct'], 'no 3D code is fetched');
});

test('a map zooms about the pointer, pans, and goes back', async () => {
  await show({ src: 'ramp' });
  const before = await probeAt(0.8, 0.2);
  await page.mouse.wheel({ deltaY: -100 });
  await nextFrames();
  assert.deepEqual(
    (await probeAt(0.01, 0.99)).position,
    [0, 0],
    'the wheel alone scrolls the page',
  );
  await page.mouse.click(...(await pointOn(page, inside('.frame'), 0.8, 0.2)));
  const [x, y] = await pointOn(page, inside('.frame'), 0.8, 0.2);
  for (let turn = 0; turn < 5; turn++) await page.mouse.wheel({ deltaY: -150 }).then(nextFrames);
  await page.mouse.move(x + 1, y);
  assert.equal((await page.evaluate(() => window.probe)).position[0], before.position[0]);
  const { position } = await probeAt(0.5, 0.5);
  await drag(page, inside('.frame'), 0.3, 0.9);
  await nextFrames();
  assert.ok((await probeAt(0.5, 0.5)).position[1] < position[1] - 0.1);
  await page.keyboard.press('0');
  await nextFrames();
  assert.deepEqual((await probeAt(0.01, 0.99)).position, [0, 0]);
});

test("a vector's magnitude is a channel, and the vector deforms the mesh", async () => {
  await show({ src: 'beam', channel: 'U_magnitude' });
  const { value } = await probeAt(0.99, 0.5);
  assert.ok(Math.abs(value / Math.hypot(0.006, 0.012) - 1) < 0.02);
  await page.click(inside('[aria-label="Deform by"] label:last-child'));
  assert.equal(await get('deform'), 'U');
  const tip = () => page.$eval(inside('.summit'), (mark) => mark.offsetTop);
  const raised = await tip();
  await retype(page, box('Deformation ×'), '0');
  assert.ok((await tip()) > raised + 20);
});

test('the deviation of a large field is there when it is read', async () => {
  await show({ src: 'large' });
  const { std } = await probeAt(0.01, 0.99);
  const direct = await page.evaluate(
    () => window.field.model.predict([0.5, 3], { std: true }).std[460 + 2],
  );
  assert.ok(std > 0 && Math.abs(std / direct - 1) < 0.2);
});

async function showSolid(attributes) {
  await show(attributes);
  await waitForSolid(page, 'ifc-field');
}

/** What the pointer finds along the line down the middle of the plot. */
async function column() {
  const found = [];
  for (let v = 0.12; v < 0.95; v += 0.03) found.push(await probeAt(0.5, v));
  return found.filter(Boolean);
}

const isLinear = ({ position, value }) => Math.abs(value - (0.5 + 3 * position[2] + 1 / 16)) < 0.1;

test('a solid shows its skin, turns, and is cut in its own units', async () => {
  await showSolid({ src: 'solid' });
  const skin = await column();
  assert.ok(skin.length > 15 && skin.every(isLinear));
  assert.ok(skin.every(({ position: [x, y, z] }) => x === 4 || y === 0 || z === 4));
  assert.match(await textOf(page, inside('.peak')), /at x = \d mm, y = \d mm, z = 4 mm/);

  await page.click(inside('[aria-label=Cut] label:last-child'));
  await retype(page, box('Cut at z [mm]'), '1.5');
  assert.deepEqual([await get('cut'), await get('slice')], [1.5, 0.375]);
  const cut = await column();
  assert.ok(cut.every(isLinear) && Math.max(...cut.map(({ position }) => position[2])) === 1.5);
  assert.ok(
    cut.some(({ position: [x, y] }) => x % 4 > 0 && y % 4 > 0),
    'the inside shows',
  );

  await set({ sliceAxis: 'none' });
  await drag(page, inside('.frame'), 0.1, 0.6);
  await nextFrames();
  assert.ok((await column()).some(({ position: [x, y, z] }) => (x === 0 || y === 4) && z < 4));
});

test('a shell stays hollow, a bracket keeps its corner, and bare nodes are dots', async () => {
  await showSolid({ src: 'tube', slice: 0.5 });
  const tube = await column();
  assert.ok(
    tube.length > 5 && tube.every(({ position: [x, y] }) => Math.abs(Math.hypot(x, y) - 1) < 1e-9),
  );
  await showSolid({ src: 'bracket' });
  assert.ok((await column()).some(({ position: [x, , z] }) => x === 1 && z === 1));
  await showSolid({ src: 'cloud' });
  const dots = await column();
  assert.ok(dots.length > 0 && dots.length < 20 && dots.every(isLinear));
});

test('values of cells are flat, and a shape follows the sliders', async () => {
  await showSolid({ src: 'volumes', 'slice-axis': 0, cut: 2.25 });
  const cells = await column();
  assert.ok(
    cells.length > 5 &&
      cells.every(({ position, value }) => Math.abs(value - (10 * position[0] - 4.5)) < 0.1),
  );
  await showSolid({ src: 'stretched', inputs: '0, 3' });
  const filled = async () =>
    (await canvasPixels()).filter((byte, i) => i % 4 === 3 && byte > 0).length;
  const short = await filled();
  await drag(page, slider('a'), 0.01, 0.999);
  assert.match(await textOf(page, inside('.peak')), /x = 8,/);
  assert.ok((await filled()) > 1.4 * short);
});

test('without WebGL the same solid is drawn, in Chromium and in Firefox', async (t) => {
  const tag = '<ifc-field src="bracket" slice-axis="1" hide-controls></ifc-field>';
  files['/solid.html'] = `${files['/index.html']}${tag}`;
  const picture = async (from, withoutGl) => {
    const opened = await openPage(from, 'about:blank', { width: 500, height: 500 });
    if (withoutGl) {
      await opened.page.evaluateOnNewDocument(() => {
        const { getContext } = HTMLCanvasElement.prototype;
        HTMLCanvasElement.prototype.getContext = function (type) {
          return type === '2d' ? getContext.call(this, type) : null;
        };
      });
    }
    await opened.page.goto(`${server.url}/solid.html`);
    await waitForSolid(opened.page, 'ifc-field');
    const pixels = await canvasPixels(opened.page);
    assert.deepEqual(opened.errors, []);
    await opened.page.close();
    return pixels;
  };
  const firefox = await launch('firefox');
  t.after(() => firefox.close());
  assert.ok(await page.evaluate(() => !!document.createElement('canvas').getContext('webgl2')));
  const lit = await picture(browser);
  assert.ok(lit.filter((byte) => byte > 0).length > lit.length / 10);
  for (const other of [await picture(browser, true), await picture(firefox)]) {
    const unlike = lit.filter((byte, i) => !(Math.abs(byte - other[i]) < 12));
    assert.ok(unlike.length < lit.length / 50, `${unlike.length} of ${lit.length}`);
  }
  await page.bringToFront();
});

test('labels stay inside a narrow element and clear of each other', async () => {
  const rectangles = (selector) =>
    page.$$eval(inside(selector), (all) =>
      all.filter((node) => node.textContent).map((node) => node.getBoundingClientRect().toJSON()),
    );
  const apart = (a, b) =>
    a.right <= b.left || b.right <= a.left || a.bottom <= b.top || b.bottom <= a.top;
  for (const width of [1280, 320]) {
    await page.setViewport({ width, height: 800 });
    await show({ src: 'counted' });
    await nextFrames();
    const [[controls], marks] = [await rectangles('.controls'), await rectangles('.marks span')];
    assert.equal(await textOf(page, inside('.marks span')), '125000');
    assert.ok(marks[0].left >= controls.left - 1 && apart(...marks));
    await show({ src: 'scalars', inputs: '9, 3' });
    const [warning] = await rectangles('.warning');
    assert.ok((await rectangles('.scalar')).every((tile) => apart(tile, warning)));
  }
  await page.setViewport({ width: 1280, height: 800 });
});

test('a probe comes only while there is a prediction', async () => {
  await show({ src: 'ramp' });
  await probeAt(0.5, 0.5);
  await page.evaluate(() => {
    window.held = [];
    window.field.addEventListener('probe', () => window.held.push(!!window.field.prediction));
  });
  await set({ inputs: [0.1, 3] });
  await set({ mesh: 'fine' });
  assert.deepEqual(await page.evaluate(() => window.held), [true]);
});

test('follows its size and its theme', async () => {
  await show({ src: 'ramp', 'hide-controls': '' });
  await page.evaluate(() => {
    Object.assign(window.field.style, { width: '300px', height: '150px' });
    window.field.style.setProperty('--ifc-muted', 'rgb(1, 2, 3)');
  });
  await page.waitForFunction(
    () => window.field.shadowRoot.querySelector('.frame').clientHeight < 150,
  );
  assert.equal(
    await page.$eval(inside('text'), (text) => getComputedStyle(text).fill),
    'rgb(1, 2, 3)',
  );
});

test('elements share one download, keep it when moved, and free it when all have gone', async () => {
  server.requests.length = 0;
  await show({ src: 'ramp?shared' });
  const shared = await page.evaluate(async () => {
    const twin = window.field.cloneNode();
    document.body.prepend(twin, window.field);
    await new Promise((resolve) => twin.addEventListener('load', resolve));
    window.model = twin.model;
    document.body.replaceChildren();
    return window.model === window.field.model;
  });
  assert.ok(shared);
  assert.deepEqual(server.requests, ['/ramp']);
  await page.waitForFunction(() => !window.field.model, { polling: 100 });

  await assert.rejects(
    page.evaluate(() =>
      new Promise((resolve) => setTimeout(resolve, 50)).then(() => window.model.save()),
    ),
    /disposed/,
  );
});

test('quantities follow the sliders, and their code is fetched only for them', async () => {
  await show({ src: 'ramp' });
  assert.ok(!server.requests.some((path) => path.endsWith('analysis.js')));
  await set({ quantities: 'max(); min()', inputs: { a: 0.5, b: 3 } });
  await waitForText(page, inside('[part=quantities]'), /max\(\)3\.56.*±.*min\(\)0\.56/);
  await set({ inputs: { a: 0.5, b: 2 } });
  await waitForText(page, inside('[part=quantities]'), /max\(\)2\.56/);
  await set({ quantities: markup });
  await waitForText(page, inside('[part=quantities]'), /quantity.*<img/);
  assert.equal(await page.$(inside('img')), null);
});
