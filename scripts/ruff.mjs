// Usage: node scripts/ruff.mjs check|format FILE...
// Ruff with the settings of pyproject.toml. Debian 12 has no Ruff, so this is its makers'
// WebAssembly build, which comes without a command.
import { readFileSync, writeFileSync } from 'node:fs';
import ruff from '@astral-sh/ruff-wasm-nodejs';
import { parse } from 'smol-toml';

const [action, ...files] = process.argv.slice(2);
const { tool } = parse(readFileSync(new URL('../pyproject.toml', import.meta.url), 'utf8'));
const workspace = new ruff.Workspace(structuredClone(tool.ruff), ruff.PositionEncoding.Utf32);

function complain(message) {
  console.error(message);
  process.exitCode = 1;
}

for (const file of files) {
  const source = readFileSync(file, 'utf8');
  try {
    const formatted = workspace.format(source);
    if (action === 'format') {
      if (formatted !== source) writeFileSync(file, formatted);
      continue;
    }
    if (formatted !== source) complain(`${file}: not formatted; \`./run format\` mends that`);
    for (const { start_location: at, code, message } of workspace.check(source)) {
      complain(`${file}:${at.row}:${at.column}: ${code} ${message}`);
    }
  } catch (error) {
    complain(`${file}: ${error.message}`);
  }
}
