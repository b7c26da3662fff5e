/** The section that bakes for one engine and offers its files. */
import type { Baked, Target } from '../package/src/types.js';
import { html, messageOf, section } from '../viewer/dom.js';

const ENGINES: Record<Target, string> = {
  babylon: 'Babylon.js (.env)',
  three: 'three.js r187 and later (KTX2)',
  'three-atlas': 'three.js up to r186 (atlas)',
  gltf: 'Khronos glTF viewer (KTX2)',
  filament: 'Filament (KTX)',
  bevy: 'Bevy (KTX2)',
  opengl: 'OpenGL, LearnOpenGL style (KTX)',
  'gltf-ext': 'glTF EXT_lights_image_based',
};

function link(name: string, bytes: Uint8Array<ArrayBuffer>): HTMLAnchorElement {
  const href = URL.createObjectURL(new Blob([bytes]));
  const size = html('small', {}, `${Math.ceil(bytes.length / 1000).toLocaleString()} kB`);
  return html('a', { href, download: name }, name, size);
}

export function downloads(bake: (target: Target) => Promise<Baked>, ...extras: HTMLElement[]) {
  const options = Object.entries(ENGINES).map(([value, name]) => html('option', { value }, name));
  const prompt = html('option', { value: '', hidden: '' }, 'Choose an engine…');
  const engine = html('select', { 'aria-label': 'Engine' }, prompt, ...options);
  const files = html('div', { class: 'files', role: 'status' });
  let latest = 0;

  const show = (...children: HTMLElement[]) => {
    files.querySelectorAll('a').forEach(({ href }) => URL.revokeObjectURL(href));
    files.replaceChildren(...children);
  };
  async function offer(): Promise<void> {
    const mine = ++latest;
    show(html('p', { class: 'note' }, 'Baking…'));
    try {
      const baked = Object.entries((await bake(engine.value as Target)).files);
      if (mine === latest) show(...baked.map(([name, bytes]) => link(name, bytes)));
    } catch (error) {
      if (mine === latest) show(html('p', { role: 'alert' }, messageOf(error)));
    }
  }
  engine.addEventListener('change', () => void offer());
  const note = 'The files hold the panorama as it is: the sliders only change the preview.';
  return {
    element: section('Download', ...extras, engine, files, html('p', { class: 'note' }, note)),
    dispose() {
      latest++;
      show();
    },
  };
}
