import * as Lite from '@babylonjs/lite';
import { createCanvas } from '../camera.js';

const engine = await Lite.createEngine(createCanvas(), { msaaSamples: 1 });
const origin = { x: 0, y: 0, z: 0 };

export async function loadPanorama({ scene }, url) {
  await Lite.loadHdrEnvironment(scene, url, { faceSize: 32, skipSkybox: true, skipGround: true });
}

export async function shoot(load, shots) {
  const scene = Lite.createSceneContext(engine);
  await load({ scene, engine });
  const white = Lite.createSolidTexture2D(engine, 1, 1, 1);
  const sphere = Lite.createSphere(engine, { diameter: 2, segments: 48 });
  const material = (sphere.material = Lite.createPbrMaterial({
    baseColorTexture: white,
    ormTexture: white,
    baseColorFactor: [1, 1, 1, 1],
    reflectance: 0,
  }));
  Lite.addToScene(scene, sphere);
  Object.assign(scene.imageProcessing, { toneMappingEnabled: false, exposure: 1, contrast: 1 });
  scene.camera = Lite.createFreeCamera({ x: 0, y: 0, z: -1 }, origin);
  await Lite.registerScene(scene);

  const pictures = [];
  for (const { eye, fov, grey, metallic, roughness } of shots) {
    const [x, y, z] = eye;
    scene.camera = Object.assign(Lite.createFreeCamera({ x, y, z }, origin), { fov });
    material.baseColorFactor = [grey, grey, grey, 1];
    Object.assign(material, { metallicFactor: metallic, roughnessFactor: roughness });
    Lite.markMaterialUboDirty(material);
    await Lite.startEngine(engine);
    const { data } = await Lite.captureScreenshot(engine);
    Lite.stopEngine(engine);
    pictures.push(Array.from(data, (byte) => (byte / 255) ** 2.2));
  }
  Lite.unregisterScene(scene);
  return pictures;
}
