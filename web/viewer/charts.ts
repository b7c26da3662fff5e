/** The histogram, the energy of each level and the SH coefficients. */
import { html, quantity, section, signed, svg } from './dom.js';
import { BINS_PER_STOP, luminance, nearestLevel, stopAtFraction } from './lighting.js';
import { stopOfBin, stopsOverGrey } from './lighting.js';
import type { Lighting, Statistics } from './lighting.js';
import { falseColor } from './palette.js';
import { clamp } from './settings.js';
import type { Store } from './settings.js';

const PLOT = { width: 288, height: 72, axis: 24 };
/** A loss or gain of energy that fills its bar, and one worth pointing out. */
const FULL_BAR = 0.1;
const NOTABLE = 0.02;

/** The stops to plot: all but the darkest specks of the sharpest level, and middle grey. */
function plottedStops(sharpest: Statistics): [number, number] {
  const least = Math.floor(stopAtFraction(sharpest, 0.001)) - 1;
  const greatest = sharpest.peak > 0 ? Math.ceil(stopsOverGrey(sharpest.peak)) + 1 : 0;
  const padding = Math.max(0, Math.ceil((12 - (greatest - least)) / 2));
  return [least - padding, greatest + padding];
}

function plot({ area, light }: Statistics, [least, greatest]: [number, number], exposure: number) {
  const x = (stops: number) => (PLOT.width * (stops - least)) / (greatest - least);
  const width = x(least + 1 / BINS_PER_STOP);
  const bins = [...area.keys()].filter((bin) => stopOfBin(bin) >= least && stopOfBin(bin) < greatest);
  const heights = (shares: Float64Array) => {
    const tallest = Math.max(...shares) || 1;
    return bins.map((bin) => (PLOT.height - 2) * Math.sqrt(shares[bin] / tallest));
  };
  const bars = heights(area).flatMap((height, i) => {
    const stops = stopOfBin(bins[i]);
    const common = { x: x(stops), fill: falseColor(stops + 0.5 / BINS_PER_STOP + exposure) };
    return [
      svg('rect', { ...common, width: 0.8 * width, y: PLOT.height - height, height }),
      svg('rect', { ...common, width: width + 0.5, y: PLOT.height + 3, height: 5 }),
    ];
  });
  const points = heights(light).map((h, i) => `${x(stopOfBin(bins[i])) + width / 2},${PLOT.height - h}`);
  const decades = Array.from({ length: 61 }, (_, i) => 10 ** (i - 30)).filter((value) => {
    const place = x(stopsOverGrey(value));
    return place > 10 && place < PLOT.width - 10;
  });
  const ticks = decades
    .filter((_, i) => i % Math.ceil(decades.length / 7) === 0)
    .map((value) => {
      const text = value < 1e-3 || value > 1e4 ? value.toExponential(0) : String(+value.toFixed(3));
      return svg('text', { x: x(stopsOverGrey(value)), y: PLOT.height + PLOT.axis - 3 }, text);
    });
  return [...bars, svg('polyline', { points: points.join(' ') }), ...ticks];
}

export function histogram(store: Store, { levels }: Lighting, statistics: Statistics[]) {
  const viewBox = `0 0 ${PLOT.width} ${PLOT.height + PLOT.axis}`;
  const chart = svg('svg', { class: 'histogram', viewBox, role: 'img', 'aria-label': 'Histogram' });
  const figures = html('p', { class: 'figures' });
  const stops = plottedStops(statistics[0]);
  let plotted = '';
  store.watch(({ view, roughness, exposure }) => {
    const level = view === 'Levels' ? nearestLevel(levels, roughness) : 0;
    if (plotted === `${level} ${exposure}`) return;
    plotted = `${level} ${exposure}`;
    const { mean, peak } = statistics[level];
    chart.replaceChildren(...plot(statistics[level], stops, exposure));
    figures.replaceChildren(
      ...Object.entries({ Level: String(level), Mean: quantity(mean), Peak: quantity(peak) }).map(
        ([name, value]) => html('span', {}, `${name} `, html('b', {}, value)),
      ),
    );
  });
  const key = 'Bars: area, in false colour (grey is middle grey). Line: where the light comes from.';
  return section('Luminance', chart, figures, html('p', { class: 'note' }, key));
}

function table(headings: string[], rows: (Node | string)[][]): HTMLTableElement {
  const row = (tag: 'th' | 'td', cells: (Node | string)[]) =>
    html('tr', {}, ...cells.map((cell) => html(tag, {}, cell)));
  const body = html('tbody', {}, ...rows.map((cells) => row('td', cells)));
  return html('table', {}, html('thead', {}, row('th', headings)), body);
}

function deviationBar(deviation: number): HTMLElement {
  const reach = 50 * clamp(deviation / FULL_BAR, -1, 1);
  const bar = html('i', { class: Math.abs(deviation) > NOTABLE ? 'notable' : '' });
  Object.assign(bar.style, { left: `${50 + Math.min(reach, 0)}%`, width: `${Math.abs(reach)}%` });
  return html('span', { class: 'deviation' }, bar);
}

export function energy({ levels, sourceMean }: Lighting, statistics: Statistics[]): HTMLElement {
  const whole = sourceMean ? luminance(sourceMean) : statistics[0].mean;
  const rows = levels.map(({ size, roughness }, level) => {
    const kept = whole > 0 ? statistics[level].mean / whole : 1;
    const percent = `${(100 * kept).toFixed(1)}%`;
    return [String(level), `${size}²`, roughness.toFixed(3), deviationBar(kept - 1), percent];
  });
  const note = `Mean luminance, against that of ${sourceMean ? 'the source' : 'level 0'}.`;
  return section(
    'Energy kept',
    table(['Level', 'Size', 'Rough.', '', 'Kept'], rows),
    html('p', { class: 'note' }, note),
  );
}

export function coefficients(store: Store, { sh }: Lighting): HTMLElement {
  const terms = ['1', 'y', 'z', 'x', 'xy', 'yz', '3z² − 1', 'xz', 'x² − y²'];
  const digits = clamp(3 - Math.floor(Math.log10(Math.max(...sh[0]) || 1)), 0, 7);
  const rows = sh.map((rgb, k) => [terms[k], ...rgb.map((value) => signed(value, digits))]);
  const element = section('SH coefficients', table(['Term', 'R', 'G', 'B'], rows));
  store.watch(({ view }) => (element.hidden = view !== 'Diffuse'));
  return element;
}
