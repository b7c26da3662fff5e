/** What the viewer shows, and the figures that it reads off it. */

export type Rgb = readonly [number, number, number];

/** Six faces of RGBA floats in the standard frame. */
export interface Cube {
  size: number;
  pixels: Float32Array;
}

export interface Level extends Cube {
  roughness: number;
}

export interface Lighting {
  name: string;
  /** Label and value of each thing worth knowing about the file. */
  facts: readonly (readonly [string, string])[];
  /** From the sharpest to the roughest. */
  levels: readonly Level[];
  lambert: Cube;
  /** Nine shader-ready coefficients. */
  sh: readonly Rgb[];
  /** The split-sum table, as RGBA floats. */
  lut: { size: number; pixels: Float32Array };
  /** Mean radiance of the source. Without one, energy is measured against the first level. */
  sourceMean?: Rgb;
}

export const MIDDLE_GREY = 0.18;
export const BINS_PER_STOP = 3;
const LEAST_STOP = -40;
const BIN_COUNT = 100 * BINS_PER_STOP;

/** Luminance over the sphere. Bins hold fractions of the whole; see `stopOfBin`. */
export interface Statistics {
  mean: number;
  peak: number;
  area: Float64Array;
  light: Float64Array;
}

export function luminance([r, g, b]: Rgb): number {
  return 0.2126 * r + 0.7152 * g + 0.0722 * b;
}

export function stopsOverGrey(value: number): number {
  return Math.log2(value / MIDDLE_GREY);
}

/** The lower edge of a bin, in stops over middle grey. */
export function stopOfBin(bin: number): number {
  return LEAST_STOP + bin / BINS_PER_STOP;
}

/** The fraction of the sphere in each texel of a face. */
function texelShares(size: number): Float64Array {
  const corner = (x: number, y: number) => {
    const s = (2 * x) / size - 1;
    const t = (2 * y) / size - 1;
    return Math.atan2(s * t, Math.sqrt(s * s + t * t + 1)) / (4 * Math.PI);
  };
  const cornerRow = (y: number) => Float64Array.from({ length: size + 1 }, (_, x) => corner(x, y));
  const shares = new Float64Array(size * size);
  for (let y = 0, above = cornerRow(0); y < size; y++) {
    const below = cornerRow(y + 1);
    for (let x = 0; x < size; x++) {
      shares[y * size + x] = above[x] - above[x + 1] - below[x] + below[x + 1];
    }
    above = below;
  }
  return shares;
}

export function measure({ size, pixels }: Cube): Statistics {
  const shares = texelShares(size);
  const area = new Float64Array(BIN_COUNT);
  const light = new Float64Array(BIN_COUNT);
  let mean = 0;
  let peak = 0;
  for (let i = 0; i < pixels.length; i += 4) {
    const value = luminance([pixels[i], pixels[i + 1], pixels[i + 2]]);
    if (!(value > 0)) continue;
    const share = shares[(i / 4) % shares.length];
    const position = Math.floor((stopsOverGrey(value) - LEAST_STOP) * BINS_PER_STOP);
    const bin = Math.min(Math.max(position, 0), BIN_COUNT - 1);
    area[bin] += share;
    light[bin] += share * value;
    mean += share * value;
    peak = Math.max(peak, value);
  }
  return { mean, peak, area, light: light.map((part) => part / (mean || 1)) };
}

/** The lower edge, in stops over middle grey, of the bin that holds `fraction` of the lit area. */
export function stopAtFraction({ area }: Statistics, fraction: number): number {
  let left = fraction * area.reduce((sum, part) => sum + part);
  const bin = area.findIndex((part) => (left -= part) < 0);
  return bin < 0 ? 0 : stopOfBin(bin);
}

/** The two levels that a roughness lies between, and the weight of the rougher. */
export function levelsAround(levels: readonly Level[], roughness: number) {
  const found = levels.findIndex((level) => level.roughness >= roughness);
  const upper = found < 0 ? levels.length - 1 : found;
  const lower = found < 0 ? upper : Math.max(upper - 1, 0);
  const span = levels[upper].roughness - levels[lower].roughness;
  return { lower, upper, blend: span > 0 ? (roughness - levels[lower].roughness) / span : 0 };
}

export function nearestLevel(levels: readonly Level[], roughness: number): number {
  const { lower, upper, blend } = levelsAround(levels, roughness);
  return blend < 0.5 ? lower : upper;
}
