// Basis textures decode to the very bytes that three.js's transcoder gives.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { test } from 'node:test';
import { compileFunction } from 'node:vm';
import * as ktx from 'ktx-parse';
import { root } from '../browser/harness.js';
import { assertClose, corpusFiles, io, loadOurs, scratch } from './loaders.js';
import { encodeBasis, seededRandom, withBasisTexture } from './samples.js';

const RGBA32 = 13;

// It is a classic script inside a package of modules, so it cannot be imported.
const folder = path.join(root, 'node_modules/three/examples/jsm/libs/basis');
const script = readFileSync(path.join(folder, 'basis_transcoder.js'), 'utf8');
const start = compileFunction(`${script}; return BASIS`, ['require', '__dirname', '__filename']);
const basis = await start(createRequire(import.meta.url), folder, 'basis_transcoder.js')();
basis.initializeBasis();

/** The first level's pixels, or null if the transcoder refuses it. */
function transcode(bytes) {
  const file = new basis.KTX2File(bytes);
  const pixels = new Uint8Array(file.getWidth() * file.getHeight() * 4);
  const done = file.startTranscoding() && file.transcodeImage(pixels, 0, 0, 0, RGBA32, 0, -1, -1);
  file.close();
  file.delete();
  return done ? pixels : null;
}

async function check(bytes) {
  const file = path.join(scratch, 'basis.glb');
  writeFileSync(file, await withBasisTexture(bytes));
  assertClose(loadOurs(file).images[0].pixels, transcode(bytes), 0, 'pixels');
}

const random = seededRandom(1);
const noisy = (value) => Math.min(255, value + 40 * random());
const pictures = {
  colours: (x, y) => [noisy(2 * x), noisy(3 * y), (x >> 3) % 2 ? 220 : 20, 255],
  alpha: (x, y) => [noisy(2 * x), 100, noisy(3 * y), y % 16 < 5 ? 0 : noisy(2 * x)],
  grey: (x, y) => [...Array(3).fill(noisy(x + y)), 255],
  'long runs': (x, y) => (y < 60 ? [10, 200, 30, 255] : [x, y, 0, 255]),
};
const encodings = {
  'ETC1S at low quality': { isUASTC: false, qualityLevel: 10 },
  'ETC1S with mips': { isUASTC: false, qualityLevel: 255, generateMipmap: true },
  UASTC: { isUASTC: true, needSupercompression: false },
  'UASTC under zstd': { isUASTC: true, needSupercompression: true, generateMipmap: true },
};
for (const [encoding, options] of Object.entries(encodings))
  test(encoding, async () => {
    for (const picture of Object.values(pictures))
      await check(await encodeBasis(101, 70, picture, options));
    await check(await encodeBasis(1, 1, pictures.alpha, options));
  });

test('random UASTC blocks, which reach every mode and partition', async () => {
  const container = ktx.read(await encodeBasis(4, 4, pictures.alpha, encodings.UASTC));
  const withBlocks = (blocks, side) => {
    container.pixelWidth = container.pixelHeight = 4 * side;
    container.levels = [{ levelData: blocks, uncompressedByteLength: blocks.length }];
    return ktx.write(container);
  };
  const side = 128;
  const blocks = new Uint8Array(side * side * 16);
  for (let filled = 0; filled < blocks.length; ) {
    const block = Uint8Array.from({ length: 16 }, () => 256 * random());
    if (!transcode(withBlocks(block, 1))) continue;
    blocks.set(block, filled);
    filled += 16;
  }
  await check(withBlocks(blocks, side));
});

for (const file of corpusFiles.filter((name) => name.includes('KTX2')))
  test(path.basename(file), async () => {
    const textures = (await io.read(file)).getRoot().listTextures();
    assert.ok(textures.length);
    for (const texture of textures) await check(texture.getImage());
  });
