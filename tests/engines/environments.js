// Panoramas whose lighting is known in closed form or by a one-dimensional integral. Directions are
// in the standard frame: +X is the middle column, +Y is up and +Z is to the right.
import { writeFileSync } from 'node:fs';
import { add, dot, scale } from './camera.js';

const kernels = {
  lambert: (c) => c,
  ggx: (c, alpha) => c / (1 + alpha ** 2 - (1 - alpha ** 2) * c) ** 2,
  charlie: (c, alpha) => c * ((1 - c) / 2) ** (1 / (2 * alpha)),
};

/** Of values that depend only on the angle from the lobe's axis. */
function averageOverLobe(lobe, roughness, valuesAt) {
  if (roughness === 0) return valuesAt(0);
  const sum = valuesAt(0).fill(0);
  let total = 0;
  for (let angle = 5e-4; angle < Math.PI / 2; angle += 1e-3) {
    const weight = Math.sin(angle) * kernels[lobe](Math.cos(angle), roughness ** 2);
    valuesAt(angle).forEach((value, i) => (sum[i] += weight * value));
    total += weight;
  }
  return sum.map((value) => value / total);
}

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

  /** A lobe scales each band by its average of that band's Legendre polynomial. */
  filtered(lobe, roughness) {
    const legendre = (angle) => [Math.cos(angle), 1.5 * Math.cos(angle) ** 2 - 0.5];
    const gains = averageOverLobe(lobe, roughness, legendre);
    return (direction) => harmonics(direction, ...gains);
  },
};

export const uniform = { radiance: () => [0.875, 0.875, 0.875] };

export const sunny = {
  direction: [0.48, 0.6, -0.64],
  radiance: (direction) => scale([1, 1, 1], dot(direction, sunny.direction) > Math.cos(0.02) ? 5000 : 0.5),
};

// A spot at +X that is narrow in red, wider in green and widest in blue. Its colour after
// filtering tells the roughness.
const spotAt = (angle) => [0.04, 0.17, 0.6].map((width) => 0.875 * Math.exp(-((angle / width) ** 2)));

function spotOnRing(radius, offset) {
  const count = 16;
  const [along, across] = [Math.cos(radius) * Math.cos(offset), Math.sin(radius) * Math.sin(offset)];
  const cosines = Array.from({ length: count }, (_, i) => along + across * Math.cos((Math.PI * (i + 0.5)) / count));
  return scale(add(...cosines.map((cosine) => spotAt(Math.acos(cosine)))), 1 / count);
}

export const spot = {
  radiance: ([x]) => spotAt(Math.acos(x)),

  /** The GGX integral around a direction that is `offset` radians from +X. */
  filtered: (roughness, offset) => averageOverLobe('ggx', roughness, (angle) => spotOnRing(angle, offset)),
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
