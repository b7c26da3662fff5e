// Scenes and textures made with other projects' encoders.
// `node tests/scene/samples.js` rewrites the small ones in data/, which the C tests read.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Document } from '@gltf-transform/core';
import {
  EXTMeshoptCompression,
  KHRDracoMeshCompression,
  KHRTextureBasisu,
} from '@gltf-transform/extensions';
import { encodeToKTX2 } from 'ktx2-encoder';
import { io } from './loaders.js';

console.log = () => {}; // the Basis encoder reports every slice, and has no option not to

/** Uniform in [0, 1). */
export function seededRandom(seed) {
  return () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

/**
 * A wavy sheet of `side` x `side` squares over x and z from 0 to 1, with colours, a skin of two
 * joints and an animation. Its UVs fold back at the middle, as on a mirrored model.
 */
export function sheet(side) {
  const document = new Document();
  const buffer = document.createBuffer();
  const accessor = (type, Type, values) =>
    document.createAccessor('', buffer).setType(type).setArray(new Type(values.flat()));
  const points = Array.from({ length: (side + 1) ** 2 }, (_, i) => [
    (i % (side + 1)) / side,
    Math.floor(i / (side + 1)) / side,
  ]);
  const normal = (x, z) => {
    const slope = [-0.5 * Math.cos(5 * x + 3 * z), 1, -0.3 * Math.cos(5 * x + 3 * z)];
    return slope.map((value) => value / Math.hypot(...slope));
  };
  const attributes = {
    POSITION: ['VEC3', Float32Array, (x, z) => [x, 0.1 * Math.sin(5 * x + 3 * z), z]],
    NORMAL: ['VEC3', Float32Array, normal],
    TEXCOORD_0: ['VEC2', Float32Array, (x, z) => [Math.abs(2 * x - 1), z + 0.2 * x * x]],
    COLOR_0: ['VEC4', Uint8Array, (x, z) => [255 * x, 255 * z, 0, 255]],
    JOINTS_0: ['VEC4', Uint8Array, () => [0, 1, 0, 0]],
    WEIGHTS_0: ['VEC4', Float32Array, (x) => [1 - x, x, 0, 0]],
  };
  const primitive = document.createPrimitive();
  for (const [name, [type, Type, at]] of Object.entries(attributes)) {
    const values = points.map(([x, z]) => at(x, z));
    primitive.setAttribute(name, accessor(type, Type, values).setNormalized(name === 'COLOR_0'));
  }
  const squares = points.flatMap(([x, z], i) =>
    x < 1 && z < 1 ? [i, i + side + 1, i + 1, i + 1, i + side + 1, i + side + 2] : [],
  );
  primitive.setIndices(accessor('SCALAR', Uint16Array, squares));

  const tip = document.createNode('tip');
  const base = document.createNode('base').addChild(tip);
  const skinned = document
    .createNode('sheet')
    .setMesh(document.createMesh().addPrimitive(primitive))
    .setSkin(document.createSkin().addJoint(base).addJoint(tip));
  document.createScene().addChild(base).addChild(skinned);

  const sampler = document
    .createAnimationSampler()
    .setInput(accessor('SCALAR', Float32Array, [0, 1]))
    .setOutput(accessor('VEC4', Float32Array, [0, 0, 0, 1, 0, 0, 0.6, 0.8]));
  const channel = document.createAnimationChannel().setSampler(sampler);
  document
    .createAnimation()
    .addSampler(sampler)
    .addChannel(channel.setTargetNode(tip).setTargetPath('rotation'));
  return document;
}

function compressed(Extension, options) {
  return (side) => {
    const document = sheet(side);
    document.createExtension(Extension).setRequired(true).setEncoderOptions(options);
    return io.writeBinary(document);
  };
}

const { EDGEBREAKER, SEQUENTIAL } = KHRDracoMeshCompression.EncoderMethod;
const { FILTER, QUANTIZE } = EXTMeshoptCompression.EncoderMethod;

/** Each takes the sheet's side, and gives a GLB file. */
export const sheetFiles = {
  plain: (side) => io.writeBinary(sheet(side)),
  draco: compressed(KHRDracoMeshCompression, { method: EDGEBREAKER }),
  'draco-sequential': compressed(KHRDracoMeshCompression, { method: SEQUENTIAL }),
  meshopt: compressed(EXTMeshoptCompression, { method: QUANTIZE }),
  'meshopt-filtered': compressed(EXTMeshoptCompression, { method: FILTER }),
};

/** A KTX2 file of the picture whose RGBA bytes `colorAt(x, y)` gives. */
export function encodeBasis(width, height, colorAt, options) {
  const data = new Uint8Array(width * height * 4);
  for (let i = 0; i < width * height; i++)
    data.set(colorAt(i % width, Math.floor(i / width)), i * 4);
  const imageDecoder = async () => ({ width, height, data });
  return encodeToKTX2(data, { generateMipmap: false, ...options, imageDecoder });
}

/** A GLB file whose first image is `ktx`. */
export function withBasisTexture(ktx) {
  const document = sheet(1);
  document.createExtension(KHRTextureBasisu).setRequired(true);
  const texture = document.createTexture().setImage(ktx).setMimeType('image/ktx2');
  document.createMaterial().setBaseColorTexture(texture);
  return io.writeBinary(document);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const save = (name, bytes) => writeFileSync(new URL(`data/${name}`, import.meta.url), bytes);
  for (const name of ['draco', 'draco-sequential', 'meshopt-filtered'])
    save(`${name}.glb`, await sheetFiles[name](4));
  const ramps = (x, y) => [60 + 4 * x, 200 - 4 * y, 90, 255 - 3 * (x + y)];
  const encodings = {
    etc1s: { isUASTC: false, qualityLevel: 255, generateMipmap: true },
    uastc: { isUASTC: true, needSupercompression: false },
    'uastc-zstd': { isUASTC: true, needSupercompression: true },
  };
  for (const [name, options] of Object.entries(encodings))
    save(`${name}.ktx2`, await encodeBasis(22, 13, ramps, options));
}
