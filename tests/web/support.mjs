import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { train } from 'ifc-surrogate/train';
import { checkout } from '../support/browser.mjs';

export const command = process.env.IFC_COMMAND ?? join(checkout, 'build/bin/ifc');

export const strictPolicy = {
  'content-security-policy': "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'",
};

export const markup = '<img src=x onerror="window.injected=1"></script><b>';

export const range = (count) => Array.from({ length: count }, (_, i) => i);

/** Two levels of a made-up study with two inputs. `field(x, mesh)` gives one run's nested array. */
export function study(field, { kind = 'mesh', labels = [8, 16], level = {}, ...rest } = {}) {
  const levels = labels.map((label, index) => {
    const x = range(index === 0 ? 11 : 4).map((run) => [
      ((run * 4) % 11) / 10,
      2 + ((run * 7) % 11) / 5,
    ]);
    return { [kind]: label, x, y: x.map((row) => field(row, label)), ...level };
  });
  return { inputs: ['a', 'b'], levels, ...rest };
}

/** A field that rises along its first axis alone, so that a drawing's orientation shows. */
export const ramp = ([a, b], mesh) =>
  range(mesh).map((row) => range(mesh).map(() => a + (b * row) / (mesh - 1) + 1 / mesh));

export async function modelFile(dataset) {
  const model = await train(dataset, { fast: true, rank: 3, iterations: 20 });
  const bytes = model.save();
  model.dispose();
  return Buffer.from(bytes);
}

/** The unit square's nodes around a hole of radius 0.25 at its centre. */
export function plateWithHole(cells) {
  const onRim = Math.round((Math.PI / 2) * cells);
  const rim = range(onRim).map((i) =>
    [Math.cos, Math.sin].map((wave) => 0.5 + 0.25 * wave((2 * Math.PI * i) / onRim)),
  );
  const grid = range(cells + 1).flatMap((i) => range(cells + 1).map((j) => [i / cells, j / cells]));
  return [...grid.filter(([x, y]) => Math.hypot(x - 0.5, y - 0.5) > 0.25 + 0.5 / cells), ...rim];
}

/** The files that a page needs for the element, as docs/embedding.md says to copy them. */
export function packageFiles() {
  const read = (name) => readFileSync(join(checkout, 'dist', name));
  return Object.fromEntries(
    ['element.js', 'index.js', 'solid.js', 'analysis.js', 'transient.js'].map((name) => [
      `/ifc-surrogate/${name}`,
      read(name),
    ]),
  );
}

export const textOf = (page, selector) => page.$eval(selector, (node) => node.textContent);

/** Waits for `selector`. Puppeteer's own wait does not notice changes inside a shadow root. */
export async function waitFor(page, selector) {
  const isThere = (path) =>
    path.reduce((node, step) => (node?.shadowRoot ?? node)?.querySelector(step), document);
  return page.waitForFunction(isThere, { polling: 20 }, selector.split('>>>'));
}

/** Waits until the text of `selector`, which may reach into a shadow root, matches `pattern`. */
export async function waitForText(page, selector, pattern) {
  const node = await waitFor(page, selector);
  const matches = (element, source) => new RegExp(source).test(element.textContent);
  await page
    .waitForFunction(matches, { polling: 50 }, node, pattern.source)
    .catch(async (cause) => {
      throw new Error(`${selector} reads "${await textOf(page, selector)}", not ${pattern}`, {
        cause,
      });
    });
}

/** Waits until the 3D view of the element `host` has been drawn. */
export const waitForSolid = (page, host) => waitFor(page, `${host} >>> .ruler`);

/** The point at (u, v), from 0 to 1 across and down, of what `selector` finds. */
export async function pointOn(page, selector, u, v = 0.5) {
  const node = await waitFor(page, selector);
  await node.evaluate((element) => element.scrollIntoView({ block: 'nearest' }));
  const { x, y, width, height } = await node.boundingBox();
  return [x + u * width, y + v * height];
}

export async function drag(page, selector, from, to) {
  await page.mouse.move(...(await pointOn(page, selector, from)));
  await page.mouse.down();
  await page.mouse.move(...(await pointOn(page, selector, to)), { steps: 4 });
  await page.mouse.up();
}

export async function retype(page, selector, text) {
  await page.$eval(selector, (input) => (input.focus(), input.select()));
  await page.keyboard.type(text);
  await page.keyboard.press('Tab');
}

/** The red, green, blue and alpha of a heat map at (u, v), from 0 to 1 across and down. */
export function pixelAt(page, host, u, v) {
  const read = (canvas, x, y) => [
    ...canvas.getContext('2d').getImageData(x * canvas.width, y * canvas.height, 1, 1).data,
  ];
  return page.$eval(`${host} >>> canvas.field`, read, u, v);
}
