// After any moves, the demo must be what a fresh load of its link and its files gives.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { train } from 'ifc-surrogate/train';
import { launch, openPage } from '../support/browser.mjs';
import { back, give, laptop, runTable, settled, useSite, whole } from './site.mjs';

const moveCount = Number(process.env.IFC_MOVES ?? 240);
let seed = Number(process.env.IFC_SEED ?? 1);
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const among = (items) => items[Math.floor(random() * items.length)];

const site = useSite();
const smallTasks = ['heat', 'poisson', 'burgers'];
const [runs, grown] = [
  [8, 16],
  [8, 16, 32],
].map((labels) => runTable('runs', { labels }));
const tests = runTable('test', { labels: [16], shift: 0.03 });
const other = runTable('study', { header: 'p,q', shift: 0.01 });
const mine = await train(
  Object.entries(whole(runs)).map(([name, data]) => ({ name, data })),
  { fast: true },
);
const drops = [
  ...[runs, grown, tests, other].flatMap((own) => [own.table, own.fields, whole(own)]),
  { 'mine.safetensors': mine.save() },
];

/** Runs in the page: a line for all that shows, but for times and what tells of downloads. */
function contents() {
  const timed = '#solver-time, #surrogate-time, #time-chart, #loss-chart';
  const hashOf = ({ data }) => data.reduce((hash, byte) => (hash * 31 + byte) | 0, 0);
  const linesOf = (node) => {
    if (node instanceof Text) return node.data.replace(/Trained in [^,]+/, '').trim() || [];
    if (!(node instanceof Element) || node.matches(timed) || node.hidden) return [];
    if (node.textContent === 'Trained here, not downloaded') return [];
    const facts = ['class', 'd', 'aria-disabled', 'aria-pressed'].map((name) =>
      node.getAttribute(name),
    );
    if (node.matches('input, select, progress')) facts.push(node.value, node.checked);
    if (node.matches('canvas.field'))
      facts.push(hashOf(node.getContext('2d').getImageData(0, 0, node.width, node.height)));
    return [
      [node.localName, ...facts].join(),
      ...[...(node.shadowRoot ?? node).childNodes].flatMap(linesOf),
    ];
  };
  return linesOf(document.getElementById('page'));
}

/** Sets one of the controls that `selector` finds, as a person would. Gives what it did. */
async function use(page, selector, values) {
  const control = among(await page.$$(selector));
  return control?.evaluate(
    (node, value, share) => {
      if (node.matches('select')) node.selectedIndex = Math.floor(share * node.length);
      else if (node.type === 'range') node.value = share * node.max;
      else if (node.type === 'number') node.value = value;
      else return (node.click(), `click ${node.id || node.ariaLabel || node.value}`);
      for (const type of ['input', 'change'])
        node.dispatchEvent(new Event(type, { bubbles: true }));
      return `set ${node.id || node.ariaLabel} to ${node.value}`;
    },
    among(values ?? [0]),
    random(),
  );
}

/** Starts a fit, and cancels it before it can end. */
const cancel = (page, start) =>
  page.evaluate(async (newSeed) => {
    const [box, button] = ['seed', 'train'].map((id) => document.getElementById(id));
    box.value = newSeed;
    box.dispatchEvent(new Event('change'));
    for (let turn = 0; turn < 2; turn++) {
      await null;
      await null;
      if (button.textContent === 'Cancel') return (button.click(), 'cancel');
      button.click();
    }
    return 'find nothing to cancel';
  }, start);

const fieldControls =
  'ifc-field >>> .controls :is([type=range], [type=radio], select, .pin-design)';
const movesOn = {
  task: [
    (page) => use(page, '#inputs [type=range], #switches input, #shuffle'),
    (page) => use(page, '#mesh [type=number]', [16, 20, 24, 32, 70]),
    (page) => use(page, '#runs input', [0, 0, 3, 5]),
    (page) => use(page, '#seed, #aligned', [0, 1, 2]),
    (page) => use(page, '#grow, #shrink, #validate'),
    (page) => cancel(page, among([3, 4, 5, 6])),
  ],
  part: [(page) => use(page, fieldControls)],
  own: [
    ...Array(4).fill(async (page, given) => {
      const files = among(drops);
      await give(page, files);
      Object.assign(given, files);
      return `give ${Object.keys(files)[0]}`;
    }),
    ...Array(2).fill((page) => use(page, '#files > ul > li > .entry select')),
    (page) => use(page, '#train'),
    (page) => use(page, '#validate, #fast, #drop-nonfinite, .remove'),
    (page) => use(page, fieldControls),
    (page) => cancel(page, among([3, 4])),
    async (page) => {
      await (await page.$('.runs summary'))?.evaluate((summary) => summary.click());
      await settled(page);
      const done = await use(page, '.runs select');
      await page.$$eval('.runs', (all) => all.forEach((list) => (list.open = false)));
      return done;
    },
  ],
};

