// Our values against splat-transform's, for files from its writers, from ours and from the corpus.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { readColumns } from './splat-transform.js';

const tools = join(process.env.IBLKIT_BUILD ?? 'build', 'tests');
const corpus = process.env.IBLKIT_CORPUS;
const scratch = mkdtempSync(join(tmpdir(), 'iblkit-splats-'));
after(() => rmSync(scratch, { recursive: true }));

function readOurs(path) {
  const valuesPath = join(scratch, 'values');
  const facts = JSON.parse(execFileSync(join(tools, 'read_splats'), [path, valuesPath]));
  const floats = new Float32Array(new Uint8Array(readFileSync(valuesPath)).buffer);
  let end = 0;
  const [positions, scales, rotations, colors, sh] = [3, 3, 4, 4, 3 * facts.harmonics].map(
    (width) => floats.subarray(end, (end += width * facts.count)));
  return { ...facts, positions, scales, rotations, colors, sh };
}

// The axes in which each harmonic of bands 1 to 3 is odd.
const oddAxes = ['y', 'z', 'x', 'xy', 'yz', '', 'xz', '', 'y', 'xyz', 'y', 'z', 'x', 'z', 'x'];

// splat-transform gives a file's numbers as they are stored. Our frame is half a turn from that:
// about y for SPZ, and about z for the others.
async function compare(path) {
  const ours = readOurs(path);
  const theirs = await readColumns(path);
  const signs = path.endsWith('.spz') ? { x: -1, y: 1, z: -1 } : { x: -1, y: -1, z: 1 };
  const signOf = (axes) => [...axes].reduce((product, axis) => product * signs[axis], 1);
  const near = (name, got, expected, tolerance = 2e-6) =>
    assert.ok(Math.abs(got - expected) <= tolerance, `${path}: ${name} is ${got}, not ${expected}`);
  assert.equal(ours.count, theirs.x.length);
  assert.equal(3 * ours.harmonics, Object.keys(theirs).filter((n) => /^f_rest/.test(n)).length);
  for (let i = 0; i < ours.count; i++) {
    const turned = [theirs.rot_0[i]];
    [...'xyz'].forEach((axis, k) => {
      near(axis, ours.positions[3 * i + k], theirs[axis][i] * signs[axis]);
      near('log scale', Math.log(ours.scales[3 * i + k]), theirs[`scale_${k}`][i]);
      near('colour', ours.colors[4 * i + k], 0.5 + 0.28209479177 * theirs[`f_dc_${k}`][i]);
      for (let n = 0; n < ours.harmonics; n++) {
        near('harmonic', ours.sh[3 * (i * ours.harmonics + n) + k],
          theirs[`f_rest_${k * ours.harmonics + n}`][i] * signOf(oddAxes[n]));
      }
      turned.splice(k, 0, theirs[`rot_${k + 1}`][i] * signs[axis]);
    });
    near('opacity', ours.colors[4 * i + 3], 1 / (1 + Math.exp(-theirs.opacity[i])));
    const cosine = turned.reduce((sum, value, k) => sum + value * ours.rotations[4 * i + k], 0);
    near('rotation', Math.abs(cosine) / Math.hypot(...turned), 1);
  }
  return ours;
}

function writeCaptures(degree, ...names) {
  const folder = mkdtempSync(join(scratch, 'capture-'));
  execFileSync(join(tools, 'write_captures'), ['700', `${degree}`, folder, ...names]);
  return folder;
}

for (const degree of [0, 3]) {
  test(`files of degree ${degree} from our test writers`, async () => {
    const folder = writeCaptures(degree);
    for (const name of ['standard.ply', 'packed.compressed.ply', 'plain.splat', 'v1.sog', 'v2.sog',
      'v3.sog', 'sog-folder/meta.json', 'v2.spz', 'v3.spz', 'v4.spz']) {
      await compare(join(folder, name));
    }
  });
}

test("files from splat-transform's writers", async () => {
  const folder = writeCaptures(3, 'standard.ply');
  for (const [name, ...options] of [['a.compressed.ply'], ['a.spz'], ['b.spz', '--spz-version', '3'],
    ['a.sog'], ['meta.json', '--sog-version', '2']]) {
    execFileSync('node_modules/.bin/splat-transform', ['--quiet', '--gpu', 'cpu', '--max-workers', '0',
      '--sh-palette-size', '64', ...options, join(folder, 'standard.ply'), join(folder, name)]);
    assert.equal((await compare(join(folder, name))).count, 700);
  }
});

test('the corpus', { skip: !corpus }, async () => {
  const folder = join(corpus, 'splat');
  for (const name of readdirSync(folder)) {
    await compare(join(folder, name, name.includes('.') ? '' : 'meta.json'));
  }
});
