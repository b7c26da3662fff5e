/** Sliders and switches, each tied to one setting. */
import { button, html, section, signed } from './dom.js';
import { DISPLAYS, MATERIALS, SKIES } from './settings.js';
import type { Settings, Store } from './settings.js';

/** Stops on each side of the exposure that suits the environment. */
const EXPOSURE_REACH = 12;

interface SliderOptions {
  label: string;
  range: { min: number; max: number; step: number };
  format: (value: number) => string;
  extra?: HTMLElement;
}

function slider(store: Store, key: 'roughness' | 'rotation' | 'exposure', options: SliderOptions) {
  const { label, range, format, extra = '' } = options;
  const input = html('input', { type: 'range', 'aria-label': label, ...range });
  const shown = html('output');
  const initial = store.settings[key];
  input.addEventListener('input', () => store.change({ [key]: input.valueAsNumber }));
  input.addEventListener('dblclick', () => store.change({ [key]: initial }));
  store.watch(({ [key]: value }) => {
    input.valueAsNumber = value;
    input.style.setProperty('--filled', `${(100 * (value - range.min)) / (range.max - range.min)}%`);
    shown.textContent = format(value);
  });
  return html('div', { class: 'slider' }, html('span', {}, label), extra, shown, input);
}

export function choice<Key extends 'view' | 'display' | 'sky' | 'material'>(
  store: Store,
  key: Key,
  values: readonly Settings[Key][],
): HTMLElement {
  const buttons = values.map((value) => button({}, () => store.change({ [key]: value }), value));
  store.watch((settings) => {
    buttons.forEach((each, i) => each.setAttribute('aria-pressed', String(values[i] === settings[key])));
  });
  return html('div', { class: 'choice', role: 'group', 'aria-label': key }, ...buttons);
}

function labelled(label: string, control: HTMLElement): HTMLElement {
  return html('div', { class: 'labelled' }, html('span', {}, label), control);
}

export function controls(store: Store, suitableExposure: number): HTMLElement {
  const roughness = slider(store, 'roughness', {
    label: 'Roughness',
    range: { min: 0, max: 1, step: 0.01 },
    format: (value) => value.toFixed(2),
  });
  const rotation = slider(store, 'rotation', {
    label: 'Rotation',
    range: { min: -180, max: 180, step: 1 },
    format: (value) => `${signed(value, 0)}°`,
  });
  const middle = Math.round(suitableExposure);
  const exposure = slider(store, 'exposure', {
    label: 'Exposure',
    range: { min: middle - EXPOSURE_REACH, max: middle + EXPOSURE_REACH, step: 0.1 },
    format: (value) => `${signed(value, 1)} EV`,
    extra: button({ class: 'quiet' }, () => store.change({ exposure: suitableExposure }), 'Auto'),
  });
  const materials = Object.keys(MATERIALS) as Settings['material'][];
  const material = labelled('Sphere', choice(store, 'material', materials));
  const sky = labelled('Sky', choice(store, 'sky', SKIES));
  const display = choice(store, 'display', DISPLAYS);

  const relevant: Record<Settings['view'], HTMLElement[]> = {
    Spheres: [roughness, rotation, exposure, material, sky, display],
    Levels: [roughness, exposure, display],
    Diffuse: [rotation, exposure, display],
    LUT: [],
  };
  const element = section('Look', ...relevant.Spheres);
  store.watch(({ view }) => {
    element.hidden = relevant[view].length === 0;
    for (const control of relevant.Spheres) control.hidden = !relevant[view].includes(control);
  });
  return element;
}
