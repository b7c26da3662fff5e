/** Words for the point under the pointer. */
import { html, quantity, signed } from './dom.js';
import { luminance } from './lighting.js';
import type { Rgb } from './lighting.js';
import type { Picture, Sample } from './renderer.js';
import type { Settings } from './settings.js';

const FACES = ['+X', '−X', '+Y', '−Y', '+Z', '−Z'];
const DEGREES = 180 / Math.PI;

function field(name: string, value: string): HTMLElement {
  return html('span', { 'data-field': name }, html('small', {}, name), html('b', {}, value));
}

/** The hue and saturation of a value, at full brightness. */
function swatch(value: Rgb): HTMLElement {
  const peak = Math.max(...value) || 1;
  const element = html('i');
  element.style.background = `color(srgb-linear ${value.map((part) => part / peak).join(' ')})`;
  return element;
}

function valueFields({ shape, content }: Picture, value: Rgb): HTMLElement[] {
  if (content === 'difference') {
    return [field('SH error', value.map((part) => `${signed(100 * part, 1)}%`).join(' '))];
  }
  const name = shape === 'SPHERE' && !content ? 'Shaded RGB' : 'RGB';
  return [
    swatch(value),
    field(name, value.map(quantity).join(' ')),
    field('Luminance', quantity(luminance(value))),
  ];
}

function directionFields({ shape, content }: Picture, stored: Rgb, rotation: number) {
  const turn = shape === 'CROSS' ? 0 : rotation / DEGREES;
  const [cosine, sine] = [Math.cos(turn), Math.sin(turn)];
  const [x, y, z] = [
    stored[0] * cosine + stored[2] * sine,
    stored[1],
    stored[2] * cosine - stored[0] * sine,
  ];
  const name = shape !== 'SPHERE' ? 'Direction' : content ? 'Normal' : 'Reflects';
  const angles = [Math.atan2(z, x), Math.atan2(y, Math.hypot(x, z))];
  return [
    field(name, [x, y, z].map((part) => signed(part, 3)).join(' ')),
    field('Longitude, height', angles.map((angle) => `${signed(angle * DEGREES, 1)}°`).join(' ')),
  ];
}

export function describeSample(found?: { picture: Picture; sample: Sample; settings: Settings }) {
  if (!found) return [html('small', {}, 'Point or tap to read a pixel. Drag to move, scroll or pinch to zoom.')];
  const { picture, sample, settings } = found;
  const { value, direction, texel } = sample;
  if (picture.shape === 'TABLE') {
    const numbers = [direction[0], direction[1], ...value];
    const names = ['n·v', 'Roughness', 'Scale', 'Bias', 'Sheen'];
    return names.map((name, i) => field(name, numbers[i].toFixed(3)));
  }
  return [
    ...valueFields(picture, value),
    ...directionFields(picture, direction, settings.rotation),
    ...(texel ? [field('Texel', `${FACES[texel[2]]} ${texel[0]}, ${texel[1]}`)] : []),
  ];
}
