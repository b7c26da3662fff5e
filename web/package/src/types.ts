/** An engine to bake for. It sets the frame, each level's roughness and the files. */
export type Target =
  | 'gltf'
  | 'filament'
  | 'babylon'
  | 'three'
  | 'three-atlas'
  | 'bevy'
  | 'opengl'
  | 'gltf-ext';

export type Encoding = 'rgba16f' | 'rgba32f' | 'rgb9e5' | 'r11g11b10f' | 'rgbd' | 'bc6h';
export type Lobe = 'ggx' | 'charlie' | 'lambert';
export type Layout =
  | 'panorama'
  | 'cube'
  | 'octahedral'
  | 'horizontal-cross'
  | 'vertical-cross'
  | 'horizontal-strip'
  | 'vertical-strip';

export type Rgb = [number, number, number];

/** Linear RGB or RGBA, top row first. A cube is its six faces in order: N wide and 6N high. */
export interface Pixels {
  width: number;
  height: number;
  data: Float32Array;
}

/** The bytes of a Radiance .hdr file, or float pixels. They are copied and left as they are. */
export type Source = ArrayBuffer | Uint8Array | Pixels;

export interface CommonOptions {
  /** Face size of level 0. Default 256. */
  size?: number;
  /** Of the source, if its shape does not tell. */
  layout?: Layout;
  /** Degrees, anticlockwise seen from +Y. */
  rotate?: number;
  /** Stops. */
  exposure?: number;
  /** Dims brighter pixels to this value, keeping their hue. */
  clamp?: number;
  /** `auto`, the default, keeps the harmonics' irradiance from going negative. */
  window?: 'auto' | 'off';
  /** `fraction` rises from 0 to 1 within each stage. */
  onProgress?: (stage: string, fraction: number) => void;
}

/** Half floats come as their bits. */
export interface TexelArrays {
  rgba32f: Float32Array;
  rgba16f: Uint16Array;
}

export interface PrefilterOptions<Format extends keyof TexelArrays = 'rgba32f'>
  extends CommonOptions {
  /** Whose frame and levels to use. Default `gltf`: the standard frame, evenly spaced roughness. */
  target?: Exclude<Target, 'three-atlas'>;
  /** Default `ggx`. `lambert` has one level. */
  lobe?: Lobe;
  /** Perceptual roughness of each level, in place of the target's; 0 is unfiltered. */
  roughness?: readonly number[];
  /** Default `rgba32f`. */
  format?: Format;
  /** Also returns the levels as a file of this kind. */
  file?: 'ktx2' | 'ktx' | 'dds' | 'env';
}

export interface Level<Texels = Float32Array> {
  size: number;
  roughness: number;
  /** RGBA faces in the order +X −X +Y −Y +Z −Z, each with its top row first. */
  data: Texels;
}

/** What one pass over the source found, after rotation, exposure and clamp. */
export interface Summary {
  /** Over the sphere, by solid angle. */
  mean: Rgb;
  max: Rgb;
  /** Negative, NaN and infinite channel values that were replaced. */
  replaced: number;
}

export interface Prefiltered<Texels = Float32Array> extends Summary {
  levels: Level<Texels>[];
  /** Irradiance / π is the sum of these times 1, y, z, x, xy, yz, 3z² − 1, xz and x² − y². */
  sh: Rgb[];
  /** The same light for Babylon's `SphericalPolynomial.FromArray`. */
  polynomial: Rgb[];
  file?: Uint8Array<ArrayBuffer>;
}

export interface BakeOptions extends CommonOptions {
  /** Default `gltf`. Several share the work. */
  target?: Target | readonly Target[];
  /** Of the cubes, if not the target's usual one. */
  format?: Encoding;
  /** For Babylon: a prefiltered .dds as well. */
  dds?: boolean;
}

export interface Baked extends Summary {
  /** By name: what `iblkit bake` writes, with manifest.json last. */
  files: Record<string, Uint8Array<ArrayBuffer>>;
}

/** Each call rejects with an Error that names the cause. */
export interface Baker {
  /** Filtered cube levels and spherical harmonics. */
  prefilter<Format extends keyof TexelArrays = 'rgba32f'>(
    this: void,
    source: Source,
    options?: PrefilterOptions<Format>,
  ): Promise<Prefiltered<TexelArrays[Format]>>;

  /** The files that an engine loads as they are. */
  bake(this: void, source: Source, options?: BakeOptions): Promise<Baked>;

  /**
   * The split-sum table as RGBA floats: specular = F0 · red + F90 · green, and blue is the albedo of
   * sheen. n·v grows along a row, and roughness from row to row. The default size is 128.
   */
  splitSum(this: void, size?: number): Promise<Pixels>;
}

export interface AdapterOptions extends CommonOptions {
  /** Such as `startWorker()`. Default: the calling thread. */
  baker?: Baker;
}
