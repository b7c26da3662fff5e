// What iblkit loads, beside glTF Transform's reading of the same file, three.js's posing of it, and
// the MikkTSpace library's tangents.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import mikktspace from 'mikktspace';
import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { assertClose, corpusFiles, io, loadOurs, scratch } from './loaders.js';
import { sheetFiles } from './samples.js';

const POSITION_TOLERANCE = 1e-5; // of the scene's diagonal
const TANGENT_TOLERANCE = 1e-3; // radians

/** The default scene's nodes, in the order in which iblkit lists them. */
function sceneNodes(root) {
  const roots = (root.getDefaultScene() ?? root.listScenes()[0]).listChildren();
  const nodes = [];
  for (const node of root.listNodes())
    if (roots.includes(node)) node.traverse((reached) => nodes.push(reached));
  return nodes;
}

function triangleCount(node) {
  const instancing = node.getExtension('EXT_mesh_gpu_instancing');
  let triangles = 0;
  for (const primitive of node.getMesh()?.listPrimitives() ?? []) {
    const count = (primitive.getIndices() ?? primitive.getAttribute('POSITION')).getCount();
    triangles += [0, 0, 0, 0, count / 3, count - 2, count - 2][primitive.getMode()];
  }
  return triangles * (instancing?.listAttributes()[0].getCount() ?? 1);
}

function checkCounts(ours, document) {
  const root = document.getRoot();
  const nodes = sceneNodes(root);
  const properties = root.listExtensionsUsed().flatMap((extension) => extension.listProperties());
  const ofType = (type) => properties.filter((property) => property.propertyType === type).length;
  assert.deepEqual(
    ours.nodes.map((node) => node.name),
    nodes.map((node) => node.getName()),
  );
  assert.deepEqual(ours.counts, {
    meshes: root.listMeshes().length,
    cameras: root.listCameras().length,
    lights: ofType('Light'),
    skins: root.listSkins().length,
    animations: root.listAnimations().length,
    variants: ofType('Variant'),
    triangles: nodes.reduce((sum, node) => sum + triangleCount(node), 0),
  });
}

function checkMap(ours, map, texture, info) {
  assert.equal(Boolean(map), Boolean(texture));
  if (!map) return;
  const { size, width, height } = ours.images[map.image];
  assert.deepEqual([size, width, height], [texture.getImage().length, ...texture.getSize()]);
  const transform = info.getExtension('KHR_texture_transform');
  assert.equal(map.uvSet, transform?.getTexCoord() ?? info.getTexCoord());
  const [x, y] = transform?.getScale() ?? [1, 1];
  const matrix = new THREE.Matrix3()
    .makeTranslation(...(transform?.getOffset() ?? [0, 0]))
    .multiply(new THREE.Matrix3().makeRotation(-(transform?.getRotation() ?? 0)))
    .multiply(new THREE.Matrix3().makeScale(x, y));
  assertClose(map.transform.flat(), matrix.transpose().elements.slice(0, 6), 1e-6, 'UV transform');
}

function checkMaterials(ours, document) {
  // In the order of ibl_map_slot.
  const slots = ['BaseColor', 'MetallicRoughness', 'MetallicRoughness', 'Normal', 'Occlusion'];
  for (const [i, theirs] of document.getRoot().listMaterials().entries()) {
    const material = ours.materials[i];
    const sheen = theirs.getExtension('KHR_materials_sheen');
    const strength = theirs.getExtension('KHR_materials_emissive_strength')?.getEmissiveStrength();
    const expected = {
      baseColor: theirs.getBaseColorFactor(),
      metallic: theirs.getMetallicFactor(),
      roughness: theirs.getRoughnessFactor(),
      emissive: theirs.getEmissiveFactor().map((value) => value * (strength ?? 1)),
      sheenColor: sheen?.getSheenColorFactor() ?? [0, 0, 0],
      sheenRoughness: sheen?.getSheenRoughnessFactor() ?? 0,
      specular: theirs.getExtension('KHR_materials_specular')?.getSpecularFactor() ?? 1,
      alphaMode: ['OPAQUE', 'MASK', 'BLEND'].indexOf(theirs.getAlphaMode()),
      doubleSided: theirs.getDoubleSided(),
    };
    assert.equal(material.name, theirs.getName());
    for (const [key, value] of Object.entries(expected))
      assertClose([material[key]].flat(), [value].flat(), 1e-6, key);
    for (const [slot, name] of [...slots, 'Emissive'].entries()) {
      const getter = `get${name}Texture`;
      checkMap(ours, material.maps[slot], theirs[getter](), theirs[`${getter}Info`]());
    }
  }
}

