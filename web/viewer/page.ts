/** The page that `iblkit view` writes. src/inspect/page.c puts the lighting into it. */
import { html, messageOf } from './dom.js';
import type { Lighting } from './lighting.js';
import { createViewer } from './viewer.js';

/** RGB half floats in base 64, to be multiplied by 2 to the `exponent`. */
interface PackedImage {
  size: number;
  roughness: number;
  exponent: number;
  halves: string;
}

/** The name and the facts' values are UTF-8 in base 64. */
interface PackedLighting extends Pick<Lighting, 'name' | 'sh' | 'sourceMean'> {
  facts: Record<string, string>;
  levels: PackedImage[];
  lambert: PackedImage;
  lut: PackedImage;
}

/** The value of every half float that is finite and not negative. */
const HALVES = Float32Array.from({ length: 0x7c00 }, (_, bits) => {
  const [exponent, fraction] = [bits >> 10, (bits & 0x3ff) / 0x400];
  return exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15);
});

function unpack({ size, roughness, exponent, halves }: PackedImage) {
  const bytes = atob(halves);
  const gain = 2 ** exponent;
  const pixels = new Float32Array((bytes.length / 6) * 4).fill(1);
  for (let from = 0, to = 0; from < bytes.length; from += 2, to += to % 4 === 2 ? 2 : 1) {
    pixels[to] = gain * HALVES[bytes.charCodeAt(from) | (bytes.charCodeAt(from + 1) << 8)];
  }
  return { size, roughness, pixels };
}

function unpackText(packed: string): string {
  return new TextDecoder().decode(Uint8Array.from(atob(packed), (byte) => byte.charCodeAt(0)));
}

try {
  const packed = JSON.parse(document.getElementById('lighting')?.textContent ?? '') as PackedLighting;
  const lighting = {
    ...packed,
    name: unpackText(packed.name),
    facts: Object.entries(packed.facts).map(([label, value]) => [label, unpackText(value)] as const),
    levels: packed.levels.map(unpack),
    lambert: unpack(packed.lambert),
    lut: unpack(packed.lut),
  };
  document.body.append(createViewer(lighting).element);
} catch (error) {
  document.body.append(html('p', { class: 'failure', role: 'alert' }, messageOf(error)));
}
