/** Everything that the user can change, and the one place that announces changes. */
import type { Rgb } from './lighting.js';

export const MATERIALS = {
  Chrome: { color: [0.95, 0.95, 0.95], metallic: 1 },
  Gold: { color: [1, 0.77, 0.34], metallic: 1 },
  Grey: { color: [0.18, 0.18, 0.18], metallic: 0 },
  White: { color: [0.8, 0.8, 0.8], metallic: 0 },
  Red: { color: [0.6, 0.03, 0.02], metallic: 0 },
} as const;

export interface Material {
  color: Rgb;
  metallic: number;
}

export const VIEWS = ['Spheres', 'Levels', 'Diffuse', 'LUT'] as const;
/** In the order of the shader's `display`. */
export const DISPLAYS = ['Tone mapped', 'Clipped', 'False colour'] as const;
export const SKIES = ['Sharp', 'Rough', 'Off'] as const;

export interface Settings {
  view: (typeof VIEWS)[number];
  display: (typeof DISPLAYS)[number];
  sky: (typeof SKIES)[number];
  material: keyof typeof MATERIALS;
  roughness: number;
  /** Degrees, anticlockwise seen from +Y, as for `--rotate`. */
  rotation: number;
  /** Stops. */
  exposure: number;
  /** Where the camera looks: longitude atan2(z, x) and elevation, in radians. */
  heading: number;
  pitch: number;
  /** Magnification of the sky. */
  skyZoom: number;
  /** Magnification of the large unfolded cube, and the point in its middle, from -1 to 1. */
  cubeZoom: number;
  cubeCentre: readonly [number, number];
}

export class Store {
  private readonly listeners: ((settings: Settings) => void)[] = [];

  constructor(public settings: Readonly<Settings>) {}

  change(changes: Partial<Settings>): void {
    this.settings = { ...this.settings, ...changes };
    for (const listener of this.listeners) listener(this.settings);
  }

  /** Calls `listener` now and after each change. */
  watch(listener: (settings: Settings) => void): void {
    this.listeners.push(listener);
    listener(this.settings);
  }
}

export function clamp(value: number, least: number, greatest: number): number {
  return Math.min(Math.max(value, least), greatest);
}
