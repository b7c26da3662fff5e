// The installed package under Node.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, readdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { iblkit, root } from '../browser/harness.js';
import { difference, normalize } from '../engines/camera.js';
import { smooth } from '../engines/environments.js';
import { inProject, installed, outdoors, project, tarball } from './project.js';

const { bake, prefilter, splitSum } = installed;
const small = outdoors(128);
const compare = (...args) => JSON.parse(iblkit('compare', ...args, '--json')).levels;

function pixelsOf({ radiance }, width, channels = 3) {
  const data = new Float32Array((channels * width * width) / 2);
  for (let i = 0; i < data.length / channels; i++) {
    const longitude = 2 * Math.PI * (((i % width) + 0.5) / width - 0.5);
    const polar = (2 * Math.PI * (Math.floor(i / width) + 0.5)) / width;
    const ring = Math.sin(polar);
    data.set(radiance([ring * Math.cos(longitude), Math.cos(polar), ring * Math.sin(longitude)]), channels * i);
  }
  return { width, height: width / 2, data };
}

function texelOf({ size, data }, face, x, y) {
  const at = 4 * ((face * size + y) * size + x);
  return [...data.subarray(at, at + 3)];
}

test('the whole tarball is at most 150 kB', (t) => {
  const { size } = statSync(tarball);
  t.diagnostic(`${size} bytes`);
  assert.ok(size <= 150_000);
});

test('a 1k panorama with a sun meets the accuracy bar at 256', async (t) => {
  const source = outdoors(1024);
  const chains = [
    { target: 'filament', lobe: 'ggx' },
    { target: 'gltf', lobe: 'charlie' },
    { lobe: 'charlie', roughness: [0.08, 0.15, 0.2, 0.5, 1] },
  ];
  for (const chain of chains) {
    const { lobe } = chain;
    const { file } = await prefilter(readFileSync(source), { ...chain, file: 'ktx2' });
    writeFileSync(inProject('levels.ktx2'), file);
    const levels = compare(source, inProject('levels.ktx2'), '--lobe', lobe, '--samples', 216);
    assert.equal(levels.length, 5);
    for (const { level, mean, p99, worst } of levels) {
      const figures = `${lobe} level ${level}: ${[mean, p99, worst].map((e) => e.toFixed(4))}`;
      t.diagnostic(figures);
      assert.ok(mean <= 0.0025 && p99 <= 0.01 && worst <= 0.03, figures);
    }
  }
});

const corpus = process.env.IBLKIT_CORPUS;
test('real panoramas agree with their float64 integrals', { skip: !corpus }, async (t) => {
  const { panoramas } = JSON.parse(readFileSync(path.join(corpus, 'exact.json'), 'utf8'));
  const errors = [];
  for (const [name, { mean, texels }] of Object.entries(panoramas)) {
    const bytes = readFileSync(path.join(corpus, name));
    const levels = {};
    for (const { lobe, roughness, texel: [size, ...place], rgb } of texels) {
      const asked = { lobe, size, roughness: lobe === 'lambert' ? [] : [roughness] };
      const level = (levels[JSON.stringify(asked)] ??= (await prefilter(bytes, asked)).levels[0]);
      const floor = (mean[0] + mean[1] + mean[2]) / 300;
      errors.push(difference(texelOf(level, ...place), rgb) / Math.max(...rgb, floor));
    }
  }
  const [mean, worst] = [errors.reduce((a, b) => a + b) / errors.length, Math.max(...errors)];
  t.diagnostic(`${errors.length} texels: mean ${mean.toFixed(5)}, worst ${worst.toFixed(5)}`);
  assert.ok(mean <= 0.0025 && worst <= 0.03);
});

test('float pixels give the closed-form levels and harmonics', async () => {
  for (const channels of [3, 4]) {
    const source = pixelsOf(smooth, 128, channels);
    const { levels, sh, mean } = await prefilter(source, { size: 16, roughness: [0, 0.4] });
    assert.deepEqual(levels.map(({ size }) => size), [16, 8]);
    const direction = normalize([-5 / 8, 3 / 8, 1]); // of texel (1, 2) of +Z
    const [x, y, z] = direction;
    assert.ok(difference(texelOf(levels[1], 4, 1, 2), smooth.filtered('ggx', 0.4)(direction)) < 0.002);
    const basis = [1, y, z, x, x * y, y * z, 3 * z * z - 1, x * z, x * x - y * y];
    const irradiance = [0, 1, 2].map((c) => basis.reduce((sum, b, k) => sum + b * sh[k][c], 0));
    assert.ok(difference(irradiance, smooth.irradianceOverPi(direction)) < 0.001);
    assert.ok(difference(mean, [0.45, 0.45, 0.45]) < 0.001);
  }
});

