/** What each tab puts on the stage. */
import { button, html } from './dom.js';
import { nearestLevel } from './lighting.js';
import type { Lighting, Rgb } from './lighting.js';
import { FULL_DIFFERENCE } from './renderer.js';
import type { Pane, Picture } from './renderer.js';
import { MATERIALS, clamp } from './settings.js';
import type { Settings, Store } from './settings.js';

export interface View {
  element: HTMLElement;
  /** From back to front. */
  panes: Pane[];
  /** Follows a drag of so many CSS pixels. */
  drag?: (dx: number, dy: number) => void;
  /** Magnifies about a point of the page. */
  zoom?: (factor: number, x: number, y: number) => void;
}

const CHART_ROUGHNESS = [0, 0.2, 0.4, 0.6, 0.8, 1];
const CHART_MATERIALS = ['Chrome', 'Grey'] as const;
/** Tangent of half the angle that the stage's diagonal spans. */
const SKY_HALF_DIAGONAL = 1.25;
const ORBIT_RADIANS_PER_PIXEL = 0.005;

function pane(panes: Pane[], element: HTMLElement, picture: Pane['picture']): HTMLElement {
  panes.push({ element, picture });
  return element;
}

/** Centres the largest `content` of its own proportions that fits. */
function fitted(content: HTMLElement): HTMLElement {
  return html('div', { class: 'fit' }, content);
}

function caption(title: string, detail: Node | string): HTMLElement {
  return html('span', { class: 'caption' }, html('b', {}, title), html('span', {}, detail));
}

function orbit(store: Store): View['drag'] {
  return (dx, dy) => {
    const { heading, pitch, skyZoom } = store.settings;
    const rate = ORBIT_RADIANS_PER_PIXEL / skyZoom;
    store.change({ heading: heading + dx * rate, pitch: clamp(pitch - dy * rate, -1.57, 1.57) });
  };
}

function skyPicture(stage: HTMLElement, { sky, roughness, skyZoom }: Settings) {
  if (sky === 'Off') return undefined;
  const { clientWidth: width, clientHeight: height } = stage;
  const scale = SKY_HALF_DIAGONAL / skyZoom / Math.hypot(width, height);
  const window = [0, 0, width * scale, height * scale] as const;
  return { shape: 'SKY', window, ...(sky === 'Sharp' ? { level: 0 } : { roughness }) } as const;
}

function sphereChart(panes: Pane[], store: Store): HTMLElement {
  const rows = CHART_MATERIALS.flatMap((material) =>
    CHART_ROUGHNESS.map((roughness) => {
      const attributes = { class: 'ball', 'aria-label': `${material}, roughness ${roughness}` };
      const ball = button(attributes, () => store.change({ material, roughness }));
      return pane(panes, ball, () => ({ shape: 'SPHERE', roughness, material: MATERIALS[material] }));
    }),
  );
  const labels = CHART_ROUGHNESS.map((roughness) => html('span', {}, roughness.toFixed(1)));
  return html('div', { class: 'chart' }, ...rows, ...labels);
}

function spheres(store: Store): View {
  const panes: Pane[] = [];
  const element = html('div', { class: 'view spheres' });
  pane(panes, element, (settings) => skyPicture(element, settings));
  const hero = pane(panes, html('div', { class: 'ball hero' }), ({ roughness, material }) => ({
    shape: 'SPHERE',
    roughness,
    material: MATERIALS[material],
  }));
  element.append(fitted(hero), sphereChart(panes, store));
  const zoom = (factor: number) =>
    store.change({ skyZoom: clamp(store.settings.skyZoom * factor, 0.5, 4) });
  return { element, panes, drag: orbit(store), zoom };
}

