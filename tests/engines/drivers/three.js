import * as THREE from 'three';
import { HDRLoader } from 'three/addons/loaders/HDRLoader.js';
import { SIZE, createCanvas, topRowFirst } from '../camera.js';

const renderer = new THREE.WebGLRenderer({ canvas: createCanvas() });
const target = new THREE.WebGLRenderTarget(SIZE, SIZE, { type: THREE.FloatType });
const material = new THREE.MeshPhysicalMaterial();
const sphere = new THREE.Mesh(new THREE.SphereGeometry(1, 96, 48), material);
const camera = new THREE.PerspectiveCamera(1, 1, 1, 20);

export async function loadPanorama({ scene }, url) {
  const panorama = await new HDRLoader().loadAsync(url);
  scene.environment = new THREE.PMREMGenerator(renderer).fromEquirectangular(panorama).texture;
}

export async function shoot(load, shots) {
  const scene = new THREE.Scene().add(sphere);
  await load({ scene });
  return shots.map(({ eye, fov, grey, metallic, roughness }) => {
    material.color.setScalar(grey);
    Object.assign(material, { metalness: metallic, roughness, specularIntensity: metallic });
    camera.fov = THREE.MathUtils.radToDeg(fov);
    camera.updateProjectionMatrix();
    camera.position.set(...eye);
    camera.lookAt(0, 0, 0);
    renderer.setRenderTarget(target);
    renderer.render(scene, camera);
    const pixels = new Float32Array(4 * SIZE * SIZE);
    renderer.readRenderTargetPixels(target, 0, 0, SIZE, SIZE, pixels);
    return topRowFirst(pixels);
  });
}