/** three.js needs a browser for images and Draco, so it gets the file without them. */
async function loadInThree(document) {
  const root = document.getRoot();
  for (const texture of root.listTextures()) texture.dispose();
  for (const extension of root.listExtensionsUsed())
    if (/compression|basisu/.test(extension.extensionName)) extension.dispose();
  for (const accessor of root.listAccessors()) accessor.setBuffer(root.listBuffers()[0]);
  for (const buffer of root.listBuffers().slice(1)) buffer.dispose();
  for (const [i, node] of sceneNodes(root).entries()) {
    node.setName(`node${i}`).setExtras({});
    for (const primitive of node.getMesh()?.listPrimitives() ?? []) primitive.setExtras({});
  }
  const { buffer } = (await io.writeBinary(document)).slice();
  return new GLTFLoader().parseAsync(buffer, '');
}

/** A node with one primitive is itself the object that three.js draws. */
function drawnObjects(object) {
  const parts = object.children.filter((child) => !/^node\d+$/.test(child.name));
  return [object, ...parts].flatMap((part) =>
    part.geometry ? [part] : part === object ? [] : drawnObjects(part),
  );
}

/** The vertices that `primitive.indices` stands for in three.js, which lists no lines or points. */
function theirCorners(object) {
  const { index, attributes } = object.geometry;
  const corners = Array.from(index?.array ?? Array(attributes.position.count).keys());
  if (!object.isLine || object.isLineSegments) return corners;
  if (object.isLineLoop) corners.push(corners[0]);
  return corners.slice(1).flatMap((corner, i) => [corners[i], corner]);
}

function theirPlaces(object, copy) {
  const matrix = new THREE.Matrix4();
  if (object.isInstancedMesh) object.getMatrixAt(copy, matrix);
  matrix.premultiply(object.matrixWorld);
  const { position } = object.geometry.attributes;
  return Array.from({ length: position.count }, (_, vertex) => {
    const point = new THREE.Vector3().fromBufferAttribute(position, vertex);
    return (object.getVertexPosition?.(vertex, point) ?? point).applyMatrix4(matrix);
  });
}

function ourPlaces({ position }, elements) {
  const matrix = new THREE.Matrix4().fromArray(elements);
  return Array.from({ length: position.length / 3 }, (_, vertex) =>
    new THREE.Vector3().fromArray(position, vertex * 3).applyMatrix4(matrix),
  );
}

/**
 * Their vertex for each of ours, which new normals and tangents may have split. A triangle from a
 * strip or a fan may start at any of its corners, but must run the same way round.
 */
function matchVertices(indices, object, isNear) {
  const corners = theirCorners(object);
  assert.equal(indices.length, corners.length);
  const size = object.isMesh ? 3 : 1;
  const steps = [...Array(size).keys()];
  const matches = [];
  for (let first = 0; first < corners.length; first += size) {
    const turn = steps.find((by) =>
      steps.every((c) => isNear(indices[first + c], corners[first + ((c + by) % size)])),
    );
    if (turn === undefined) assert.fail(`the corners from ${first} lie elsewhere`);
    for (const c of steps) matches[indices[first + c]] = corners[first + ((c + turn) % size)];
  }
  return matches;
}

function checkAttributes(primitive, object, matches) {
  const rigid = !object.isSkinnedMesh && !object.morphTargetInfluences;
  for (const [name, width] of Object.entries({ uv: 2, color: 4, ...(rigid && { normal: 3 }) })) {
    const theirs = object.geometry.attributes[name];
    if (!theirs) continue;
    matches.forEach((vertex, ours) => {
      const values = [0, 0, 0, 1];
      for (let c = 0; c < theirs.itemSize; c++) values[c] = theirs.getComponent(vertex, c);
      const length = name === 'normal' ? Math.hypot(values[0], values[1], values[2]) : 1;
      for (let c = 0; c < width; c++)
        if (!(Math.abs(primitive[name][ours * width + c] - values[c] / length) <= 1e-6))
          assert.fail(`vertex ${vertex} has another ${name}`);
    });
  }
}

function checkPrimitive(primitive, copies, object, tolerance, bounds) {
  assert.equal(copies.length, object.isInstancedMesh ? object.count : 1);
  for (const [copy, elements] of copies.entries()) {
    const [ours, theirs] = [ourPlaces(primitive, elements), theirPlaces(object, copy)];
    for (const place of theirs) bounds.expandByPoint(place);
    const isNear = (a, b) => ours[a].distanceTo(theirs[b]) <= tolerance;
    checkAttributes(primitive, object, matchVertices(primitive.indices, object, isNear));
  }
}

