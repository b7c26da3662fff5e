/* global BABYLON */
import { SIZE, createCanvas, topRowFirst } from '../camera.js';

const engine = new BABYLON.Engine(createCanvas());
const scene = new BABYLON.Scene(engine);
scene.imageProcessingConfiguration.applyByPostProcess = true; // materials then give linear values
const camera = new BABYLON.FreeCamera('camera', BABYLON.Vector3.Zero(), scene);
const sphere = BABYLON.MeshBuilder.CreateSphere('sphere', { diameter: 2, segments: 48 }, scene);
const material = (sphere.material = new BABYLON.PBRMaterial('material', scene));
material.brdf.mixIblRadianceWithIrradiance = false;
const target = new BABYLON.RenderTargetTexture('target', SIZE, scene, {
  type: BABYLON.Constants.TEXTURETYPE_FLOAT,
});
target.renderList = [sphere];
scene.customRenderTargets.push(target);

export async function loadPanorama(_, url) {
  await new Promise((resolve, reject) => {
    const settings = [false, true, false, true]; // mipmaps, harmonics, linear, prefiltered
    scene.environmentTexture = new BABYLON.HDRCubeTexture(url, scene, 32, ...settings, resolve, reject);
  });
}

export async function shoot(load, shots) {
  await load({ scene, engine });
  const pictures = [];
  for (const { eye, fov, grey, metallic, roughness } of shots) {
    material.albedoColor.set(grey, grey, grey);
    Object.assign(material, { metallic, roughness, metallicF0Factor: metallic });
    camera.fov = fov;
    camera.position.set(...eye);
    camera.setTarget(BABYLON.Vector3.Zero());
    await scene.whenReadyAsync(true);
    scene.render();
    pictures.push(topRowFirst(await target.readPixels()));
  }
  return pictures;
}
