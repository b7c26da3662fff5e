/** The viewer: a header, the stage, and a side panel of controls and charts. */
import { coefficients, energy, histogram } from './charts.js';
import { choice, controls } from './controls.js';
import { definitions, html, section } from './dom.js';
import { MIDDLE_GREY, measure, stopAtFraction } from './lighting.js';
import type { Lighting, Statistics } from './lighting.js';
import { Store, VIEWS } from './settings.js';
import { Stage } from './stage.js';
import './viewer.css';

/** An environment within this many stops of a good exposure is first shown as it is. */
const TOLERABLE_STOPS = 3;

/** Halfway between putting the median at middle grey and lighting a white sphere just white. */
function suitableExposure(sharpest: Statistics): number {
  if (sharpest.mean === 0) return 0;
  const byMean = Math.log2((4 * MIDDLE_GREY) / sharpest.mean);
  return Math.round(5 * (byMean - stopAtFraction(sharpest, 0.5))) / 10;
}

export interface Viewer {
  element: HTMLElement;
  /** Gives the graphics memory back. */
  dispose(): void;
}

/** `extraSections` go at the top of the side panel. */
export function createViewer(lighting: Lighting, ...extraSections: HTMLElement[]): Viewer {
  const statistics = lighting.levels.map(measure);
  const exposure = suitableExposure(statistics[0]);
  const store = new Store({
    view: 'Spheres',
    display: 'Tone mapped',
    sky: 'Sharp',
    material: 'Chrome',
    roughness: 0,
    rotation: 0,
    exposure: Math.abs(exposure) > TOLERABLE_STOPS ? exposure : 0,
    heading: 0,
    pitch: 0,
    skyZoom: 1,
    cubeZoom: 1,
    cubeCentre: [0, 0],
  });
  const stage = new Stage(store, lighting);
  const header = html(
    'header',
    {},
    html('span', { class: 'brand' }, 'iblkit'),
    html('h1', { title: lighting.name }, lighting.name),
    html('nav', {}, choice(store, 'view', VIEWS)),
  );
  const panel = html(
    'aside',
    {},
    ...extraSections,
    controls(store, exposure),
    coefficients(store, lighting),
    histogram(store, lighting, statistics),
    energy(lighting, statistics),
    section('File', html('dl', {}, ...definitions(lighting.facts))),
  );
  document.title = `${lighting.name} · iblkit`;
  return {
    element: html('div', { class: 'viewer' }, header, stage.element, panel),
    dispose: () => stage.dispose(),
  };
}
