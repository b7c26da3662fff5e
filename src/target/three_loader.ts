/*!
 * Loads iblkit's three.ktx2 into three.js r187 or later:
 *
 *   import { loadEnvironment } from './three_loader.js';
 *   scene.environment = await loadEnvironment('three.ktx2');
 *
 * KTX2Loader alone would give a 2D texture, and three.js would filter a plain cube again.
 */
import {
  CompressedCubeTexture,
  FileLoader,
  FloatType,
  HalfFloatType,
  LinearFilter,
  LinearMipmapLinearFilter,
  LinearSRGBColorSpace,
  REVISION,
  RGBAFormat,
  type CompressedPixelFormat,
  type LoadingManager,
} from 'three';
import {
  read,
  VK_FORMAT_R16G16B16A16_SFLOAT,
  VK_FORMAT_R32G32B32A32_SFLOAT,
} from 'three/addons/libs/ktx-parse.module.js';

export function parseEnvironment(buffer: ArrayBuffer): CompressedCubeTexture {
  if (parseInt(REVISION, 10) < 187) {
    throw new Error(`three.js r${REVISION} needs an atlas: bake with --for three-atlas`);
  }
  const { vkFormat, faceCount, pixelWidth, levels, supercompressionScheme } = read(
    new Uint8Array(buffer),
  );
  const half = vkFormat === VK_FORMAT_R16G16B16A16_SFLOAT;
  const float = vkFormat === VK_FORMAT_R32G32B32A32_SFLOAT;
  if (faceCount !== 6 || supercompressionScheme !== 0 || !(half || float)) {
    throw new Error('not an uncompressed RGBA float cube: bake with --for three');
  }
  const Channels = half ? Uint16Array : Float32Array;

  const faces = [0, 1, 2, 3, 4, 5].map((face) => ({
    width: pixelWidth,
    height: pixelWidth,
    mipmaps: levels.map(({ levelData }, level) => {
      const size = pixelWidth >> level;
      const faceBytes = size * size * 4 * Channels.BYTES_PER_ELEMENT;
      if (levelData.byteLength !== 6 * faceBytes) throw new Error(`level ${level} is damaged`);
      const data = new Channels(buffer, levelData.byteOffset + face * faceBytes, size * size * 4);
      return { width: size, height: size, data };
    }),
  }));

  // Only this class takes a cube's levels from arrays, and it accepts plain RGBA too.
  const format = RGBAFormat as number as CompressedPixelFormat;
  const texture = new CompressedCubeTexture(faces, format, half ? HalfFloatType : FloatType);
  texture.isPMREMTexture = true;
  texture.colorSpace = LinearSRGBColorSpace;
  texture.minFilter = LinearMipmapLinearFilter;
  texture.magFilter = LinearFilter;
  texture.needsUpdate = true;
  return texture;
}

export async function loadEnvironment(
  url: string,
  manager?: LoadingManager,
): Promise<CompressedCubeTexture> {
  const loader = new FileLoader(manager).setResponseType('arraybuffer');
  return parseEnvironment((await loader.loadAsync(url)) as ArrayBuffer);
}
