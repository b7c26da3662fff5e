// A glTF file of our own, so that the comparison with three.js also runs without the corpus.
import { Document, NodeIO } from '@gltf-transform/core';
import { ALL_EXTENSIONS, KHRMaterialsClearcoat, KHRMaterialsIOR } from '@gltf-transform/extensions';
import { SphereGeometry } from 'three';

/** Rows of gold, red plastic, coated blue and glassy black balls, rougher to the right. */
export async function writeSampler(file) {
  const document = new Document();
  const buffer = document.createBuffer();
  const accessor = (type, { array }) =>
    document.createAccessor().setType(type).setArray(array).setBuffer(buffer);
  const ball = new SphereGeometry(0.45, 48, 24);
  const primitive = document
    .createPrimitive()
    .setIndices(accessor('SCALAR', ball.index))
    .setAttribute('POSITION', accessor('VEC3', ball.attributes.position))
    .setAttribute('NORMAL', accessor('VEC3', ball.attributes.normal));
  const coat = document.createExtension(KHRMaterialsClearcoat).createClearcoat();
  coat.setClearcoatFactor(1).setClearcoatRoughnessFactor(0.15);
  const dense = document.createExtension(KHRMaterialsIOR).createIOR().setIOR(2.2);
  const rows = [
    { color: [1, 0.77, 0.34], metallic: 1 },
    { color: [0.7, 0.05, 0.04], metallic: 0 },
    { color: [0.05, 0.15, 0.6], metallic: 0.5, extension: coat },
    { color: [0.02, 0.02, 0.02], metallic: 0, extension: dense },
  ];
  const scene = document.createScene();
  rows.forEach(({ color, metallic, extension }, row) => {
    [0.1, 0.4, 0.7, 1].forEach((roughness, column) => {
      const material = document.createMaterial().setBaseColorFactor([...color, 1]);
      material.setMetallicFactor(metallic).setRoughnessFactor(roughness);
      if (extension) material.setExtension(extension.extensionName, extension);
      const mesh = document.createMesh().addPrimitive(primitive.clone().setMaterial(material));
      scene.addChild(document.createNode().setMesh(mesh).setTranslation([column, -row, 0]));
    });
  });
  await new NodeIO().registerExtensions(ALL_EXTENSIONS).write(file, document);
}
