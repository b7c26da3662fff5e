import { lightScene } from 'iblkit/three';
import * as THREE from 'three';
import { HDRLoader } from 'three/addons/loaders/HDRLoader.js';

/** Each side is timed on its first use, as a page would use it, until the GPU has finished. */
export async function race(url) {
  const renderer = new THREE.WebGLRenderer();
  const gl = renderer.getContext();
  const hdr = await (await fetch(url)).arrayBuffer();
  async function time(work) {
    const started = performance.now();
    await work();
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
    return performance.now() - started;
  }
  await time(() => renderer.clear());
  const ours = await time(async () => renderer.initTexture(await lightScene(new THREE.Scene(), hdr)));
  const theirs = await time(async () => {
    new THREE.PMREMGenerator(renderer).fromEquirectangular(await new HDRLoader().loadAsync(url));
  });
  return { peer: 'PMREMGenerator', ours, theirs };
}
