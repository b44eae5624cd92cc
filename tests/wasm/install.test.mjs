// The package as its users get it: packed, and installed in a project outside the checkout.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { checkout, launch, openPage, serve } from '../support/browser.mjs';
import { scratchFolder } from './support.mjs';

// The newest Vite that this Node runs. Vite 6 needs the setting that docs/javascript.md gives.
const runsVite8 = parseInt(process.versions.node) >= 20;
const vite = await import(runsVite8 ? 'vite' : 'vite6');
const optimizeDeps = runsVite8 ? {} : { exclude: ['ifc-surrogate'] };

// npm hands its own settings down to `npm test`, and they would point these installs back here.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|config_local)/.test(name)),
);
const run = (cwd, command, ...words) =>
  execFileSync(command, words, { cwd, env, encoding: 'utf8', stdio: 'pipe' });

function makeApp(source) {
  const folder = scratchFolder();
  cpSync(join(checkout, 'tests/wasm/app'), folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  run(folder, 'npm', 'install', '--prefer-offline', '--no-audit', source);
  return folder;
}

function resultInNode(folder, script = './bundled.js') {
  const code = `console.log(JSON.stringify(await (await import('${script}')).result))`;
  return JSON.parse(run(folder, process.execPath, '--input-type=module', '-e', code));
}

const packs = scratchFolder();
const packed = run(checkout, 'npm', 'pack', '--ignore-scripts', '--pack-destination', packs);
const app = makeApp(join(packs, packed.trim().split('\n').at(-1)));
const expected = resultInNode(app);
const chromium = await launch();
after(() => chromium.close());

async function assertPageWorks(url, browser = chromium) {
  const { page, errors } = await openPage(browser, url);
  await page.waitForFunction(() => 'result' in globalThis);
  assert.deepEqual(await page.evaluate(() => globalThis.result), expected);
  assert.ok(await page.evaluate(() => Boolean(customElements.get('ifc-field'))));
  assert.deepEqual(errors, []);
  await page.close();
}

async function served(t, ...settings) {
  const server = await serve(...settings);
  t.after(server.close);
  return server;
}

const policy = (sources) => ({ headers: { 'content-security-policy': `script-src ${sources}` } });
const strict = policy("'self' 'wasm-unsafe-eval'");
const viteSettings = { root: app, configFile: false, logLevel: 'error', optimizeDeps };

test('works in Node, and carries its notices', () => {
  assert.deepEqual(expected.shape, [8, 8]);
  assert.ok(Math.abs(expected.sum) > 1);
  const notices = readFileSync(
    join(app, 'node_modules/ifc-surrogate/dist/THIRD-PARTY-NOTICES.txt'),
    'utf8',
  );
  for (const name of ['Eigen', 'JSON for Modern C++', 'musl', 'fflate', 'd3-scale'])
    assert.ok(notices.includes(name), name);
});

test('its types check strictly, and `using` disposes of a model', () => {
  const tsc = join(checkout, 'node_modules/typescript/bin/tsc');
  run(
    app,
    process.execPath,
    tsc,
    '--strict',
    '--target',
    'es2022',
    '--module',
    'nodenext',
    'typed.ts',
  );
  assert.match(run(app, process.execPath, 'typed.js'), /^64 64\nThis model has been disposed/);
});

test('works from a plain module script, with and without a strict policy', async (t) => {
  await assertPageWorks(`${(await served(t, app)).url}/plain.html`);
  await assertPageWorks(`${(await served(t, app, strict)).url}/plain.html`);
});

test('works in Firefox under that policy', async (t) => {
  const firefox = await launch('firefox');
  t.after(() => firefox.close());
  await assertPageWorks(`${(await served(t, app, strict)).url}/plain.html`, firefox);
});

test('works from another origin', async (t) => {
  const headers = { 'access-control-allow-origin': '*' };
  const other = await served(t, join(app, 'node_modules/ifc-surrogate'), { headers });
  await assertPageWorks(`${(await served(t, app)).url}/plain.html?dist=${other.url}/dist`);
});

test('names the cure for a policy that forbids WebAssembly, and for a lost worker', async (t) => {
  const server = await served(t, join(app, 'node_modules/ifc-surrogate/dist'), {
    files: { '/index.html': '<!doctype html>' },
    ...policy("'self'"),
  });
  const { page } = await openPage(chromium, server.url);
  const loading = page.evaluate(async () => (await import('/index.js')).load(new Uint8Array(9)));
  await assert.rejects(loading, /'wasm-unsafe-eval' in the script-src/);
  assert.deepEqual(server.requests, ['/index.html', '/index.js']);

  const listing = page.evaluate(async () => {
    const { setWorkerUrl, tasks } = await import('/simulators.js');
    setWorkerUrl('/lost.js');
    await tasks();
  });
  await assert.rejects(listing, /lost\.js failed.*setWorkerUrl/);
});

test("works in Vite's development server", async (t) => {
  const server = await vite.createServer({ ...viteSettings, server: { host: '127.0.0.1' } });
  t.after(() => server.close());
  await server.listen();
  await assertPageWorks(server.resolvedUrls.local[0]);
});

test("works in Vite's build, under the strict policy", async (t) => {
  await vite.build(viteSettings);
  await assertPageWorks((await served(t, join(app, 'dist'), strict)).url);
});

test('imports and runs under server rendering', async () => {
  await vite.build({ ...viteSettings, build: { ssr: 'bundled.js', outDir: 'server' } });
  assert.deepEqual(resultInNode(app, './server/bundled.js'), expected);
});

test('installs from a git URL', () => {
  const repository = scratchFolder();
  const filter = (path) => !/^(build|dist$|node_modules$|\.git$)/.test(relative(checkout, path));
  cpSync(checkout, repository, { recursive: true, filter });
  const git = (...words) =>
    run(repository, 'git', '-c', 'user.name=Test', '-c', 'user.email=', ...words);
  git('init');
  git('add', '.');
  git('commit', '--message', 'Copy the working tree');
  assert.deepEqual(resultInNode(makeApp(`git+${pathToFileURL(repository)}`)), expected);
});

test('a build from source says which tools are missing', () => {
  const tools = join(scratchFolder(), 'bin');
  mkdirSync(tools);
  for (const name of ['cat', 'dirname', 'cmake']) {
    symlinkSync(run(tools, 'sh', '-c', `command -v ${name}`).trim(), join(tools, name));
  }
  const script = join(checkout, 'scripts/build-wasm.sh');
  const { status, stderr } = spawnSync('/bin/sh', [script], {
    env: { PATH: tools },
    encoding: 'utf8',
  });
  assert.equal(status, 1);
  assert.match(stderr, /missing: emcmake ninja\.[^]*apt-get install emscripten/);
});
