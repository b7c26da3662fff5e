// The targets whose engines do not run here: their files are parsed by other people's code, and
// looked up as the engines' shaders do.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import * as ktx from 'ktx-parse';
import { DataUtils } from 'three';
import { ZSTDDecoder } from 'three/addons/libs/zstddec.module.js';
import { iblkit, scratchFolder } from '../browser/harness.js';
import { difference, normalize } from './camera.js';
import { smooth, writePanorama } from './environments.js';

const out = scratchFolder();
const bytesOf = (name) => new Uint8Array(readFileSync(path.join(out, name)));
writePanorama(path.join(out, 'smooth.hdr'), smooth, 512);
iblkit('bake', path.join(out, 'smooth.hdr'), '-o', out, '--for', 'all');
const { targets } = JSON.parse(readFileSync(path.join(out, 'manifest.json'), 'utf8'));
const zstd = new ZSTDDecoder();
await zstd.init();

function halfTexels(bytes) {
  const halves = new Uint16Array(bytes.slice().buffer);
  return (i) => [0, 1, 2].map((channel) => DataUtils.fromHalfFloat(halves[4 * i + channel]));
}

function sharedExponentTexels(bytes) {
  const words = new Uint32Array(bytes.slice().buffer);
  return (i) => [0, 9, 18].map((shift) => ((words[i] >>> shift) & 511) * 2 ** ((words[i] >>> 27) - 24));
}

function readKtx1({ file, size }, faces) {
  const bytes = bytesOf(file);
  const [, glType, , glFormat, internalFormat, , width, height, , , faceCount, levelCount, keyBytes] =
    new Uint32Array(bytes.buffer, 12, 13);
  const [HALF_FLOAT, RGBA, RGBA16F] = [0x140b, 0x1908, 0x881a];
  assert.deepEqual([glType, glFormat, internalFormat], [HALF_FLOAT, RGBA, RGBA16F]);
  assert.deepEqual([width, height, faceCount], [size, size, faces]);
  let end = 64 + keyBytes;
  return Array.from({ length: levelCount }, () => {
    const start = end + 4;
    end = start + faces * new DataView(bytes.buffer).getUint32(end, true);
    return halfTexels(bytes.subarray(start, end));
  });
}

function readKtx2({ file, size, encoding }, faces) {
  const container = ktx.read(bytesOf(file));
  const half = encoding === 'rgba16f';
  const [descriptor] = container.dataFormatDescriptor;
  assert.equal(container.vkFormat, half ? ktx.VK_FORMAT_R16G16B16A16_SFLOAT : ktx.VK_FORMAT_E5B9G9R9_UFLOAT_PACK32);
  assert.deepEqual([container.pixelWidth, container.pixelHeight, container.faceCount], [size, size, faces]);
  assert.equal(descriptor.transferFunction, ktx.KHR_DF_TRANSFER_LINEAR);
  assert.equal(descriptor.colorPrimaries, ktx.KHR_DF_PRIMARIES_BT709);
  return container.levels.map(({ levelData, uncompressedByteLength }, level) => {
    assert.equal(uncompressedByteLength, faces * (size >> level) ** 2 * (half ? 8 : 4));
    const packed = container.supercompressionScheme === ktx.KHR_SUPERCOMPRESSION_ZSTD;
    const bytes = packed ? zstd.decode(levelData, uncompressedByteLength) : levelData;
    return (half ? halfTexels : sharedExponentTexels)(bytes);
  });
}

/** Each level as a function from a texel's index to its colour. */
const readLevels = (entry, faces) => (entry.file.endsWith('.ktx') ? readKtx1 : readKtx2)(entry, faces);

/** The vector that a GPU's cube lookup maps to the centre of a texel. */
function lookupVector(texel, size) {
  const s = (2 * (texel % size) + 1) / size - 1;
  const t = (2 * (Math.floor(texel / size) % size) + 1) / size - 1;
  const faces = [[1, -t, -s], [-1, -t, s], [s, 1, t], [s, -1, -t], [s, -t, 1], [-s, -t, -1]];
  return normalize(faces[Math.floor(texel / size ** 2)]);
}

function assertAccuracyBar(errors, name) {
  const sorted = Float64Array.from(errors).sort();
  const mean = sorted.reduce((sum, error) => sum + error) / sorted.length;
  const [p99, worst] = [sorted[Math.floor(0.99 * sorted.length)], sorted.at(-1)];
  assert.ok(mean <= 0.0025 && p99 <= 0.01 && worst <= 0.03, `${name}: mean ${mean}, 99th ${p99}, worst ${worst}`);
}

const linear = (level, last) => level / last;
const shaders = {
  gltf: { toStandard: (q) => q, roughness: linear },
  bevy: { toStandard: ([x, y, z]) => [z, y, x], roughness: linear },
  opengl: { toStandard: (q) => q, roughness: (level) => level / 4 },
  three: { toStandard: ([x, y, z]) => [-x, y, z], roughness: (l, last) => 1 - Math.sqrt(1 - l / last) },
};

for (const [target, shader] of Object.entries(shaders)) {
  for (const entry of targets[target].files.filter(({ lobe }) => lobe)) {
    test(`${entry.file} holds the integrals that its shader expects`, () => {
      const levels = readLevels(entry, 6);
      assert.equal(levels.length, entry.roughness.length);
      levels.forEach((colourOf, level) => {
        const roughness = entry.lobe === 'lambert' ? 1 : shader.roughness(level, levels.length - 1);
        assert.ok(Math.abs(roughness - entry.roughness[level]) < 1e-6);
        const expected = smooth.filtered(entry.lobe, roughness);
        const size = entry.size >> level;
        const errors = [];
        for (let texel = 0; texel < 6 * size ** 2; texel += 7) {
          const exact = expected(shader.toStandard(lookupVector(texel, size)));
          errors.push(difference(colourOf(texel), exact) / Math.max(...exact));
        }
        assertAccuracyBar(errors, `level ${level}`);
      });
    });
  }
}

// At n.v = 0.5 and roughness 0.5, from a separate numerical integration.
const tableCentres = { gltf: [0.8349, 0.0223, 0.2296], opengl: [0.7285, 0.0185, 0] };

for (const [target, expected] of Object.entries(tableCentres)) {
  const entry = targets[target].files.find(({ role }) => role === 'lut');
  test(`${entry.file} holds the split sum`, () => {
    const [colourOf] = readLevels(entry, 1);
    const middle = (entry.size / 2) * (entry.size + 1);
    const around = [middle, middle - entry.size - 1].map(colourOf);
    assert.ok(difference(expected, expected.map((_, c) => (around[0][c] + around[1][c]) / 2)) < 0.002);
    assert.ok(colourOf(entry.size - 1)[0] > 0.99, 'the first row is smooth, and n.v grows along it');
  });
}
