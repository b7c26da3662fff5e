/** The false colours that the picture and the histogram share. */
import type { Rgb } from './lighting.js';
import { clamp } from './settings.js';

/** sRGB bytes, evenly spaced from DARKEST_STOP; middle grey is grey. */
export const FALSE_COLORS: readonly Rgb[] = [
  [28, 12, 58],
  [62, 38, 160],
  [36, 104, 222],
  [38, 182, 196],
  [138, 142, 138],
  [122, 204, 70],
  [250, 216, 52],
  [248, 132, 36],
  [226, 42, 52],
  [246, 96, 200],
  [255, 255, 255],
];
export const DARKEST_STOP = -8;
export const STOPS_PER_COLOR = 2;

/** The band of an exposed luminance, given in stops over middle grey. */
export function falseColor(stops: number): string {
  const band = Math.round((stops - DARKEST_STOP) / STOPS_PER_COLOR);
  return `rgb(${FALSE_COLORS[clamp(band, 0, FALSE_COLORS.length - 1)].join(' ')})`;
}
