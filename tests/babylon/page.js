// Runs in the browser: Babylon.js saves and draws .babylon files, and measures iblkit's renders.
import { scenes } from './scenes.js';

const B = globalThis.BABYLON;
const SUPERSAMPLING = 2;
const BLOCK = 4;
const TILE = 16;
const canvas = document.createElement('canvas');
const engine = new B.Engine(canvas, false, { useExactSrgbConversions: true });

/** The text of one of `scenes`. */
export function save(name) {
  const scene = new B.Scene(engine);
  scenes[name](scene);
  const saved = B.SceneSerializer.Serialize(scene);
  // The serializer leaves this out of the two simple PBR materials, and then cannot load them.
  for (const material of saved.materials)
    material.uniqueId ??= scene.getMaterialById(material.id).uniqueId;
  scene.dispose();
  return JSON.stringify(saved);
}

/** `eye` and `target` are in iblkit's frame. */
function look(scene, { eye, target, fov }) {
  const mirrored = ([x, y, z]) => new B.Vector3(x, y, -z);
  const camera = new B.FreeCamera('eye', mirrored(eye), scene);
  camera.setTarget(mirrored(target));
  scene.activeCamera = Object.assign(camera, { fov: (fov * Math.PI) / 180, minZ: 0.1 });
}

function pose(scene, time) {
  const bones = scene.skeletons.flatMap((skeleton) => skeleton.bones);
  const morphs = scene.morphTargetManagers.flatMap((manager) => manager._targets);
  for (const target of [...scene.meshes, ...scene.transformNodes, ...bones, ...morphs]) {
    if (target.animations.length === 0) continue;
    const playing = scene.beginDirectAnimation(target, target.animations, 0, 1000);
    playing.goToFrame(time * target.animations[0].framePerSecond);
    playing.pause();
  }
}

/** Linear RGBA, bottom row first. Blending is in linear light, as it is under a post-process. */
async function draw(url, width, height, { view, time }) {
  engine.setSize(width, height);
  const scene = await B.LoadSceneAsync(url, engine);
  if (view) look(scene, view);
  for (const owner of [scene, ...scene.materials])
    (owner.imageProcessingConfiguration ?? owner._imageProcessingConfiguration).applyByPostProcess =
      true;
  const target = new B.RenderTargetTexture('picture', { width, height }, scene, {
    type: B.Constants.TEXTURETYPE_FLOAT,
  });
  scene.clearColor = scene.clearColor.toLinearSpace(true);
  scene.activeCamera.outputRenderTarget = target;
  if (time !== undefined) pose(scene, time);
  await scene.whenReadyAsync();
  scene.render();
  const pixels = await target.readPixels();
  scene.dispose();
  return pixels;
}

function reduce(linear, width, height) {
  const image = new ImageData(width, height);
  const at = (x, y, c) =>
    linear[4 * ((SUPERSAMPLING * height - 1 - y) * SUPERSAMPLING * width + x) + c];
  image.data.forEach((_, i) => {
    const [x, y, c] = [(i >> 2) % width, Math.floor((i >> 2) / width), i & 3];
    let sum = 0;
    for (let s = 0; s < SUPERSAMPLING ** 2; s++)
      sum += at(
        SUPERSAMPLING * x + (s % SUPERSAMPLING),
        SUPERSAMPLING * y + Math.floor(s / SUPERSAMPLING),
        c,
      );
    const value = sum / SUPERSAMPLING ** 2;
    const encoded = value < 0.0031308 ? 12.92 * value : 1.055 * value ** (1 / 2.4) - 0.055;
    image.data[i] = c === 3 ? 255 : 255 * encoded;
  });
  return image;
}

/** The largest channel's, averaged over a block first, as the two sample edges differently. */
function blockDifference(a, b, left, top, mirrored) {
  const sums = [0, 0, 0];
  for (let y = top; y < top + BLOCK; y++)
    for (let x = left; x < left + BLOCK; x++) {
      const [i, j] = [x, mirrored ? a.width - 1 - x : x].map(
        (column) => 4 * (y * a.width + column),
      );
      for (let c = 0; c < 3; c++) sums[c] += a.data[i + c] - b.data[j + c];
    }
  return Math.max(...sums.map(Math.abs)) / 255 / BLOCK ** 2;
}

/** Differences in sRGB as parts of white: the mean of all, and that of the worst tile. */
function measure(a, b, { mirrored }) {
  const across = a.width / TILE;
  const tiles = new Float64Array((across * a.height) / TILE);
  for (let y = 0; y < a.height; y += BLOCK)
    for (let x = 0; x < a.width; x += BLOCK)
      tiles[Math.floor(y / TILE) * across + Math.floor(x / TILE)] +=
        blockDifference(a, b, x, y, mirrored) * (BLOCK / TILE) ** 2;
  return {
    mean: tiles.reduce((sum, tile) => sum + tile) / tiles.length,
    worst: Math.max(...tiles),
  };
}

/** `png` shows iblkit's picture above Babylon's. */
export async function compare(sceneUrl, renderUrl, shot) {
  const bitmap = await createImageBitmap(await (await fetch(renderUrl)).blob());
  const { width, height } = bitmap;
  const both = Object.assign(document.createElement('canvas'), { width, height: 2 * height });
  const context = both.getContext('2d');
  context.drawImage(bitmap, 0, 0);
  const ours = context.getImageData(0, 0, width, height);
  const linear = await draw(sceneUrl, SUPERSAMPLING * width, SUPERSAMPLING * height, shot);
  const theirs = reduce(linear, width, height);
  context.putImageData(theirs, 0, height);
  return {
    right: measure(ours, theirs, { mirrored: false }),
    mirrored: measure(ours, theirs, { mirrored: true }),
    png: both.toDataURL().split(',')[1],
  };
}
