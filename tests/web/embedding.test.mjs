// Runs the snippets of docs/embedding.md as they stand.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { build } from 'esbuild';
import { browsers } from '../../web/browsers.mjs';
import { checkout, launch, openPage, serve } from '../support/browser.mjs';
import { modelFile, packageFiles, pixelAt, study, textOf, waitForText } from './support.mjs';

const guide = readFileSync(join(checkout, 'docs/embedding.md'), 'utf8');
const snippetUnder = (heading) => guide.split(`## ${heading}\n`)[1].match(/```\w+\n(.*?)```/s)[1];
const files = packageFiles();
let server, browser;

before(async () => {
  const field = ([, diffusivity]) => [
    [0, 1],
    [2, 10 - 100 * diffusivity],
  ];
  const dataset = study(field, { inputs: ['flux', 'diffusivity'], labels: [8, 64] });
  for (const level of dataset.levels) {
    level.x = level.x.map(([flux, b]) => [flux, (b - 2) / 30]);
    level.y = level.x.map(field);
  }
  files['/model.safetensors'] = await modelFile(dataset);
  server = await serve(join(checkout, 'tests/web'), { files });
  browser = await launch();
});
after(() => Promise.all([browser?.close(), server?.close()]));

async function bundle(contents, options) {
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: checkout, loader: 'jsx' },
    bundle: true,
    format: 'esm',
    jsx: 'automatic',
    tsconfigRaw: {},
    write: false,
    ...options,
  });
  return outputFiles[0].text;
}

async function openScript(contents, body = '') {
  files['/app.js'] = await bundle(contents);
  files['/index.html'] =
    `<!doctype html><main>${body}</main><script type="module" src="app.js"></script>`;
  return openPage(browser, server.url);
}

test('plain HTML', async () => {
  files['/index.html'] = `<!doctype html>${snippetUnder('Plain HTML')}`;
  const { page, errors } = await openPage(browser, server.url);
  await page.waitForFunction(() => document.querySelector('ifc-field').prediction);
  assert.equal((await pixelAt(page, 'ifc-field', 0.5, 0.5))[3], 255);
  assert.deepEqual(errors, []);
});

test("the tutorial's page names its axes and its quantity, and suits a phone", async () => {
  const tutorial = readFileSync(join(checkout, 'docs/tutorial.md'), 'utf8');
  const coords = [
    [0, 0],
    [1, 0],
    [0, 1],
    [1, 1],
  ];
  const board = study(([a]) => [coords.map(([x]) => a + x)], {
    channels: ['temperature'],
    level: { coords },
  });
  files['/board.safetensors'] = await modelFile(board);
  files['/index.html'] = tutorial.match(/<<'HTML'\n(.*?)\nHTML/s)[1];
  const { page } = await openPage(browser, server.url, { width: 360, height: 700, isMobile: true });
  await waitForText(page, 'ifc-field >>> .plot', /x.*y.*Temperature/);
  assert.equal(await page.evaluate(() => innerWidth), 360);
});

test('a bundler, and a plot of other values', async () => {
  const { page, errors } = await openScript(
    snippetUnder('A bundler') + snippetUnder('Drawing your own values'),
  );
  await waitForText(page, 'title', /^Peak 6\.[67]/);
  assert.match(await textOf(page, 'ifc-plot >>> .plot'), /side.*area/);
  assert.deepEqual(errors, []);
});

test('React, rendered on a server and then hydrated', async () => {
  const component = snippetUnder('React');
  const render = `import { renderToString } from 'react-dom/server.edge';
    export const markup = renderToString(<Rod />);`;
  const { markup } = await import(
    `data:text/javascript,${encodeURIComponent(await bundle(component + render))}`
  );
  const hydrate = `import { hydrateRoot } from 'react-dom/client';
    hydrateRoot(document.querySelector('main'), <Rod />);`;
  const { page, errors } = await openScript(component + hydrate, markup);
  await waitForText(page, 'output', /^(5\.0|4\.9)/);
  await page.click('button');
  await waitForText(page, 'output', /^(8\.0|7\.9)/);
  assert.equal(await page.$('ifc-field >>> .controls'), null);
  assert.deepEqual(errors, []);
});

test('the guide names the browsers that the builds target', () => {
  const [, stated] = guide.match(/ need (Chrome .*) or later/);
  assert.deepEqual(stated.toLowerCase().replaceAll(' ', '').split(','), browsers);
});
