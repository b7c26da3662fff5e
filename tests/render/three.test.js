// `iblkit render` beside three.js in headless Chromium: the same file, panorama and camera.
// PICTURES names a folder for the pictures of both.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { iblkit, scratchFolder, startBrowser } from '../browser/harness.js';
import { smooth, writePanorama } from '../engines/environments.js';
import { writeSampler } from './sampler.js';

const SIZE = 256;
const FOV = 30;
// Shares of three.js's picture: the summed differences in coverage, and in linear colour.
const OUTLINE_TOLERANCE = 0.02;
const COLOR_TOLERANCE = 0.05;

const corpus = process.env.IBLKIT_CORPUS;
const folders = { scratch: scratchFolder(), ...(corpus && { corpus }) };
const onDisk = (url) => url.replace(/^\/(\w+)/, (_, name) => folders[name]);

await writeSampler(onDisk('/scratch/sampler.glb'));
const lampAt = ([x, y, z]) => 12 * Math.exp(40 * (0.48 * x + 0.6 * y + 0.64 * z - 1));
const radiance = (direction) => smooth.radiance(direction).map((sky) => sky + lampAt(direction));
writePanorama(onDisk('/scratch/sky.hdr'), { radiance }, 1024);

const browser = await startBrowser(folders);
after(() => browser.close());
const page = await browser.open('/', {
  imports: {
    three: '/node_modules/three/build/three.module.js',
    'three/addons/': '/node_modules/three/examples/jsm/',
  },
});

const inCorpus = (name) => ({
  model: `/corpus/gltf/${name}`,
  panorama: '/corpus/hdr/venice_sunset_1k.hdr',
  skip: !corpus,
});

// `mistake` makes a render that the tolerances must tell from the right one.
const turned = ['--rotate', 30];
const sofa = { ...inCorpus('GlamVelvetSofa.glb'), from: [0.5, 0.35, 1] };
const shots = {
  sampler: { model: '/scratch/sampler.glb', panorama: '/scratch/sky.hdr', from: [0.2, 0.2, 1] },
  spheres: { ...inCorpus('MetalRoughSpheresNoTextures.glb'), from: [0.2, 0.1, 1] },
  sofa: { ...sofa, colorTolerance: 0.2, mistake: ['--env-exposure', 0.5] },
  'sofa with summed sheen': { ...sofa, sumsSheen: true, colorTolerance: 0.07, mistake: ['--env-exposure', 0.5] },
  fox: {
    ...inCorpus('Fox.glb'),
    from: [1, 0.3, 0.5],
    animation: 'Run',
    time: 0.4,
    mistake: ['--time', 0.42],
  },
  duck: { ...inCorpus('Duck.glb'), from: [0.6, 0.3, 1] },
  mirrored: { ...inCorpus('NegativeScaleTest.glb'), from: [0.1, 0.1, 1] },
  transforms: { ...inCorpus('TextureTransformTest/TextureTransformTest.gltf'), from: [0.3, 0, 1] },
};

function aim({ model, from }) {
  const { min, max } = JSON.parse(iblkit('info', onDisk(model), '--json')).bounds;
  const target = min.map((low, i) => (low + max[i]) / 2);
  const distance = 1.9 * Math.hypot(...min.map((low, i) => max[i] - low));
  const eye = target.map((value, i) => value + (distance * from[i]) / Math.hypot(...from));
  return { eye, target, fov: FOV, size: SIZE };
}

function render(url, { model, panorama, eye, target, animation, time }, extra = []) {
  const pose = animation ? ['--animation', animation, '--time', time] : [];
  const view = ['--eye', eye, '--target', target, '--fov', FOV, '--size', SIZE];
  const light = ['--env', onDisk(panorama), '--background', 'transparent'];
  iblkit('render', onDisk(model), '-o', onDisk(url), ...light, ...view, ...pose, ...extra);
  return url;
}

const percent = (share) => `${(100 * share).toFixed(2)}%`;
const agrees = ({ outline, color }, { colorTolerance = COLOR_TOLERANCE }) =>
  outline < OUTLINE_TOLERANCE && color < colorTolerance;
const describe = ({ outline, color, brightness }) =>
  `outline ${percent(outline)}, colour ${percent(color)}, brightness ${percent(brightness)}`;

for (const [name, given] of Object.entries(shots)) {
  test(`${name} looks as in three.js`, { skip: given.skip }, async (t) => {
    const shot = { ...given, ...aim(given) };
    const renders = [
      render('/scratch/right.exr', shot),
      render('/scratch/wrong.exr', shot, shot.mistake ?? turned),
    ];
    const [right, wrong] = await page.evaluate(
      async (all) => (await import('/tests/render/three_page.js')).compare(...all),
      [shot, renders],
    );
    if (process.env.PICTURES)
      writeFileSync(path.join(process.env.PICTURES, `${name}.png`), right.png, 'base64');
    t.diagnostic(`${describe(right)}; with a mistake: ${describe(wrong)}`);
    assert.deepEqual(page.problems, []);
    assert.ok(right.covered > 0.05, 'three.js drew next to nothing');
    assert.ok(agrees(right, shot), describe(right));
    assert.ok(!agrees(wrong, shot), `a mistake goes unseen: ${describe(wrong)}`);
  });
}
