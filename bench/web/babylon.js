/* global BABYLON */
import { lightScene } from 'iblkit/babylon';

/** Each side is timed on its first use, as a page would use it, until the GPU has finished. */
export async function race(url) {
  const engine = new BABYLON.Engine(document.createElement('canvas'));
  const scene = new BABYLON.Scene(engine);
  const hdr = await (await fetch(url)).arrayBuffer();
  async function time(work) {
    const started = performance.now();
    await work();
    await engine.readPixels(0, 0, 1, 1);
    return performance.now() - started;
  }
  await time(() => engine.clear(new BABYLON.Color4(), true, true));
  const ours = await time(() => lightScene(BABYLON, scene, hdr));
  const settings = [false, true, false, true]; // mipmaps, harmonics, linear, prefiltered
  const theirs = await time(
    () => new Promise((done, fail) => new BABYLON.HDRCubeTexture(url, scene, 256, ...settings, done, fail)),
  );
  return { peer: 'HDRCubeTexture', ours, theirs };
}
