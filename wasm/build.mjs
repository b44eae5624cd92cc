// Makes dist/ from the TypeScript sources and the modules that scripts/build-wasm.sh leaves in
// build-wasm/bin, or those in $IFC_WASM_DIR.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import zopfli from '@gfx/zopfli';
import { build } from 'esbuild';
import { browsers } from '../web/browsers.mjs';
import { palettesModule } from '../web/palettes.mjs';
import { thirdPartyNotices } from './notices.mjs';
import { schemaModule } from './schema.mjs';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const modules = process.env.IFC_WASM_DIR ?? 'build-wasm/bin';

/**
 * Gzipped first, base64 costs next to nothing once the server compresses it. Zopfli's gzip is 5%
 * smaller than zlib's.
 */
const embedModules = {
  name: 'embed-modules',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /\.wasm$/ }, ({ path }) => ({ path, namespace: 'wasm' }));
    onLoad({ filter: /./, namespace: 'wasm' }, async ({ path }) => ({
      contents: await zopfli.gzipAsync(readFileSync(join(modules, path)), { numiterations: 5 }),
      loader: 'base64',
    }));
  },
};

/** Every entry point uses the one dist/index.js, and so shares its WebAssembly memory. */
const shareIndex = {
  name: 'share-index',
  setup({ onResolve }) {
    onResolve({ filter: /^ifc-surrogate$|\/index\.js$/ }, ({ path, resolveDir }) =>
      path === 'ifc-surrogate' || resolve(resolveDir, path) === resolve('wasm/src/index.js')
        ? { path: './index.js', external: true }
        : undefined,
    );
  },
};

/** The 3D view, time and the quantities are files of their own, which a page fetches at need. */
const separateParts = {
  name: 'separate-parts',
  setup({ onResolve }) {
    onResolve({ filter: /\/solid\/view\.js$/ }, () => ({ path: './solid.js', external: true }));
    onResolve({ filter: /^\.\/transient\.js$/ }, ({ path }) => ({ path, external: true }));
    onResolve({ filter: /^ifc-surrogate\/analysis$/ }, () => ({
      path: './analysis.js',
      external: true,
    }));
  },
};

async function bundle(entryPoints, options = {}) {
  const { metafile } = await build({
    entryPoints,
    outdir: 'dist',
    bundle: true,
    minify: true,
    format: 'esm',
    target: browsers,
    metafile: true,
    plugins: [embedModules, shareIndex, separateParts],
    banner: { js: '/*! ifc-surrogate, MIT licence. See its THIRD-PARTY-NOTICES.txt. */' },
    ...options,
  });
  return Object.keys(metafile.inputs);
}

mkdirSync('build-wasm', { recursive: true });
writeFileSync('build-wasm/schema.ts', await schemaModule(join(modules, 'train.wasm')));
writeFileSync('build-wasm/palettes.ts', palettesModule());

rmSync('dist', { recursive: true, force: true });
const inputs = await Promise.all([
  bundle({ index: 'wasm/src/index.ts' }),
  bundle({ worker: 'wasm/src/worker/main.ts' }),
  bundle(['wasm/src/train.ts', 'wasm/src/simulators.ts'], { splitting: true, chunkNames: 'pool' }),
  bundle({ element: 'web/element/index.ts' }),
  bundle({ analysis: 'wasm/src/analysis.ts' }),
  bundle({ transient: 'wasm/src/transient.ts' }),
  bundle({ solid: 'web/solid/view.ts' }),
]);
// The palettes come from the first of these, and the pages use the others.
writeFileSync(
  'dist/THIRD-PARTY-NOTICES.txt',
  thirdPartyNotices([
    ...inputs.flat(),
    'node_modules/d3-scale-chromatic',
    'node_modules/@preact/signals',
    'node_modules/@preact/signals-core',
  ]),
);

const node = (...words) => execFileSync(process.execPath, words, { stdio: 'inherit' });
node('node_modules/typescript/bin/tsc', '--project', 'wasm/tsconfig.types.json');
node('web/build.mjs');
