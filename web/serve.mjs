// `npm run web`: builds the site into build/site and serves it to this computer alone.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { context } from 'esbuild';

const checkout = fileURLToPath(new URL('..', import.meta.url));
const folder = join(checkout, 'build', 'site');

try {
  const { values } = parseArgs({
    options: { port: { type: 'string' }, 'no-serve': { type: 'boolean' } },
  });
  if (!existsSync(join(checkout, 'dist', 'index.js'))) {
    throw new Error('The package is not built. Run `npm run build` first, or use `./run web`.');
  }
  const { buildSite } = await import('./site.mjs');
  await buildSite(folder);
  console.log(`The site is in ${folder}. Any static host can serve it.`);
  if (!values['no-serve']) {
    // Without a port, the first free one from 8000 is taken.
    const port = values.port === undefined ? undefined : Number(values.port);
    const server = await context({});
    const address = await server.serve({ servedir: folder, host: '127.0.0.1', port });
    console.log(`Open http://127.0.0.1:${address.port}/ (Ctrl-C stops the server).`);
  }
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
