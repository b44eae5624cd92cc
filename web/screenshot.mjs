// `npm run screenshot`: remakes the README's picture of the demo, from a real default fit.
// An argument such as '#task=heat' picks another view.
import { join } from 'node:path';
import { checkout, launch, openPage, serve } from '../tests/support/browser.mjs';
import { buildSite } from './site.mjs';

const site = join(checkout, 'build', 'site');
const path = join(checkout, 'docs', 'images', 'demo.png');

await buildSite(site);
const [server, browser] = await Promise.all([serve(site), launch()]);
try {
  const viewport = { width: 1376, height: 830, deviceScaleFactor: 1.25 };
  const { page, errors } = await openPage(
    browser,
    `${server.url}/${process.argv[2] ?? ''}`,
    viewport,
  );
  await page.waitForSelector('#training[data-phase=done]', { timeout: 600_000 });
  await page.waitForSelector('#charts[aria-busy=false]');
  if (errors.length > 0) throw new Error(errors.join('\n'));
  await page.screenshot({ path });
  console.log(`Wrote ${path}`);
} finally {
  await Promise.all([browser.close(), server.close()]);
}
