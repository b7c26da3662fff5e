/* global Filament */
import { SphereGeometry } from 'three';
import { SIZE, createCanvas, topRowFirst } from '../camera.js';

/** A glTF sphere, which needs no compiled material. */
function sphereModel() {
  const { attributes, index } = new SphereGeometry(1, 96, 48);
  const [vertices, triangles] = [attributes.position.array, index.array];
  const buffer = ({ buffer, byteLength }) => ({
    byteLength,
    uri: `data:application/octet-stream;base64,${new Uint8Array(buffer).toBase64()}`,
  });
  const points = { type: 'VEC3', componentType: 5126, min: [-1, -1, -1], max: [1, 1, 1] };
  const model = {
    asset: { version: '2.0' },
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0, NORMAL: 0 }, indices: 1, material: 0 }] }],
    materials: [{ pbrMetallicRoughness: {} }],
    accessors: [
      { bufferView: 0, count: vertices.length / 3, ...points },
      { bufferView: 1, count: triangles.length, type: 'SCALAR', componentType: 5123 },
    ],
    bufferViews: [vertices, triangles].map(({ byteLength }, i) => ({ buffer: i, byteLength })),
    buffers: [vertices, triangles].map(buffer),
  };
  return new TextEncoder().encode(JSON.stringify(model));
}

await new Promise((resolve) => Filament.init([], resolve));
const canvas = createCanvas();
const engine = Filament.Engine.create(canvas);
const scene = engine.createScene();
const asset = engine.createAssetLoader().createAsset(sphereModel());
await new Promise((resolve) => asset.loadResources(resolve));
scene.addEntities(asset.getEntities());
const renderables = engine.getRenderableManager();
const material = renderables.getMaterialInstanceAt(renderables.getInstance(asset.getEntities()[0]), 0);

const DEFAULT_INTENSITY = 30000;
const camera = engine.createCamera(Filament.EntityManager.get().create());
camera.setExposure(16, (1.2 * 16 ** 2) / DEFAULT_INTENSITY, 100); // so that radiance 1 is white
const view = engine.createView();
view.setCamera(camera);
view.setScene(scene);
view.setViewport([0, 0, SIZE, SIZE]);
view.setPostProcessingEnabled(false); // so the canvas gets linear values
const renderer = engine.createRenderer();
const swapChain = engine.createSwapChain();

export async function shoot(load, shots) {
  await load({ scene, engine });
  const gl = canvas.getContext('webgl2');
  const pictures = [];
  for (const { eye, fov, grey, metallic, roughness } of shots) {
    material.setFloat4Parameter('baseColorFactor', [grey, grey, grey, 1]);
    material.setFloatParameter('metallicFactor', metallic);
    material.setFloatParameter('roughnessFactor', roughness);
    camera.setProjectionFov((fov * 180) / Math.PI, 1, 1, 20, Filament.Camera$Fov.VERTICAL);
    camera.lookAt(eye, [0, 0, 0], [0, 1, 0]);
    do {
      await new Promise(requestAnimationFrame);
      engine.execute(); // or a skipped frame never learns that the GPU has caught up
    } while (!renderer.beginFrame(swapChain));
    renderer.renderView(view);
    renderer.endFrame();
    engine.execute();
    const bytes = new Uint8Array(4 * SIZE * SIZE);
    gl.readPixels(0, 0, SIZE, SIZE, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
    pictures.push(topRowFirst(bytes).map((byte) => byte / 255));
  }
  return pictures;
}
