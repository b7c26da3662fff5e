// Runs in the browser: draws a glTF file with three.js, and measures an iblkit render against it.
import * as THREE from 'three';
import { EXRLoader } from 'three/addons/loaders/EXRLoader.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { HDRLoader } from 'three/addons/loaders/HDRLoader.js';

const SUPERSAMPLING = 3;
const renderer = new THREE.WebGLRenderer({ alpha: true });
const environments = new Map();

/** three.js filters the panorama itself, so that its picture owes nothing to iblkit. */
async function environmentOf(url) {
  if (!environments.has(url)) {
    const panorama = await new HDRLoader().loadAsync(url);
    environments.set(url, new THREE.PMREMGenerator(renderer).fromEquirectangular(panorama).texture);
  }
  return environments.get(url);
}

// three.js's fitted sheen albedo is up to a third below the integral of its own lobe. This sums it.
const SUMMED_SHEEN = `float IBLSheenBRDF(const in vec3 normal, const in vec3 viewDir, const in float roughness) {
  float nv = saturate(dot(normal, viewDir)), sum = 0.0;
  for (int i = 0; i < 32; i++) {
    float nl = (float(i / 4) + 0.5) / 8.0, around = PI * (float(i % 4) + 0.5) / 4.0;
    vec3 light = vec3(sqrt(1.0 - nl * nl) * vec2(cos(around), sin(around)), nl);
    sum += nl * BRDF_Sheen(light, vec3(sqrt(1.0 - nv * nv), 0, nv), vec3(0, 0, 1), vec3(1), roughness).r;
  }
  return saturate(sum * PI2 / 32.0);
}`;

function sumSheen(shader) {
  const chunk = THREE.ShaderChunk.lights_physical_pars_fragment.replace('float IBLSheenBRDF(', `${SUMMED_SHEEN}\nfloat fitted(`);
  shader.fragmentShader = shader.fragmentShader.replace('#include <lights_physical_pars_fragment>', chunk);
}

async function loadScene({ model, panorama, animation, time, sumsSheen }) {
  const gltf = await new GLTFLoader().loadAsync(model);
  gltf.scene.traverse(({ material }) => {
    if (sumsSheen && material?.sheen) material.onBeforeCompile = sumSheen;
  });
  if (animation) {
    const mixer = new THREE.AnimationMixer(gltf.scene);
    mixer.clipAction(THREE.AnimationClip.findByName(gltf.animations, animation)).play();
    mixer.setTime(time);
  }
  const scene = new THREE.Scene().add(gltf.scene);
  scene.environment = await environmentOf(panorama);
  return scene;
}

/** Linear RGBA, premultiplied, with the bottom row first. */
function draw(scene, { eye, target, fov, size }) {
  const distance = Math.hypot(...eye.map((value, i) => value - target[i]));
  const camera = new THREE.PerspectiveCamera(fov, 1, distance / 10, distance * 10);
  camera.position.set(...eye);
  camera.lookAt(...target);
  const side = size * SUPERSAMPLING;
  const film = new THREE.WebGLRenderTarget(side, side, { type: THREE.FloatType });
  renderer.setRenderTarget(film);
  renderer.render(scene, camera);
  const samples = new Float32Array(4 * side * side);
  renderer.readRenderTargetPixels(film, 0, 0, side, side, samples);
  const pixels = new Float32Array(4 * size * size);
  samples.forEach((value, i) => {
    const [x, y] = [(i >> 2) % side, (i >> 2) / side].map((at) => Math.floor(at / SUPERSAMPLING));
    pixels[4 * (y * size + x) + (i % 4)] += value / SUPERSAMPLING ** 2;
  });
  return pixels;
}

/** Each figure is a share of three.js's own total. Colours count where both pictures are solid. */
function measure(ours, theirs) {
  const sums = { outline: 0, covered: 0, difference: 0, excess: 0, light: 0 };
  for (let i = 0; i < ours.length; i += 4) {
    sums.outline += Math.abs(ours[i + 3] - theirs[i + 3]);
    sums.covered += theirs[i + 3];
    if (Math.min(ours[i + 3], theirs[i + 3]) < 0.999) continue;
    for (let c = i; c < i + 3; c++) {
      sums.difference += Math.abs(ours[c] - theirs[c]);
      sums.excess += ours[c] - theirs[c];
      sums.light += theirs[c];
    }
  }
  return {
    covered: sums.covered / (ours.length / 4),
    outline: sums.outline / sums.covered,
    color: sums.difference / sums.light,
    brightness: sums.excess / sums.light,
  };
}

/** A PNG in base 64: ours, theirs, and four times their difference. */
function sideBySide(ours, theirs, size) {
  const difference = ours.map((value, i) => 4 * Math.abs(value - theirs[i]));
  const canvas = Object.assign(document.createElement('canvas'), { width: 3 * size, height: size });
  [ours, theirs, difference].forEach((pixels, place) => {
    const image = new ImageData(size, size);
    pixels.forEach((value, i) => {
      const flipped = (size - 1 - Math.floor(i / (4 * size))) * 4 * size + (i % (4 * size));
      image.data[flipped] = i % 4 === 3 ? 255 : 255 * value ** (1 / 2.2);
    });
    canvas.getContext('2d').putImageData(image, place * size, 0);
  });
  return canvas.toDataURL().split(',')[1];
}

/** Measures each of `renders`, which are URLs of EXR files. */
export async function compare(shot, renders) {
  const theirs = draw(await loadScene(shot), shot);
  const loader = new EXRLoader().setDataType(THREE.FloatType);
  const pictures = await Promise.all(renders.map((url) => loader.loadAsync(url)));
  return pictures.map(({ image }) => ({
    ...measure(image.data, theirs),
    png: sideBySide(image.data, theirs, shot.size),
  }));
}
