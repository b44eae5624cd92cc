// Puts measured tables into the docs.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkout } from '../../tests/support/browser.mjs';

/** All but the first column are figures. */
export function table(titles, rows) {
  return [titles, titles.map((_, k) => (k ? '--:' : '---')), ...rows]
    .map((row) => `| ${row.join(' | ')} |`)
    .join('\n');
}

/** Prints the text, and writes it between a page's two comments. */
export function publish(page, text, start, end = `/${start}`) {
  console.log(text);
  const path = join(checkout, 'docs', page);
  const block = new RegExp(`(?<=<!-- ${start} -->\\n)[^]*(?=<!-- ${end} -->)`);
  writeFileSync(path, readFileSync(path, 'utf8').replace(block, `\n${text}\n\n`));
}