/** Takes a model that was trained in the page, as a download would, and forgets removed files. */
async function followFiles(page, given) {
  const listed = await page.$$eval('[data-file]', (all) =>
    all
      .filter((item) => !item.textContent.includes('Not given yet'))
      .map((item) => item.dataset.file),
  );
  for (const name of Object.keys(given))
    if (!name.includes('/') && !listed.includes(name)) delete given[name];
  if (await page.$('#own-field')) {
    const [name, bytes] = await page.$eval('#own', (card) => [
      card.firstChild.textContent,
      [...card.lastChild.model.save()],
    ]);
    given[name] = bytes;
  }
}

/** The fields come last, so that no fit can start before the link has given the roles. */
async function loadAfresh(page, link, files) {
  await site.open(files ? '#task=own' : link, laptop, page);
  if (!files) return;
  const entries = Object.entries(files);
  for (const isField of [false, true]) {
    await give(
      page,
      Object.fromEntries(entries.filter(([name]) => name.includes('/') === isField)),
    );
    await settled(page);
    await page.evaluate((hash) => location.replace(hash), link);
  }
}

test(`after each of ${moveCount} random moves, the page equals a fresh load`, async (t) => {
  const second = await launch();
  t.after(() => second.close());
  const fresh = await openPage(second, 'about:blank');
  fresh.page.on('dialog', (dialog) => dialog.accept());
  const page = await site.open('#task=own');
  for (const task of smallTasks)
    await page.evaluate(
      (hash) => (location.hash = hash),
      `task=${task}&runs=6,3,0,0&fast=1&mesh=24`,
    );

  const [given, log, kinds] = [{}, [], new Set()];
  const link = () => page.evaluate(() => location.hash);
  const isOwn = async () => (await link()).startsWith('#task=own');
  while (log.length < moveCount) {
    const tab = await page.$eval('#tasks :checked', (radio) => radio.value);
    const [chance, wanted] = [random(), among([...smallTasks, 'part', 'own', 'own', 'own'])];
    const canGoBack = await page.evaluate(() => navigation.canGoBack);
    const done =
      chance < 0.15 && canGoBack
        ? await back(page).then(() => 'back')
        : chance < (tab === 'part' ? 0.4 : 0.25)
          ? await use(page, `#tasks [value=${wanted}]`)
          : await among(movesOn[tab] ?? movesOn.task)(page, given);
    if (!done) continue;
    log.push(done);
    kinds.add(`${tab in movesOn ? tab : 'task'} ${done.split(' ')[0]}`);

    // The link may follow a moment later, and the element draws once it has been laid out.
    let [loaded, own, theirs] = [];
    for (let tries = 0; tries < 40 && !(own && isDeepStrictEqual(own, theirs)); tries++) {
      if (tries > 0) await sleep(25 * tries);
      if (await isOwn()) await settled(page).then(() => followFiles(page, given));
      const state = await link();
      if (state !== loaded)
        await loadAfresh(fresh.page, (loaded = state), (await isOwn()) && given);
      await Promise.all([page, fresh.page].map(settled));
      [own, theirs] = await Promise.all([page, fresh.page].map((each) => each.evaluate(contents)));
    }
    if (!isDeepStrictEqual(own, theirs))
      t.diagnostic(`${loaded} after: ${log.slice(-8).join('; ')}`);
    assert.deepEqual(own, theirs);
  }
  assert.deepEqual(fresh.errors, []);
  for (const kind of ['task cancel', 'task back', 'own cancel', 'own back', 'own give', 'part set'])
    assert.ok(kinds.has(kind), `no move was "${kind}"`);
});
