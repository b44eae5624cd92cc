// Makes dist/report.html, the page that `ifc report` fills in. Run by `npm run build`.
import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { browsers } from './browsers.mjs';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

async function bundle(entry) {
  const { outputFiles } = await build({
    entryPoints: [entry],
    bundle: true,
    minify: true,
    format: 'esm',
    target: browsers,
    write: false,
    // Without tsconfig's paths, the package's name leads to dist/, as it does for its users.
    tsconfigRaw: { compilerOptions: { jsx: 'react-jsx', jsxImportSource: 'preact' } },
  });
  return outputFiles[0].text;
}

const [script, styles] = await Promise.all(
  ['web/report/main.tsx', 'web/report/report.css'].map(bundle),
);
const hash = (text) => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
// People mail reports: this one can run nothing but its own script, and can call nobody.
const policy = [
  "default-src 'none'",
  `script-src ${hash(script)} 'wasm-unsafe-eval'`,
  `style-src ${hash(styles)}`,
  'img-src data:',
].join('; ');
const notices = readFileSync('dist/THIRD-PARTY-NOTICES.txt', 'utf8');

const parts = {
  policy: `<meta http-equiv="Content-Security-Policy" content="${policy}" />`,
  styles: `<style>${styles}</style>`,
  notices: notices.replaceAll('&', '&amp;').replaceAll('<', '&lt;'),
  script: `<script type="module">${script}</script>`,
};
const template = readFileSync('web/report/report.html', 'utf8');
writeFileSync(
  'dist/report.html',
  template.replace(/<!-- (\w+) -->/g, (_, name) => parts[name]),
);
