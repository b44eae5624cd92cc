// Times the element, or the demo on a study with a test set, beside those of another checkout, whose package is built:
//   node benchmarks/browser/beside.mjs CHECKOUT [STUDY_FOLDER]
// The models are that checkout's, so that both can open them.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { checkout, launch, openPage, serve } from '../../tests/support/browser.mjs';
import { cases, studyOf } from './drawing-studies.mjs';
import { measure, openElement } from './moves.mjs';
import { table } from './page-block.mjs';

const rounds = 7;
const [other, studyFolder] = process.argv.slice(2).map((path) => resolve(path));
const roots = [other, checkout];
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const rows = [];

/** `work(k)` times root k, and gives a figure for each of `names`. The two take turns. */
async function compare(names, work) {
  const results = [[], []];
  for (let round = 0; round < rounds; round++) {
    for (const k of round % 2 ? [0, 1] : [1, 0]) results[k].push(await work(k));
  }
  names.forEach((name, i) => {
    const [theirs, ours] = results.map((own) => median(own.map((figures) => figures[i])));
    rows.push([name, theirs.toFixed(1), ours.toFixed(1), (ours / theirs).toFixed(2)]);
  });
}

async function compareElements(browser) {
  const { train, pack } = await import(join(other, 'dist/train.js'));
  const { trainingSet } = await import(join(other, 'dist/simulators.js'));
  const studies = Object.entries(cases).map(([name, make]) => [name, () => studyOf(make())]);
  const files = { '/index.html': '<!doctype html><body style="width: 900px">' };
  const servers = await Promise.all(roots.map((root) => serve(root, { files })));
  for (const [name, make] of [['heat', () => trainingSet('heat')], ...studies]) {
    files['/model'] = await pack(await train(await make()));
    await compare([`${name}: a slider move`, `${name}: the first picture`], async (k) => {
      const { move, first } = await measure(browser, servers[k].url, openElement, 'x');
      return [move, first];
    });
  }
  await Promise.all(servers.map((server) => server.close()));
}

/** From dropping the folder to the first picture, the finished model, and its test errors. */
async function timeStudy(browser, url) {
  const { page } = await openPage(browser, `${url}/#task=own`);
  await page.waitForSelector('#tasks :checked');
  const session = await page.createCDPSession();
  const data = { items: [], files: [studyFolder], dragOperationsMask: 1 };
  const start = performance.now();
  for (const type of ['dragEnter', 'dragOver', 'drop'])
    await session.send('Input.dispatchDragEvent', { type, x: 300, y: 60, data });
  const until = async (holds) => {
    await page.waitForFunction(holds, { polling: 20 });
    return performance.now() - start;
  };
  const times = [
    await until(() => document.getElementById('own-field')?.prediction),
    await until(() => {
      const { model, prediction } = document.getElementById('own-field') ?? {};
      return prediction && model.info.training.stopReason !== 'running';
    }),
    await until(() => document.querySelector('main').textContent.includes('Errors on')),
  ];
  await page.close();
  return times;
}

async function compareStudies(browser) {
  const folder = mkdtempSync(join(tmpdir(), 'ifc-beside-'));
  const servers = [];
  for (const [k, root] of roots.entries()) {
    await (await import(join(root, 'web/site.mjs'))).buildSite(join(folder, `${k}`));
    servers.push(await serve(join(folder, `${k}`)));
  }
  await compare(['Your data: first picture', 'Your data: trained', 'Your data: tested'], (k) =>
    timeStudy(browser, servers[k].url),
  );
  await Promise.all(servers.map((server) => server.close()));
  rmSync(folder, { recursive: true });
}

const browser = await launch();
try {
  await (studyFolder ? compareStudies : compareElements)(browser);
  console.log(table([`Median of ${rounds}, ms`, 'Theirs', 'Ours', 'Ratio'], rows));
} finally {
  await browser.close();
}
