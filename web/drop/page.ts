/** Drop an .hdr: it is baked in a worker, shown in the viewer and offered for download. */
import workerSource from 'worker.txt';
import { connect } from '../package/src/remote.js';
import type { Level } from '../package/src/types.js';
import { button, html, messageOf } from '../viewer/dom.js';
import type { Lighting } from '../viewer/lighting.js';
import { createViewer } from '../viewer/viewer.js';
import { downloads } from './downloads.js';
import './drop.css';

const SIZES = [64, 128, 256, 512, 1024];
const DIFFUSE_SIZE = 32;
const LUT_SIZE = 64;

const baker = connect(new Worker(URL.createObjectURL(new Blob([workerSource]))));
const lut = baker.splitSum(LUT_SIZE);

const picker = html('input', { type: 'file', accept: '.hdr,.pic', hidden: '' });
const sizes = html('select', { 'aria-label': 'Size' });
sizes.append(...SIZES.map((size) => new Option(`${size} × ${size}`, `${size}`, false, size === 256)));
const toast = html('p', { class: 'toast', role: 'status' });

let shown: { element: HTMLElement; dispose?: () => void; file?: File } = { element: welcome() };
let latest = 0;

function welcome(): HTMLElement {
  return html(
    'main',
    { class: 'welcome' },
    html('span', { class: 'brand' }, 'iblkit'),
    html('h1', {}, 'Drop an .hdr panorama'),
    html('p', {}, 'See it as image-based lighting, then download it for your engine.'),
    button({ class: 'action primary' }, () => picker.click(), 'Choose a file'),
    html('p', { class: 'note' }, 'It is baked on this device. Nothing is uploaded.'),
  );
}

function cubeOf({ data, ...level }: Level) {
  return { ...level, pixels: data };
}

async function light(name: string, bytes: ArrayBuffer, size: number): Promise<Lighting> {
  const started = performance.now();
  const { levels, sh, mean, replaced } = await baker.prefilter(bytes, { size });
  const diffuse = await baker.prefilter(bytes, { size: DIFFUSE_SIZE, lobe: 'lambert' });
  const facts: [string, string][] = [
    ['Levels', `${levels.length} of GGX, baked by glTF's rule`],
    ['Baked in', `${Math.round(performance.now() - started)} ms`],
  ];
  if (replaced > 0) facts.push(['Replaced', `${replaced} negative, NaN or infinite values`]);
  return {
    name,
    facts,
    levels: levels.map(cubeOf),
    lambert: cubeOf(diffuse.levels[0]),
    sh,
    lut: { size: LUT_SIZE, pixels: (await lut).data },
    sourceMean: mean,
  };
}

async function show(file: File): Promise<void> {
  const mine = ++latest;
  const size = Number(sizes.value);
  toast.replaceChildren(`Baking ${file.name}…`);
  try {
    const bytes = await file.arrayBuffer();
    const lighting = await light(file.name, bytes, size);
    if (mine !== latest) return;
    const another = button({ class: 'action' }, () => picker.click(), 'Open another…');
    const offer = downloads(
      (target) => baker.bake(bytes, { target, size }),
      html('div', { class: 'pair' }, sizes, another),
    );
    const viewer = createViewer(lighting, offer.element);
    const dispose = () => [viewer, offer].forEach((part) => part.dispose());
    shown.dispose?.();
    shown.element.replaceWith(viewer.element);
    shown = { element: viewer.element, dispose, file };
    toast.replaceChildren();
  } catch (error) {
    const message = html('span', { role: 'alert' }, `${file.name}: ${messageOf(error)}`);
    if (mine === latest) toast.replaceChildren(message);
  }
}

function open(file?: File): void {
  if (file) void show(file);
}

picker.addEventListener('change', () => {
  open(picker.files?.[0]);
  picker.value = '';
});
sizes.addEventListener('change', () => open(shown.file));
toast.addEventListener('click', () => toast.replaceChildren());
for (const type of ['dragover', 'dragleave', 'drop'] as const) {
  addEventListener(type, (event) => {
    event.preventDefault();
    document.body.classList.toggle('dropping', type === 'dragover');
    if (type === 'drop') open(event.dataTransfer?.files[0]);
  });
}
document.body.append(shown.element, picker, toast);
