// What every test under Node shares: the command, scratch folders, and headless Chromium that can
// reach nothing but a file server on the loopback address.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

export const root = fileURLToPath(new URL('../..', import.meta.url));

/** Runs the command and returns what it printed. Throws unless it succeeds. */
export function iblkit(...args) {
  const command = process.env.IBLKIT_COMMAND ?? path.join(root, 'build/iblkit');
  return execFileSync(command, args.map(String), { encoding: 'utf8' });
}

/** An empty folder that is removed when the process ends. */
export function scratchFolder() {
  const folder = mkdtempSync(path.join(tmpdir(), 'iblkit-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

const contentTypes = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.mjs': 'text/javascript',
  '.json': 'application/json',
  '.png': 'image/png',
  '.wasm': 'application/wasm',
};

// SwiftShader gives WebGL 2 and WebGPU on a machine with no GPU.
const chromiumFlags = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-first-run',
  '--enable-unsafe-webgpu',
  '--enable-features=Vulkan',
  '--use-vulkan=swiftshader',
  '--use-angle=swiftshader',
];

function findChromium() {
  const onPath = process.env.PATH.split(path.delimiter).flatMap((folder) =>
    ['chromium', 'chromium-browser', 'google-chrome'].map((name) => path.join(folder, name)),
  );
  const found = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!found) throw new Error('Chromium is not on the PATH: install it, or set CHROMIUM');
  return found;
}

/** Serves the project at /, and each of `folders` at /NAME/. */
async function serve(folders) {
  const server = createServer(async (request, response) => {
    try {
      const url = path.posix.normalize(decodeURIComponent(request.url.split('?')[0]));
      const [, name, ...rest] = url.split('/');
      const file = Object.hasOwn(folders, name)
        ? path.join(folders[name], ...rest)
        : path.join(root, url);
      const body = url === '/' ? '<!doctype html><body>' : await readFile(file);
      const type = contentTypes[url === '/' ? '.html' : path.extname(file)];
      response.writeHead(200, { 'content-type': type ?? 'application/octet-stream' }).end(body);
    } catch {
      response.writeHead(404).end();
    }
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return server;
}

/**
 * Starts Chromium and the server. `folders` maps names in URLs to folders on disk.
 *
 * `open(place, options)` gives a Playwright page, at a URL path (default: an empty page) or, with
 * `{ file }`, at a file on disk. Its other options are `imports` (an import map) and `scripts` (URL
 * paths of classic scripts). `page.problems` collects uncaught errors and requests to anywhere else,
 * which are aborted.
 */
export async function startBrowser(folders = {}) {
  const server = await serve(folders);
  server.unref();
  const origin = `http://127.0.0.1:${server.address().port}`;
  const browser = await chromium.launch({ executablePath: findChromium(), args: chromiumFlags });

  async function open(place = '/', { file, imports, scripts = [] } = {}) {
    const page = await browser.newPage();
    page.setDefaultTimeout(180_000);
    page.problems = [];
    page.on('pageerror', (error) => page.problems.push(String(error)));
    if (process.env.VERBOSE) page.on('console', (message) => console.log(message.text()));
    const address = file ? pathToFileURL(file).href : origin + place;
    await page.route(
      (url) => url.origin !== origin && !url.href.startsWith(address),
      (route) => {
        page.problems.push(`request for ${route.request().url()}`);
        return route.abort();
      },
    );
    await page.goto(address);
    if (imports) await page.addScriptTag({ type: 'importmap', content: JSON.stringify({ imports }) });
    for (const url of scripts) await page.addScriptTag({ url });
    return page;
  }

  async function close() {
    await browser.close();
    server.close();
  }
  return { origin, open, close };
}
