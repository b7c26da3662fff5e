/** The canvas, the view on top of it, and the point being inspected. */
import { html, messageOf } from './dom.js';
import { followGestures } from './gestures.js';
import { describeSample } from './inspector.js';
import type { Lighting } from './lighting.js';
import { Renderer } from './renderer.js';
import type { Store } from './settings.js';
import { createViews } from './views.js';

/** Sharper than this costs a phone its frame rate and shows nothing more. */
const GREATEST_PIXEL_RATIO = 2;

export class Stage {
  readonly element = html('main', { class: 'stage', tabindex: 0, 'aria-label': 'Picture' });
  private readonly canvas = html('canvas');
  private readonly readout = html('output', { class: 'readout', 'aria-label': 'Pixel inspector' });
  private readonly views: ReturnType<typeof createViews>;
  private readonly gl: WebGL2RenderingContext;
  private readonly resizes = new ResizeObserver(() => this.redraw());
  private renderer: Renderer;
  private pointer?: { x: number; y: number };
  private pendingFrame = 0;
  private pictureIsStale = true;

  constructor(
    private readonly store: Store,
    lighting: Lighting,
  ) {
    const gl = this.canvas.getContext('webgl2', { antialias: false, preserveDrawingBuffer: true });
    if (!gl) throw new Error('This page needs WebGL2, which this browser has turned off or lacks.');
    this.gl = gl;
    this.renderer = new Renderer(gl, lighting);
    this.views = createViews(store, lighting);
    const views = Object.values(this.views).map((view) => view.element);
    this.element.append(this.canvas, ...views, this.readout);
    this.readout.append(...describeSample());

    this.canvas.addEventListener('webglcontextlost', (event) => event.preventDefault());
    this.canvas.addEventListener('webglcontextrestored', () => {
      this.renderer = new Renderer(gl, lighting);
      this.redraw();
    });
    followGestures(this.element, {
      point: (x, y) => {
        this.pointer = { x, y };
        this.requestFrame();
      },
      drag: (dx, dy) => this.view.drag?.(dx, dy),
      zoom: (factor, x, y) => this.view.zoom?.(factor, x, y),
    });
    this.resizes.observe(this.element);
    store.watch(() => {
      for (const view of views) view.hidden = view !== this.view.element;
      this.redraw();
    });
  }

  dispose(): void {
    this.resizes.disconnect();
    cancelAnimationFrame(this.pendingFrame);
    this.gl.getExtension('WEBGL_lose_context')?.loseContext();
  }

  private get view() {
    return this.views[this.store.settings.view];
  }

  private redraw(): void {
    this.pictureIsStale = true;
    this.requestFrame();
  }

  private requestFrame(): void {
    this.element.setAttribute('aria-busy', 'true');
    this.pendingFrame ||= requestAnimationFrame(() => {
      this.pendingFrame = 0;
      if (this.gl.isContextLost()) return;
      try {
        if (this.pictureIsStale) this.draw();
        this.inspect();
      } catch (error) {
        this.readout.replaceChildren(html('span', { role: 'alert' }, messageOf(error)));
      }
      this.element.setAttribute('aria-busy', 'false');
    });
  }

  private draw(): void {
    const frame = this.canvas.getBoundingClientRect();
    const ratio = Math.min(devicePixelRatio, GREATEST_PIXEL_RATIO);
    const [width, height] = [Math.round(frame.width * ratio), Math.round(frame.height * ratio)];
    if (width === 0 || height === 0) return;
    if (this.canvas.width !== width || this.canvas.height !== height) {
      Object.assign(this.canvas, { width, height });
    }
    this.renderer.draw(this.view.panes, this.store.settings, frame);
    this.pictureIsStale = false;
  }

  private inspect(): void {
    const { pointer } = this;
    if (!pointer) return;
    const { settings } = this.store;
    for (const pane of [...this.view.panes].reverse()) {
      const { left, top, width, height } = pane.element.getBoundingClientRect();
      const x = (2 * (pointer.x - left)) / width - 1;
      const y = 1 - (2 * (pointer.y - top)) / height;
      const picture = Math.max(Math.abs(x), Math.abs(y)) <= 1 ? pane.picture(settings) : undefined;
      const sample = picture && this.renderer.probe(picture, settings, x, y);
      if (sample) {
        this.readout.replaceChildren(...describeSample({ picture, sample, settings }));
        return;
      }
    }
    this.readout.replaceChildren(...describeSample());
  }
}
