// Type-checked against the installed package, and never run.
import * as BABYLON from 'babylonjs';
import { bake, prefilter } from 'iblkit';
import { lightScene as lightBabylon } from 'iblkit/babylon';
import { lightScene as lightThree } from 'iblkit/three';
import { startWorker } from 'iblkit/worker';
import * as THREE from 'three';

export async function use(hdr: ArrayBuffer, three: THREE.Scene, babylon: BABYLON.Scene) {
  const floats: Float32Array = (await prefilter(hdr)).levels[0].data;
  const halves: Uint16Array = (await prefilter(hdr, { format: 'rgba16f' })).levels[0].data;
  const { files } = await bake(hdr, { target: ['babylon', 'three'] });
  three.background = await lightThree(three, hdr, { baker: startWorker() });
  babylon.createDefaultSkybox(await lightBabylon(BABYLON, babylon, hdr, { size: 128 }));
  // @ts-expect-error: no such target
  await bake(hdr, { target: 'unity' });
  // @ts-expect-error: a path is not a source
  await prefilter('studio.hdr');
  return [floats, halves, new Blob([files['babylon.env']])];
}
