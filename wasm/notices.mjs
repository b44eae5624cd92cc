import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const read = (...path) => readFileSync(join(...path), 'utf8').trim();

function packageNotice(folder) {
  const { name, version } = JSON.parse(read(folder, 'package.json'));
  const licence = readdirSync(folder).find((file) => /^(un)?licen[sc]e/i.test(file));
  return `${name} ${version}\n\n${read(folder, licence)}`;
}

/** The notices of the libraries in the WebAssembly, and of the npm packages among `bundled`. */
export function thirdPartyNotices(bundled) {
  const compiled = fileURLToPath(new URL('notices', import.meta.url));
  const packages = bundled.flatMap(
    (path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
  );
  const notices = [
    'ifc-surrogate embeds the libraries below.',
    ...readdirSync(compiled).map((file) => read(compiled, file)),
    ...[...new Set(packages)].sort().map(packageNotice),
  ];
  return `${notices.join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}