test("every target's files are those of the command", async () => {
  const target = ['gltf', 'filament', 'babylon', 'three', 'three-atlas', 'bevy', 'opengl', 'gltf-ext'];
  const edits = { size: 16, rotate: 30, exposure: -1, clamp: 100 };
  const flags = Object.entries(edits).map(([name, value]) => `--${name}=${value}`);
  iblkit('bake', small, '-o', inProject('native'), '--for', 'all', '--dds', ...flags);
  const { files } = await bake(readFileSync(small), { target, dds: true, ...edits });
  assert.deepEqual(Object.keys(files).sort(), readdirSync(inProject('native')).sort());
  mkdirSync(inProject('wasm'));
  for (const [name, bytes] of Object.entries(files)) {
    const [ours, theirs] = ['wasm', 'native'].map((folder) => inProject(`${folder}/${name}`));
    writeFileSync(ours, bytes);
    if (/lut|brdf/.test(name)) {
      const means = [ours, theirs].map((file) => JSON.parse(iblkit('info', file, '--json')).mean);
      assert.ok(difference(...means) < 1e-4, name);
    } else if (/\.(ktx2?|env|dds|hdr)$/.test(name)) {
      for (const { mean, worst } of compare(theirs, ours)) assert.ok(mean < 0.004 && worst < 0.04, name);
    }
  }
});

test('the split-sum table has the published values', async () => {
  const { width, data } = await splitSum(65);
  const middle = 4 * (32 * width + 32);
  assert.ok(difference([...data.subarray(middle, middle + 3)], [0.8349, 0.0223, 0.2296]) < 0.001);
});

test('progress is reported, and invalid values are counted', async () => {
  const source = pixelsOf(smooth, 32);
  source.data.set([NaN, -1, Infinity], 30);
  const fractions = [];
  const onProgress = (_, fraction) => fractions.push(fraction);
  const { replaced, levels } = await prefilter(source, { size: 16, onProgress });
  assert.equal(replaced, 3);
  assert.ok(levels.every(({ data }) => data.every(Number.isFinite)));
  assert.equal(fractions.at(-1), 1);
  assert.ok(Number.isNaN(source.data[30]));
});

test('bad input is refused with its cause, and the next call works', async () => {
  const bytes = readFileSync(small);
  const huge = Buffer.from('#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 99999 +X 199998\n');
  const cases = [
    [new Uint8Array(), {}, /empty/],
    [Buffer.from('<!doctype html><title>404</title>'), {}, /not an image/],
    [Buffer.from('v/1\x01 and the rest of an EXR'), {}, /OpenEXR/],
    [Buffer.from('DDS  and the rest of a cube'), {}, /only Radiance/],
    [bytes.subarray(0, 9000), {}, /truncated/],
    [huge, {}, /199998/],
    ['studio.hdr', {}, /must be the bytes/],
    [{ width: 4, height: 2, data: new Float32Array(5) }, {}, /not 4 x 2/],
    [{ width: 2, height: 2, data: new Float32Array(12) }, {}, /no known layout/],
    [bytes, { size: 100 }, /power of two/],
    [bytes, { size: 2 ** 32 + 64 }, /whole number/],
    [bytes, { size: 4096 }, /out of memory/],
    [bytes, { target: 'unity' }, /unknown target 'unity'/],
    [bytes, { format: 'png' }, /unknown format 'png'/],
    [bytes, { layout: 'sphere' }, /unknown layout/],
    [bytes, { rotate: NaN }, /finite/],
  ];
  for (const [source, options, words] of cases) {
    await assert.rejects(bake(source, options), words);
    await assert.rejects(prefilter(source, options), words);
  }
  assert.equal((await prefilter(bytes, { size: 16 })).levels[0].size, 16);
});

test("the types fit the engines', and catch mistakes", () => {
  for (const name of ['@types', 'babylonjs']) {
    symlinkSync(path.join(root, 'node_modules', name), inProject(`node_modules/${name}`));
  }
  writeFileSync(inProject('client.ts'), readFileSync(path.join(root, 'tests/web/client.ts')));
  const flags = '--noEmit --strict --skipLibCheck --module nodenext --types three --lib es2022,dom';
  const compiler = path.join(root, 'node_modules/.bin/tsc');
  const { status, stdout } = spawnSync(compiler, [...flags.split(' '), 'client.ts'], { cwd: project });
  assert.equal(status, 0, String(stdout));
});