function checkPose(ours, scene) {
  scene.traverse((object) => object.quaternion.normalize()); // quantised keys are not quite unit
  scene.updateMatrixWorld(true);
  const size = Math.hypot(...ours.bounds[1].map((most, axis) => most - ours.bounds[0][axis]));
  const bounds = new THREE.Box3();
  for (const [i, node] of ours.nodes.entries()) {
    const object = scene.getObjectByName(`node${i}`);
    const tolerance = POSITION_TOLERANCE * Math.max(size, ...node.world.map(Math.abs));
    assertClose(node.world, object.matrixWorld.elements, tolerance, `${node.name}'s matrix`);
    const drawn = drawnObjects(object);
    assert.equal(node.primitives.length, drawn.length);
    for (const [p, primitive] of node.primitives.entries())
      checkPrimitive(primitive, node.copies, drawn[p], POSITION_TOLERANCE * size, bounds);
  }
  const expected = [...bounds.min, ...bounds.max];
  assertClose(ours.bounds.flat(), expected, POSITION_TOLERANCE * size, 'bounds');
}

function checkAnimations(file, { scene, animations }) {
  for (const [index, clip] of animations.entries())
    for (const time of [0.23, 0.81].map((fraction) => Math.fround(fraction * clip.duration))) {
      const mixer = new THREE.AnimationMixer(scene);
      mixer.clipAction(clip).play();
      mixer.setTime(time);
      checkPose(loadOurs(file, index, time), scene);
      mixer.stopAllAction();
    }
}

function hasUvArea(uvs, triangle) {
  const [au, av, bu, bv, cu, cv] = uvs.subarray(Math.floor(triangle) * 6);
  return (bu - au) * (cv - av) !== (bv - av) * (cu - au);
}

/** Returns the widest angle between the two, and how many corners were compared. */
function checkTangents(geometry) {
  const byCorner = (values, width) =>
    Float32Array.from({ length: geometry.indices.length * width }, (_, i) => {
      return values[geometry.indices[Math.floor(i / width)] * width + (i % width)];
    });
  const ours = byCorner(geometry.tangent, 4);
  const uvs = byCorner(geometry.uv, 2);
  const theirs = mikktspace.generateTangents(
    byCorner(geometry.position, 3),
    byCorner(geometry.normal, 3),
    uvs,
  );
  let [widest, corners] = [0, 0];
  for (let i = 0; i < ours.length; i += 4) {
    // MikkTSpace's placeholder where the UVs give no direction; iblkit prefers a neighbour's tangent.
    if ([1, 0, 0, -1].every((value, c) => theirs[i + c] === value) && !hasUvArea(uvs, i / 12))
      continue;
    corners++;
    const gap = Math.hypot(...[0, 1, 2].map((c) => ours[i + c] - theirs[i + c]));
    // glTF's v runs the other way, which turns the bitangent round.
    if (!(gap <= TANGENT_TOLERANCE) || ours[i + 3] !== -theirs[i + 3])
      assert.fail(`corner ${i / 4}: ${ours.slice(i, i + 4)} for ${theirs.slice(i, i + 4)}`);
    widest = Math.max(widest, gap);
  }
  return { widest, corners };
}

const generatedFiles = [];
for (const [name, make] of Object.entries(sheetFiles)) {
  generatedFiles.push(path.join(scratch, `${name}.glb`));
  writeFileSync(generatedFiles.at(-1), await make(24));
}

for (const file of [...generatedFiles, ...corpusFiles]) {
  test(`${file.split(/gltf\/|iblkit-\w+\//).at(-1)} loads as in other loaders`, async (t) => {
    const ours = loadOurs(file);
    const document = await io.read(file);
    checkCounts(ours, document);
    checkMaterials(ours, document);
    const three = await loadInThree(document);
    checkPose(ours, three.scene);
    checkAnimations(file, three);

    const textured = ours.nodes.flatMap((node) => node.primitives).filter((p) => p.withTangents);
    const results = textured.map((primitive) => checkTangents(primitive.withTangents));
    const corners = results.reduce((sum, result) => sum + result.corners, 0);
    const widest = Math.max(...results.map((result) => result.widest));
    if (corners) t.diagnostic(`${corners} tangents within ${widest.toExponential(1)} rad`);
  });
}
