/** Lights a three.js scene, from r180 on. */
import { DataTexture, LinearFilter, REVISION, RGBAFormat } from 'three';
import type { Mapping, Scene, Texture } from 'three';
import { HDRLoader } from 'three/addons/loaders/HDRLoader.js';
import { parseEnvironment } from '../../../src/target/three_loader.js';
import * as onThisThread from './index.js';
import type { AdapterOptions, Baker, CommonOptions, Source } from './types.js';

const FIRST_REVISION_WITH_CUBES = 187;
/** CubeUVReflectionMapping, which that revision no longer exports. */
const CUBE_UV_MAPPING = 306 as Mapping;

async function cube(baker: Baker, source: Source, options: CommonOptions): Promise<Texture> {
  const asked = { ...options, target: 'three', format: 'rgba16f', file: 'ktx2' } as const;
  const { file = new Uint8Array() } = await baker.prefilter(source, asked);
  return parseEnvironment(file.buffer);
}

async function atlas(baker: Baker, source: Source, options: CommonOptions): Promise<Texture> {
  const { files } = await baker.bake(source, { ...options, target: 'three-atlas' });
  const { data, width, height, type } = new HDRLoader().parse(files['three_atlas.hdr'].buffer);
  const texture = new DataTexture(data, width, height, RGBAFormat, type, CUBE_UV_MAPPING);
  texture.minFilter = texture.magFilter = LinearFilter;
  texture.flipY = true;
  texture.needsUpdate = true;
  return texture;
}

/** Sets `scene.environment`, and returns it. It also serves as `scene.background`. */
export async function lightScene(
  scene: Scene,
  source: Source,
  { baker = onThisThread, ...options }: AdapterOptions = {},
): Promise<Texture> {
  const make = parseInt(REVISION, 10) >= FIRST_REVISION_WITH_CUBES ? cube : atlas;
  return (scene.environment = await make(baker, source, options));
}
