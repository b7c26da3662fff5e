// Loads a file with iblkit and with glTF Transform, and lists the real files to try.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { Logger, NodeIO } from '@gltf-transform/core';
import { ALL_EXTENSIONS } from '@gltf-transform/extensions';
import draco from 'draco3dgltf';
import { MeshoptDecoder, MeshoptEncoder } from 'meshoptimizer';
import { root, scratchFolder } from '../browser/harness.js';

export const scratch = scratchFolder();

await Promise.all([MeshoptDecoder.ready, MeshoptEncoder.ready]);
export const io = new NodeIO()
  .setLogger(new Logger(Logger.Verbosity.SILENT))
  .registerExtensions(ALL_EXTENSIONS)
  .registerDependencies({
    'draco3d.decoder': await draco.createDecoderModule(),
    'draco3d.encoder': await draco.createEncoderModule(),
    'meshopt.decoder': MeshoptDecoder,
    'meshopt.encoder': MeshoptEncoder,
  });

const corpus = process.env.IBLKIT_CORPUS && path.join(process.env.IBLKIT_CORPUS, 'gltf');
export const corpusFiles = (corpus ? readdirSync(corpus, { recursive: true }) : [])
  .filter((name) => /\.(gltf|glb)$/.test(name))
  .map((name) => path.join(corpus, name));

const arrayTypes = {
  indices: Uint32Array,
  position: Float32Array,
  normal: Float32Array,
  tangent: Float32Array,
  color: Float32Array,
  uv: Float32Array,
  pixels: Uint8Array,
};

/** What dump_scene.c prints, with its arrays in place. `pose` is an animation and a time. */
export function loadOurs(file, ...pose) {
  const program = process.env.IBLKIT_DUMP_SCENE ?? path.join(root, 'build/tests/dump_scene');
  const arrays = path.join(scratch, 'arrays');
  const text = execFileSync(program, [file, arrays, ...pose.map(String)], { maxBuffer: 1 << 28 });
  const { buffer } = new Uint8Array(readFileSync(arrays));
  return JSON.parse(text, (key, value) =>
    value && key in arrayTypes ? new arrayTypes[key](buffer, ...value) : value,
  );
}

export function assertClose(got, expected, tolerance, what) {
  assert.equal(got.length, expected.length, `${what}: length`);
  const wrong = got.findIndex((value, i) => !(Math.abs(value - expected[i]) <= tolerance));
  if (wrong >= 0) assert.fail(`${what}[${wrong}] is ${got[wrong]}, not ${expected[wrong]}`);
}
