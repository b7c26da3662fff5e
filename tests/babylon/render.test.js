// `iblkit render` beside Babylon.js in headless Chromium, on the same .babylon files.
// PICTURES names a folder for the pictures of both.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { iblkit, scratchFolder, startBrowser } from '../browser/harness.js';
import { smooth, writePanorama } from '../engines/environments.js';

const SIZE = '384x256';
// In sRGB, as parts of white: over the picture, and over its worst 16x16 pixels.
const MEAN_TOLERANCE = 0.01;
const TILE_TOLERANCE = 0.05;

const corpus = process.env.IBLKIT_CORPUS;
const folders = { scratch: scratchFolder(), ...(corpus && { corpus }) };
const onDisk = (url) => url.replace(/^\/(\w+)/, (_, name) => folders[name]);
const browser = await startBrowser(folders);
after(() => browser.close());
const page = await browser.open('/', { scripts: ['/node_modules/babylonjs/babylon.js'] });
const inPage = (file, name, ...given) =>
  page.evaluate(
    async ([file, name, given]) => (await import(`/tests/babylon/${file}`))[name](...given),
    [file, name, given],
  );

for (const [name, png] of Object.entries(await inPage('pictures.js', 'pictures')))
  writeFileSync(onDisk(`/scratch/${name}`), png, 'base64');

const agrees = ({ mean, worst }) => mean < MEAN_TOLERANCE && worst < TILE_TOLERANCE;
const describe = ({ mean, worst }) =>
  `mean ${(100 * mean).toFixed(2)}%, worst tile ${(100 * worst).toFixed(2)}%`;

async function check(t, url, { view, time } = {}) {
  const name = path.basename(url, '.babylon');
  const render = `/scratch/${name}-render.png`;
  const camera = view ? ['--eye', view.eye, '--target', view.target, '--fov', view.fov] : [];
  const pose = time === undefined ? [] : ['--time', time];
  const picture = ['--size', SIZE, '--samples', 4, '--tonemap', 'none'];
  iblkit('render', onDisk(url), '-o', onDisk(render), ...picture, ...camera, ...pose);
  const { right, mirrored, png } = await inPage('page.js', 'compare', url, render, { view, time });
  if (process.env.PICTURES)
    writeFileSync(path.join(process.env.PICTURES, `${name}.png`), png, 'base64');
  t.diagnostic(describe(right));
  assert.deepEqual(page.problems.splice(0), []);
  assert.ok(agrees(right), describe(right));
  assert.ok(!agrees(mirrored), `a mirrored picture would pass: ${describe(mirrored)}`);
}

const saved = ['standardMaterials', 'pbrMaterials', 'hierarchy', 'rightHanded', 'lights', 'skybox'];
for (const name of [...saved, 'animations']) {
  test(`${name}, as Babylon.js saves it`, async (t) => {
    writeFileSync(onDisk(`/scratch/${name}.babylon`), await inPage('page.js', 'save', name));
    await check(t, `/scratch/${name}.babylon`, name === 'animations' ? { time: 0.4 } : {});
  });
}

writePanorama(onDisk('/scratch/sky.hdr'), smooth, 256);
iblkit('bake', onDisk('/scratch/sky.hdr'), '-o', folders.scratch, '--for', 'babylon', '--size', 32);
const environments = {
  prefiltered: { environmentTexture: 'babylon.env', environmentTextureRotationY: 1 },
  panorama: { environmentTexture: 'sky.hdr', environmentTextureType: 'BABYLON.HDRCubeTexture' },
};
for (const [name, keys] of Object.entries(environments)) {
  test(`a ${name} environment, as exporters name it`, async (t) => {
    const cameras = [{ name: 'eye', position: [0, 0, 0], rotation: [0.2, 0.7, 0.1], fov: 1.6 }];
    const scene = { ...keys, createDefaultSkybox: true, cameras };
    writeFileSync(onDisk(`/scratch/${name}.babylon`), JSON.stringify(scene));
    await check(t, `/scratch/${name}.babylon`);
  });
}

const exported = {
  'Instances.babylon': { eye: [5, 3, 5], target: [2, 0, 0] },
  'MultiMatOpacity.babylon': { eye: [0, 2.5, 4], target: [1.8, 0, 0] },
  'Std_Textures/Std_Textures.babylon': { eye: [2, 10, 7], target: [0, 0, 0] },
};
for (const [name, view] of Object.entries(exported))
  test(name, { skip: !corpus }, (t) =>
    check(t, `/corpus/babylon/${name}`, { view: { ...view, fov: 45 } }),
  );
