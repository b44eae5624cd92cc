import { openPage } from '../../tests/support/browser.mjs';

const moves = 30;

/** Runs in the page. It draws, and leaves move(step) to change the picture. */
export async function openElement(slider) {
  await import('/dist/element.js');
  const field = document.createElement('ifc-field');
  Object.assign(field, { src: '/model', slice: slider.startsWith('x') ? undefined : 0.5 });
  document.body.append(field);
  const inside = (selector) => field.shadowRoot.querySelector(selector);
  while (!inside('.drawing text')) await new Promise(requestAnimationFrame);
  const tracks = field.shadowRoot.querySelectorAll('[type=range]');
  const track = slider === 'x' ? tracks[0] : [...tracks].at(-1);
  globalThis.move = (step) => {
    track.value = 100 + ((step * 137) % 800);
    track.dispatchEvent(new Event('input'));
  };
}

/** Milliseconds: on the clock to the first picture, and of the main thread for each move. */
export async function measure(browser, url, open, ...given) {
  const { page, errors } = await openPage(browser, url);
  const session = await page.createCDPSession();
  await session.send('Performance.enable');
  const threadTime = async () =>
    (await session.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'ThreadTime')
      .value;
  const run = (count) =>
    page.evaluate(async (steps) => {
      for (let step = 0; step < steps; step++) {
        await globalThis.move(step);
        await new Promise(requestAnimationFrame);
      }
      await new Promise(requestAnimationFrame);
    }, count);
  const start = performance.now();
  await page.evaluate(open, ...given);
  await run(0);
  const first = performance.now() - start;
  await run(4);
  const before = await threadTime();
  await run(moves);
  const move = (1000 * ((await threadTime()) - before)) / moves;
  if (errors.length > 0) throw new Error(errors.join('\n'));
  await page.close();
  return { first, move };
}