/** Panning and zooming of the large unfolded cube. */
function cubeNavigation(store: Store, cross: HTMLElement): Pick<View, 'drag' | 'zoom'> {
  const move = (dx: number, dy: number, cubeZoom: number) => {
    const [x, y] = store.settings.cubeCentre;
    const reach = 1 - 1 / cubeZoom;
    const cubeCentre = [
      clamp(x - (2 * dx) / cross.clientWidth, -reach, reach),
      clamp(y + (2 * dy) / cross.clientHeight, -reach, reach),
    ] as const;
    store.change({ cubeZoom, cubeCentre });
  };
  return {
    drag(dx, dy) {
      const { cubeZoom } = store.settings;
      move(dx / cubeZoom, dy / cubeZoom, cubeZoom);
    },
    zoom(factor, x, y) {
      const { left, top, width, height } = cross.getBoundingClientRect();
      const before = store.settings.cubeZoom;
      const after = clamp(before * factor, 1, 64);
      const shift = 1 / after - 1 / before;
      move((x - left - width / 2) * shift, (y - top - height / 2) * shift, after);
    },
  };
}

function levels(store: Store, lighting: Lighting): View {
  const panes: Pane[] = [];
  // Several levels may have one roughness, so a click is remembered until the slider moves.
  let clicked = 0;
  const chosen = ({ roughness }: Settings) =>
    lighting.levels[clicked].roughness === roughness
      ? clicked
      : nearestLevel(lighting.levels, roughness);

  const faceNames = ['+Y', '−X', '+Z', '+X', '−Z', '−Y'].map((name) => html('span', {}, name));
  const large = pane(panes, html('div', { class: 'cross large' }, ...faceNames), (settings) => {
    const half = 1 / settings.cubeZoom;
    return { shape: 'CROSS', level: chosen(settings), window: [...settings.cubeCentre, half, half] };
  });
  const thumbnails = lighting.levels.map(({ size, roughness }, level) => {
    const choose = () => {
      clicked = level;
      store.change({ roughness });
    };
    const cross = pane(panes, html('span', { class: 'cross' }), () => ({ shape: 'CROSS', level }));
    const attributes = { 'aria-label': `Level ${level}` };
    return button(attributes, choose, cross, caption(roughness.toFixed(2), `${size}²`));
  });
  store.watch((settings) => {
    large.classList.toggle('zoomed', settings.cubeZoom > 1);
    thumbnails.forEach((thumbnail, level) => {
      thumbnail.setAttribute('aria-pressed', String(level === chosen(settings)));
    });
  });
  const strip = html('div', { class: 'strip' }, ...thumbnails);
  const element = html('div', { class: 'view levels' }, fitted(large), strip);
  return { element, panes, ...cubeNavigation(store, large) };
}

function diffuse(store: Store, { lambert }: Lighting): View {
  const panes: Pane[] = [];
  const reach = 100 * FULL_DIFFERENCE;
  const column = (content: Picture['content'], title: string, detail: Node | string) =>
    html(
      'figure',
      {},
      fitted(pane(panes, html('div', { class: 'ball' }), () => ({ shape: 'SPHERE', content }))),
      pane(panes, html('div', { class: 'cross' }), () => ({ shape: 'CROSS', content })),
      caption(title, detail),
    );
  const element = html(
    'div',
    { class: 'view diffuse' },
    column('harmonics', 'SH', 'nine coefficients'),
    column('lambert', 'Lambert cube', `the integral, ${lambert.size}²`),
    column('difference', 'SH error', html('span', { class: 'scale' }, `−${reach}% to +${reach}%`)),
  );
  return { element, panes, drag: orbit(store) };
}

function lut(): View {
  const panes: Pane[] = [];
  const table = (channels: Rgb, title: string, detail: string) => {
    const axes = [html('span', {}, 'n·v →'), html('span', {}, 'roughness →')];
    const square = html('div', { class: 'table' }, ...axes);
    pane(panes, square, () => ({ shape: 'TABLE', channels }));
    return html('figure', {}, fitted(square), caption(title, detail));
  };
  const element = html(
    'div',
    { class: 'view lut' },
    table([1, 1, 1], 'Split sum', 'all three channels'),
    table([1, 0, 0], 'Scale', 'multiplies F0'),
    table([0, 1, 0], 'Bias', 'multiplies F90'),
    table([0, 0, 1], 'Sheen', 'Charlie albedo'),
  );
  return { element, panes };
}

export function createViews(store: Store, lighting: Lighting): Record<Settings['view'], View> {
  return {
    Spheres: spheres(store),
    Levels: levels(store, lighting),
    Diffuse: diffuse(store, lighting),
    LUT: lut(),
  };
}
