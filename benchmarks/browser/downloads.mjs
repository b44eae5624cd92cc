// What the package costs to download: each part, and all that the README's page asks for.
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { load } from '../../dist/index.js';
import { pack } from '../../dist/train.js';
import { checkout, openPage, serve } from '../../tests/support/browser.mjs';
import { waitForText } from '../../tests/web/support.mjs';

const script = (name) => readFileSync(join(checkout, 'dist', name));
const size = (...files) =>
  `${(Buffer.concat(files.map((file) => gzipSync(file))).length / 1000).toFixed(1)} KB`;

/** The scripts that the README's example has fetched by the time that it shows its quantity. */
async function readmeScripts(browser, model) {
  const [, example] = /```html\n([^]*?)```/.exec(readFileSync(join(checkout, 'README.md'), 'utf8'));
  // Heat's one channel has no name.
  const html = example.replace('(T)', '()').replace('ifc-surrogate/', 'dist/');
  const files = { '/index.html': `<!doctype html>${html}`, '/model.safetensors': model };
  const server = await serve(checkout, { files });
  try {
    const { page, errors } = await openPage(browser, server.url);
    await waitForText(page, 'ifc-field >>> [part=quantities]', /±/);
    if (errors.length) throw new Error(errors.join('\n'));
    return server.requests.filter((path) => !(path in files)).map((path) => script(basename(path)));
  } finally {
    await server.close();
  }
}

/** `heat` is the file of the default model of Heat. */
export async function downloadTable(browser, heat) {
  const packed = await pack(await load(heat));
  const parts = (...names) => size(...names.map((name) => script(`${name}.js`)));
  return `| Download, gzipped | Size |
|---|---|
| To predict | ${parts('index')} |
| The element | ${parts('element')} more |
| The 3D view | ${parts('solid')} more |
| Series of fields | ${parts('transient')} more |
| Quantities, Jacobians and draws | ${parts('analysis')} more |
| To train and simulate | ${parts('train', 'simulators', 'pool', 'worker')} more |
| All the code of the README's page | ${size(...(await readmeScripts(browser, packed)))} |
| The Heat model | ${size(heat)} |
| The Heat model, packed | ${size(packed)} |`;
}
