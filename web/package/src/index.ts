/** Bakes on the calling thread, in Node or in a browser. `iblkit/worker` bakes in the background. */
import { createBaker } from './baker.js';

export type * from './types.js';

interface FileSystem {
  readFile(url: URL): Promise<Uint8Array<ArrayBuffer>>;
}

async function readModule(): Promise<BufferSource> {
  const url = new URL('./iblkit.wasm', import.meta.url);
  if (url.protocol === 'file:' && 'process' in globalThis) {
    const name = 'node:fs/promises'; // in a variable, so that bundlers for browsers leave it alone
    const files = (await import(/* webpackIgnore: true */ /* @vite-ignore */ name)) as FileSystem;
    return files.readFile(url);
  }
  const response = await fetch(url);
  // Development servers answer for a missing file with their index page.
  if (!response.ok || response.headers.get('content-type')?.startsWith('text/html')) {
    throw new Error(`${url.href} is missing; with Vite, add iblkit to optimizeDeps.exclude`);
  }
  return response.arrayBuffer();
}

export const { prefilter, bake, splitSum } = createBaker(async () =>
  WebAssembly.compile(await readModule()),
);
