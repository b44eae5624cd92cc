// The demo site in a browser, and what its tests share.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, afterEach, before } from 'node:test';
import { zipSync } from 'fflate';
import { buildSite } from '../../web/site.mjs';
import { launch, openPage, serve } from '../support/browser.mjs';
import { strictPolicy, study, textOf, waitForText } from './support.mjs';

export const smallHeat = '#task=heat&runs=16,10,6,3&fast=1&rank=5';
export const laptop = { width: 1280, height: 800 };
export const phone = { width: 390, height: 720 };

/** Call once in a test file. `overrides` replace the site's files, and `dialogs` lists those shown. */
export function useSite() {
  const site = { overrides: {}, dialogs: [], confirms: true };
  before(async () => {
    site.folder = mkdtempSync(join(tmpdir(), 'ifc-demo-'));
    await buildSite(join(site.folder, 'site'));
    site.server = await serve(join(site.folder, 'site'), {
      files: site.overrides,
      headers: strictPolicy,
    });
    site.browser = await launch();
    Object.assign(site, await openPage(site.browser, 'about:blank'));
    site.page.on('dialog', (dialog) => {
      site.dialogs.push(dialog.type());
      return site.confirms || dialog.type() !== 'confirm' ? dialog.accept() : dialog.dismiss();
    });
  });
  afterEach(() => assert.deepEqual(site.errors.splice(0), []));
  after(async () => {
    await Promise.all([site.browser?.close(), site.server?.close()]);
    rmSync(site.folder, { recursive: true });
  });
  site.open = async (path, viewport = laptop, page = site.page) => {
    await page.goto('about:blank');
    await page.setViewport(viewport);
    await page.goto(`${site.server.url}/${path}`);
    await page.waitForSelector('#tasks, .retry, ifc-field');
    return page;
  };
  return site;
}

export const frames = (page) =>
  page.evaluate(
    () => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))),
  );

/** Waits until no work is under way. */
export async function settled(page) {
  const isIdle = () => !document.querySelector('[aria-busy=true]');
  do {
    await page.waitForFunction(isIdle, { polling: 20 });
    await frames(page);
  } while (!(await page.evaluate(isIdle)));
}

export async function trained(page) {
  await settled(page);
  const phase = await page.$eval('#training', (card) => card.dataset.phase);
  assert.equal(phase, 'done', await textOf(page, 'main'));
}

/** The percentage that the page shows, once the solver has caught up. */
export async function shownError(page) {
  await frames(page);
  await waitForText(page, '#error', /% error/);
  return parseFloat(await textOf(page, '#error'));
}

export const linkHolds = (page, text) =>
  page.waitForFunction(
    (own) => decodeURIComponent(location.hash).includes(own),
    { polling: 20 },
    text,
  );

export const back = (page) =>
  page.evaluate(
    () =>
      new Promise(
        (resolve) => (
          addEventListener('popstate', () => resolve(), { once: true }),
          history.back()
        ),
      ),
  );

export const openTab = (page, name) => page.click(`#tasks label:has([value=${name}])`);

/** Gives files, which map names to text or bytes, as a picker would. */
export function give(page, files) {
  const plain = Object.entries(files).map(([name, data]) => [
    name,
    Buffer.from(data).toString('base64'),
  ]);
  return page.$eval(
    '#files-input',
    (input, entries) => {
      const transfer = new DataTransfer();
      for (const [name, data] of entries)
        transfer.items.add(
          new File([Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0))], name),
        );
      input.files = transfer.files;
      input.dispatchEvent(new Event('change'));
    },
    plain,
  );
}

export const roleOf = (name) => `[aria-label="The role of ${name}"]`;

/** A run table of that name, and its fields. `shift` moves the inputs, as for a test set. */
export function runTable(
  name,
  { labels = [8, 16], shift = 0, header = 'a,b', folder = 'fields' } = {},
) {
  const fields = {};
  const rows = study(() => [], { labels }).levels.flatMap(({ mesh, x }) =>
    x.map(([first, b], run) => {
      const [a, file] = [first + shift, `${folder}/${name}${mesh}_${run}.csv`];
      const values = [a, b, a * b].map((value, i) => `${i},${value + 1 / mesh}`);
      fields[file] = ['x,T', ...values].join('\n');
      return [a, b, mesh, file].join();
    }),
  );
  return { table: { [`${name}.csv`]: [`${header},mesh,file`, ...rows].join('\n') }, fields };
}

export const whole = ({ table, fields }) => ({ ...table, ...fields });

export const zipOf = (files) =>
  zipSync(
    Object.fromEntries(Object.entries(files).map(([name, data]) => [name, Buffer.from(data)])),
  );

/** The share of what `selector` finds that is on the screen. */
export const shareInView = (page, selector) =>
  page.$eval(selector, (node) => {
    const { top, bottom, height } = node.getBoundingClientRect();
    return (Math.min(bottom, innerHeight) - Math.max(top, 0)) / height;
  });

/** Gives each control the focus in turn, and requires that it and the picture are then in view. */
export async function assertPictureStays(page, controls, picture) {
  const all = await page.$$(controls);
  assert.ok(all.length > 8);
  for (const control of all) {
    const isSeen = await control.evaluate((node) => {
      node.focus();
      const { x, y, width, height } = node.getBoundingClientRect();
      return node.contains(node.getRootNode().elementFromPoint(x + width / 2, y + height / 2));
    });
    const name = await control.evaluate((node) => node.outerHTML);
    assert.ok(isSeen, `${name} is covered`);
    assert.ok(
      (await shareInView(page, picture)) > 0.9,
      `no picture beside ${name} at ${page.viewport().width}`,
    );
  }
}
