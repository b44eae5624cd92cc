// Starts a static server and a headless browser for tests and benchmarks.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { delimiter, extname, join, normalize } from 'node:path';
import { fileURLToPath } from 'node:url';
import puppeteer from 'puppeteer-core';

export const checkout = fileURLToPath(new URL('../..', import.meta.url));

const contentTypes = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.mjs': 'text/javascript',
  '.css': 'text/css',
  '.json': 'application/json',
  '.svg': 'image/svg+xml',
  '.wasm': 'application/wasm',
};

/**
 * Serves the folder `root` on a free loopback port. `files` maps further paths to their contents or null,
 * and `headers` go on every response. `requests` lists the paths asked for.
 */
export async function serve(root, { files = {}, headers = {} } = {}) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const path = normalize(decodeURIComponent(new URL(request.url, 'http://localhost').pathname));
    const name = path.endsWith('/') ? `${path}index.html` : path;
    if (name === '/favicon.ico') return response.writeHead(204).end();
    requests.push(name);
    const body = name in files ? files[name] : await readFile(join(root, name)).catch(() => null);
    const type = contentTypes[extname(name)] ?? 'application/octet-stream';
    response.writeHead(body === null ? 404 : 200, { 'content-type': type, ...headers }).end(body);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  };
}

function findProgram(setting, names) {
  const folders = process.env.PATH.split(delimiter);
  const candidates = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const program = process.env[setting] ?? candidates.find(existsSync);
  if (!program) throw new Error(`Install ${names[0]}, or set ${setting} to its path.`);
  return program;
}

/** Launches 'chromium' or 'firefox', found on PATH or through $CHROMIUM or $FIREFOX. */
export function launch(browser = 'chromium') {
  if (browser === 'firefox') {
    const executablePath = findProgram('FIREFOX', ['firefox-esr', 'firefox']);
    return puppeteer.launch({ browser, executablePath, timeout: 120_000 });
  }
  return puppeteer.launch({
    executablePath: findProgram('CHROMIUM', ['chromium', 'chromium-browser', 'google-chrome']),
    args: [
      '--disable-gpu',
      // WebGL in software.
      '--enable-unsafe-swiftshader',
      '--disable-quic',
      '--disable-component-update',
      // Chromium refuses to start its sandbox as root.
      ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    ],
    timeout: 120_000,
  });
}

/** Opens `url` in a new tab. `errors` gathers its console errors and uncaught exceptions. */
export async function openPage(browser, url, viewport = { width: 1280, height: 800 }) {
  const page = await browser.newPage();
  const errors = [];
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  page.on('pageerror', (error) => errors.push(error.message));
  page.setDefaultTimeout(120_000);
  await page.setViewport(viewport);
  await page.goto(url);
  return { page, errors };
}
