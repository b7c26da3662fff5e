// Panoramas whose lighting is known in closed form or by a one-dimensional integral. Directions are
// in the standard frame: +X is the middle column, +Y is up and +Z is to the right.
import { writeFileSync } from 'node:fs';

/** Harmonics of bands 0, 1 and 2, with every term in some channel, each band times a gain. */
function harmonics([x, y, z], band1, band2) {
  return [
    0.45 + band1 * 0.25 * x + band2 * (0.25 * x * y + 0.1 * (x * x - y * y)),
    0.45 + band1 * 0.25 * y + band2 * (0.25 * y * z + 0.07 * (3 * z * z - 1)),
    0.45 + band1 * 0.25 * z + band2 * 0.3 * x * z,
  ];
}

export const smooth = {
  radiance: (direction) => harmonics(direction, 1, 1),
  irradianceOverPi: (normal) => harmonics(normal, 2 / 3, 1 / 4),
};

export const uniform = { radiance: () => [0.875, 0.875, 0.875] };

// A spot at +X that is narrow in red, wider in green and widest in blue. Its colour after
// filtering tells the roughness.
const spotAt = (angle) => [0.04, 0.17, 0.6].map((width) => 0.875 * Math.exp(-((angle / width) ** 2)));

export const spot = {
  radiance: ([x]) => spotAt(Math.acos(x)),

  /** The GGX integral around +X. */
  filtered(roughness) {
    if (roughness === 0) return spotAt(0);
    const alpha2 = roughness ** 4;
    const sum = [0, 0, 0];
    let total = 0;
    for (let angle = 1e-4; angle < Math.PI / 2; angle += 2e-4) {
      const c = Math.cos(angle);
      const weight = (Math.sin(angle) * c) / (1 + alpha2 - (1 - alpha2) * c) ** 2;
      spotAt(angle).forEach((value, channel) => (sum[channel] += weight * value));
      total += weight;
    }
    return sum.map((value) => value / total);
  },
};

/** Writes a Radiance file of flat pixels. */
export function writePanorama(file, { radiance }, width) {
  const height = width / 2;
  const pixels = new Uint8ClampedArray(4 * width * height);
  for (let row = 0; row < height; row++) {
    for (let column = 0; column < width; column++) {
      const longitude = 2 * Math.PI * ((column + 0.5) / width - 0.5);
      const polar = (Math.PI * (row + 0.5)) / height;
      const ring = Math.sin(polar);
      const rgb = radiance([ring * Math.cos(longitude), Math.cos(polar), ring * Math.sin(longitude)]);
      const exponent = Math.floor(Math.log2(Math.max(...rgb, 1e-9))) + 1;
      const mantissas = rgb.map((value) => value * 2 ** (8 - exponent));
      pixels.set([...mantissas, exponent + 128], 4 * (row * width + column));
    }
  }
  const header = `#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y ${height} +X ${width}\n`;
  writeFileSync(file, Buffer.concat([Buffer.from(header), new Uint8Array(pixels.buffer)]));
}
