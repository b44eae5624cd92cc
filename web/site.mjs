// Makes the static site, the demo and the dashboard example, from the package in dist/.
import { cpSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { trainingSet } from 'ifc-surrogate/simulators';
import { pack, train } from 'ifc-surrogate/train';
import { browsers } from './browsers.mjs';

const web = fileURLToPath(new URL('.', import.meta.url));
const dist = join(web, '..', 'dist');

/** The site serves the package's own files, unbundled, from one folder. */
const servedPackage = {
  name: 'served-package',
  setup({ onResolve }) {
    onResolve({ filter: /^ifc-surrogate(\/|$)/ }, ({ path }) => ({
      path: `./ifc-surrogate/${path.split('/')[1] ?? 'index'}.js`,
      external: true,
    }));
  },
};

export async function buildSite(folder) {
  rmSync(folder, { recursive: true, force: true });
  await build({
    entryPoints: [join(web, 'demo/main.tsx'), join(web, 'demo/demo.css')],
    entryNames: 'demo',
    outdir: folder,
    bundle: true,
    minify: true,
    format: 'esm',
    target: browsers,
    plugins: [servedPackage],
  });
  for (const name of readdirSync(dist).filter((file) => /\.(js|txt)$/.test(file))) {
    cpSync(join(dist, name), join(folder, 'ifc-surrogate', name));
  }
  for (const name of ['index.html', 'icon.svg', 'lug.safetensors'])
    cpSync(join(web, 'demo', name), join(folder, name));
  cpSync(join(web, 'dashboard'), join(folder, 'dashboard'), { recursive: true });
  cpSync(join(web, 'results/page.css'), join(folder, 'dashboard/page.css'));

  const model = await train(await trainingSet('heat'), { fast: true });
  writeFileSync(join(folder, 'dashboard/heat.safetensors'), await pack(model));
  model.dispose();
}
