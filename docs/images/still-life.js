// node docs/images/still-life.js FILE.glb writes the scene of readme.png; see docs/rendering.md.
import { Document, NodeIO } from '@gltf-transform/core';
import { ALL_EXTENSIONS, KHRMaterialsClearcoat, KHRMaterialsSheen } from '@gltf-transform/extensions';
import { SphereGeometry, TorusKnotGeometry } from 'three';

const document = new Document();
const buffer = document.createBuffer();
const scene = document.createScene();

/** Stands a shape on the floor at (x, z). */
function place(geometry, x, z, { color, metallic = 0, roughness, layer }) {
  const accessor = (type, { array }) =>
    document.createAccessor().setType(type).setArray(array).setBuffer(buffer);
  const material = document.createMaterial().setBaseColorFactor([...color, 1]);
  material.setMetallicFactor(metallic).setRoughnessFactor(roughness);
  if (layer) material.setExtension(layer.extensionName, layer);
  const primitive = document.createPrimitive().setMaterial(material);
  primitive.setIndices(accessor('SCALAR', geometry.index));
  primitive.setAttribute('POSITION', accessor('VEC3', geometry.attributes.position));
  primitive.setAttribute('NORMAL', accessor('VEC3', geometry.attributes.normal));
  geometry.computeBoundingBox();
  const node = document.createNode().setMesh(document.createMesh().addPrimitive(primitive));
  scene.addChild(node.setTranslation([x, -geometry.boundingBox.min.y, z]));
}

const ball = (radius) => new SphereGeometry(radius, 128, 64);
const lacquer = document.createExtension(KHRMaterialsClearcoat).createClearcoat().setClearcoatFactor(1);
const nap = document.createExtension(KHRMaterialsSheen).createSheen();
nap.setSheenColorFactor([0.25, 0.55, 1]).setSheenRoughnessFactor(0.5);

const knot = new TorusKnotGeometry(0.82, 0.3, 400, 64).rotateZ(Math.PI / 6);
place(knot, 0, -0.4, { color: [1, 0.77, 0.34], metallic: 1, roughness: 0.18 });
place(ball(0.85), -2.4, 0.2, { color: [0.95, 0.95, 0.95], metallic: 1, roughness: 0 });
place(ball(0.85), 2.4, 0.2, { color: [0.6, 0.01, 0.015], metallic: 0.6, roughness: 0.4, layer: lacquer });
place(ball(0.6), -4, 0.7, { color: [0.01, 0.04, 0.18], roughness: 1, layer: nap });
place(ball(0.6), 4, 0.7, { color: [0.85, 0.85, 0.82], roughness: 0.9 });
place(ball(0.38), -1.15, 1.9, { color: [0.01, 0.01, 0.01], roughness: 0.05 });
place(ball(0.38), 1.15, 1.9, { color: [0.95, 0.55, 0.4], metallic: 1, roughness: 0.45 });
await new NodeIO().registerExtensions(ALL_EXTENSIONS).write(process.argv[2], document);
