import assert from 'node:assert/strict';
import axe from 'axe-core';

/** In light and in dark. */
export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  for (const value of ['light', 'dark']) {
    await page.emulateMediaFeatures([{ name: 'prefers-color-scheme', value }]);
    const { violations, passes } = await page.evaluate(() => window.axe.run({ preload: false }));
    assert.ok(passes.some(({ id }) => id === 'color-contrast'));
    const serious = violations.filter(({ impact }) => ['serious', 'critical'].includes(impact));
    const faults = serious.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${value}, ${id}: ${node.html} ${node.failureSummary}`),
    );
    assert.deepEqual(faults, []);
  }
  await page.emulateMediaFeatures();
}

/** Tab must come to every control that shows, or to another of its group of radio buttons. */
export async function assertReachable(page) {
  const selector = ':is(a, button, input, select, summary, .plot):not([tabindex="-1"])';
  const controls = [...(await page.$$(selector)), ...(await page.$$(`body >>> ${selector}`))];
  await page.evaluate(() => {
    window.reached = new Set();
    addEventListener('keyup', (event) => {
      const [target] = event.composedPath();
      if (target.matches(':focus-visible'))
        window.reached.add(target.type === 'radio' ? target.name : target);
    });
  });
  for (let press = 0; press < 2 * controls.length; press++) await page.keyboard.press('Tab');
  const missed = await page.evaluate(
    (...all) =>
      all
        .filter(
          (node) =>
            node.checkVisibility() && !window.reached.has(node.type === 'radio' ? node.name : node),
        )
        .map((node) => node.outerHTML),
    ...controls,
  );
  assert.ok(controls.length > 3);
  assert.deepEqual(missed, []);
}
