// Runs in the browser: scenes for Babylon.js to build and save, each a grid of cases.
const B = globalThis.BABYLON;
const vector = (...parts) => new B.Vector3(...parts);
const color = (...parts) => new B.Color3(...parts);
let count = 0;
const make = (Type, settings, ...rest) => Object.assign(new Type(`n${count++}`, ...rest), settings);
const standard = (settings) => make(B.StandardMaterial, { specularPower: 12, ...settings });

function texture(name, { invertY, ...settings } = {}) {
  return Object.assign(new B.Texture(`/scratch/${name}`, null, { invertY }), { name, ...settings });
}

function cube(name, settings) {
  const faces = ['px', 'py', 'pz', 'nx', 'ny', 'nz'].map((side) => `_${side}.png`);
  const made = new B.CubeTexture(`/scratch/${name}`, B.EngineStore.LastCreatedScene, faces);
  return Object.assign(made, { name, url: name, _files: null, ...settings });
}

const ball = (settings) => Object.assign(B.CreateSphere('ball', { segments: 12 }), settings);
const card = (settings) => Object.assign(B.CreatePlane('card'), settings);
const box = (settings) =>
  Object.assign(B.CreateBox('box', { width: 0.7, height: 0.4, depth: 0.2 }), settings);

function withVertices(mesh, kind, valuesAt) {
  const count = mesh.getTotalVertices();
  mesh.setVerticesData(kind, Array.from({ length: count }, (_, i) => valuesAt(i)).flat());
  return mesh;
}

/** Puts the cases in rows of six, before a camera and two lights that favour no symmetry. */
function stage(scene, cases, { lit = true } = {}) {
  cases.forEach((node, i) =>
    node.position.addInPlaceFromFloats(1.1 * ((i % 6) - 2.5), 1.1 * (1.5 - Math.floor(i / 6)), 0),
  );
  const towards = scene.useRightHandedSystem ? -1 : 1;
  const camera = new B.FreeCamera('eye', vector(0.8, 0.6, -5.8 * towards));
  camera.setTarget(vector(0, 0, 0));
  scene.clearColor = new B.Color4(0.15, 0.25, 0.35, 1);
  if (!lit) return;
  make(B.DirectionalLight, { intensity: 0.7 }, vector(1, -0.7, towards));
  const fill = { intensity: 0.4, groundColor: color(0.6, 0.2, 0) };
  make(B.HemisphericLight, { specular: color(0, 0, 0), ...fill }, vector(0.5, 1, 0));
}

function standardMaterials(scene) {
  scene.ambientColor = color(0.5, 0.3, 0.1);
  const mapped = (settings, more) =>
    card({ material: standard({ diffuseTexture: texture('color.png', settings), ...more }) });
  const bumped = (settings, more) =>
    card({ material: standard({ bumpTexture: texture('bump.png', settings), ...more }) });
  const glowing = { emissiveTexture: texture('grey.png'), diffuseColor: color(0.3, 0.8, 0.5) };
  const lightmap = { lightmapTexture: texture('grey.png', { level: 0.6, coordinatesIndex: 1 }) };
  const withSecondUVs = (mesh) => withVertices(mesh, 'uv2', (i) => [i >> 1, (i + 1) & 2 ? 1 : 0]);
  const painted = (settings) =>
    withVertices(card(settings), 'color', (i) => [
      0.6 + 0.4 * (i & 1),
      0.3,
      0.5 + 0.3 * (i >> 1),
      0.4,
    ]);
  stage(scene, [
    ball({
      material: standard({ diffuseColor: color(0.8, 0.3, 0.1), ambientColor: color(0.5, 1, 1) }),
    }),
    mapped({ level: 0.7 }),
    mapped({ uScale: 1.5, vScale: 0.6, uOffset: 0.2, vOffset: 0.3, wAng: 0.5, wrapU: 2, wrapV: 0 }),
    mapped({ invertY: false, vScale: -1, uRotationCenter: 0, vRotationCenter: 0, wAng: -0.3 }),
    mapped({}, { ambientTexture: texture('grey.png') }),
    ball({
      material: standard({
        specularTexture: texture('color.png'),
        diffuseColor: color(0, 0, 0),
        specularPower: 2,
      }),
    }),
    bumped({ wAng: 1, uScale: -1 }),
    bumped({ level: 0.5, invertY: false }, { invertNormalMapX: true }),
    bumped({ invertY: false, vScale: -1 }),
    withVertices(bumped({}), 'tangent', () => [0, 1, 0, -1]),
    mapped({}, { ...glowing, linkEmissiveWithDiffuse: true }),
    mapped({}, { ...glowing, useEmissiveAsIllumination: true }),
    mapped(
      {},
      {
        emissiveColor: color(1, 0.6, 1),
        disableLighting: true,
        ambientTexture: texture('grey.png'),
      },
    ),
    withSecondUVs(mapped({}, lightmap)),
    withSecondUVs(mapped({}, { ...lightmap, useLightmapAsShadowmap: true })),
    card({ material: standard({ diffuseTexture: texture('holes.png', { hasAlpha: true }) }) }),
    mapped({}, { opacityTexture: texture('grey.png', { getAlphaFromRGB: true }) }),
    mapped({}, { opacityTexture: texture('holes.png') }),
    painted({}),
    painted({ hasVertexAlpha: true }),
    card({ visibility: 0.4 }),
    ...[texture('color.png', { coordinatesMode: 1 }), cube('sky', { level: 0.8 })].map(
      (reflectionTexture) =>
        ball({ material: standard({ reflectionTexture, diffuseColor: color(0, 0, 0) }) }),
    ),
    ball({
      material: standard({
        reflectionTexture: texture('color.png', { coordinatesMode: 7 }),
        diffuseColor: color(0, 0, 0),
      }),
    }),
  ]);
}

function pbrMaterials(scene) {
  const simple = (settings) =>
    make(B.PBRMetallicRoughnessMaterial, { metallic: 0, roughness: 0.6, ...settings });
  const full = (settings) => make(B.PBRMaterial, { metallic: 0, roughness: 0.6, ...settings });
  const glossy = { diffuseColor: color(0.1, 0.5, 0.2), specularColor: color(0.3, 0.1, 0.1) };
  stage(
    scene,
    [
      ball({ material: simple({ baseColor: color(0.8, 0.2, 0.1) }) }),
      ball({ material: simple({ baseColor: color(0.9, 0.7, 0.2), metallic: 1 }) }),
      ball({ material: make(B.PBRSpecularGlossinessMaterial, { ...glossy, glossiness: 0.5 }) }),
      card({
        material: simple({ baseTexture: texture('color.png'), normalTexture: texture('bump.png') }),
      }),
      card({
        material: full({
          albedoTexture: texture('holes.png', { hasAlpha: true }),
          useAlphaFromAlbedoTexture: true,
        }),
      }),
      card({
        material: full({
          emissiveTexture: texture('color.png'),
          emissiveColor: color(1, 0.5, 1),
          emissiveIntensity: 0.5,
          albedoColor: color(0, 0, 0),
        }),
      }),
      card({ material: full({ albedoColor: color(0.2, 0.7, 0.4), unlit: true }) }),
    ],
    { lit: false },
  );
  make(B.DirectionalLight, { intensity: 2 }, vector(1, -0.7, 1));
}

function hierarchy(scene) {
  const material = standard({ diffuseTexture: texture('color.png') });
  const turned = () => box({ material, rotation: vector(0.4, 0.7, 0.3) });
  const arm = make(B.TransformNode, {
    rotation: vector(0.2, -0.5, 0.9),
    scaling: vector(1, 0.6, 1),
  });
  Object.assign(turned(), { parent: arm, position: vector(0.2, 0.1, 0) });
  const hidden = box({ material, isVisible: false });
  const copy = Object.assign(hidden.createInstance('copy'), { isVisible: true });
  copy.rotationQuaternion = B.Quaternion.RotationAxis(vector(1, 2, 3), 1);
  Object.assign(ball(), {
    parent: copy,
    position: vector(0.3, 0, 0),
    scaling: vector(0.4, 0.4, 0.4),
  });
  const disabled = new B.TransformNode('disabled');
  turned().parent = disabled;
  disabled.setEnabled(false);
  const pivoted = turned();
  pivoted.setPreTransformMatrix(B.Matrix.Translation(0.2, -0.1, 0.3));
  const split = ball({ material: new B.MultiMaterial('two'), subMeshes: [] });
  split.material.subMaterials = [material, standard({ diffuseColor: color(1, 0, 0) })];
  const half = 3 * Math.floor(split.getTotalIndices() / 6);
  for (const part of [0, 1]) B.SubMesh.CreateFromIndices(1 - part, part * half, half, split);
  const thin = box({ material });
  for (const y of [-0.25, 0.25])
    thin.thinInstanceAdd(B.Matrix.RotationY(3 * y).multiply(B.Matrix.Translation(0, y, y)));
  const reversed = turned().flipFaces();
  reversed.sideOrientation = 1 - reversed.sideOrientation;
  stage(scene, [
    ...[turned(), arm, hidden, copy, disabled, pivoted, split, thin, reversed],
    Object.assign(turned(), { scaling: vector(-1, 1, 1) }),
    Object.assign(reversed.clone('clone'), {
      material: standard({ diffuseColor: color(0, 1, 0) }),
    }),
    card({ material }),
    card({ material, rotation: vector(0, Math.PI, 0) }),
    box({ material: standard({ bumpTexture: texture('bump.png') }), scaling: vector(1.2, 2.1, 1) }),
  ]);
}

function rightHanded(scene) {
  scene.useRightHandedSystem = true;
  hierarchy(scene);
}

function lights(scene) {
  const materials = [standard(), make(B.PBRMetallicRoughnessMaterial, { metallic: 0 })];
  materials.forEach((material, i) =>
    card({ material, position: vector(0, 2.2 * i - 1.1, 0), scaling: vector(7, 2.2, 1) }),
  );
  stage(scene, [], { lit: false });
  make(
    B.PointLight,
    { diffuse: color(1, 0.2, 0), specular: color(0, 0, 1), range: 3 },
    vector(-2, 0, -1),
  );
  const spot = make(B.SpotLight, { intensity: 0.8 }, vector(0, 0, -1), vector(0, 0, 1), 1.6, 4);
  spot.parent = make(B.TransformNode, {
    position: vector(1.5, 0, -0.5),
    rotation: vector(0.1, 0.3, 0),
  });
  make(B.HemisphericLight, { intensity: 0.2, groundColor: color(0, 1, 0) }, vector(1, 0, 0.5));
  make(B.DirectionalLight, {}, vector(0, 0, 1)).setEnabled(false);
}

function skybox(scene) {
  const reflectionTexture = cube('sky', { coordinatesMode: 5, rotationY: 0.4 });
  const material = standard({ reflectionTexture, backFaceCulling: false, disableLighting: true });
  Object.assign(B.CreateBox('sky', { size: 100 }), { material, infiniteDistance: true });
  stage(scene, [ball()]);
  scene.activeCamera = make(B.ArcRotateCamera, { fov: 2 }, 4, 1.1, 3, vector(-2, 1, 0));
}

function curve(property, dataType, ...values) {
  const made = new B.Animation(property, property, 10, B.Animation[`ANIMATIONTYPE_${dataType}`]);
  made.setKeys(values.map((value, i) => ({ frame: 10 * i, value })));
  return made;
}

/** A column whose upper half follows a second bone. */
function limb(scene, material) {
  const mesh = Object.assign(
    B.CreateCylinder('limb', { height: 1, diameter: 0.3, subdivisions: 4 }),
    { material },
  );
  const heights = mesh.getVerticesData('position').filter((_, i) => i % 3 === 1);
  withVertices(mesh, 'matricesIndices', () => [0, 1, 0, 0]);
  withVertices(mesh, 'matricesWeights', (i) => [0.5 - heights[i], 0.5 + heights[i], 0, 0]);
  mesh.skeleton = new B.Skeleton('bones', `s${count++}`, scene);
  const root = new B.Bone(`b${count++}`, mesh.skeleton, null, B.Matrix.RotationY(0.5));
  const elbow = new B.Bone(`b${count++}`, mesh.skeleton, root, B.Matrix.Translation(0, 0.1, 0.2));
  return { mesh, elbow };
}

function animations(scene) {
  const material = standard({
    diffuseTexture: texture('color.png'),
    specularColor: color(0, 0, 0),
  });
  const moved = (...curves) => box({ material, animations: curves });
  const bent = B.Matrix.RotationYawPitchRoll(0, 0.8, 0.9).setTranslationFromFloats(0, 0.1, 0.3);
  const [own, linked] = [limb(scene, material), limb(scene, material)];
  own.elbow.animations = [curve('_matrix', 'MATRIX', bent, bent)];
  const leader = make(B.TransformNode, { rotationQuaternion: B.Quaternion.Identity() });
  linked.elbow.linkTransformNode(leader);
  linked.mesh.scaling.x = -1;
  const turn = B.Quaternion.RotationYawPitchRoll(0.5, 1, 2);
  leader.animations = [curve('rotationQuaternion', 'QUATERNION', B.Quaternion.Identity(), turn)];
  const morphed = box({ material, morphTargetManager: new B.MorphTargetManager(scene) });
  const targets = [0, 1].map((axis) => {
    const target = make(B.MorphTarget, {}, 0.5);
    const stretch = (value, i) => (i % 3 === 1 + axis ? 2.5 * value + 0.2 : value);
    target.setPositions(morphed.getVerticesData('position').map(stretch));
    morphed.morphTargetManager.addTarget(target);
    return target;
  });
  targets[0].animations = [curve('influence', 'FLOAT', 0, 2)];
  stage(scene, [
    moved(curve('rotation.y', 'FLOAT', 0, 9), curve('rotation.z', 'FLOAT', 1, 0, 1)),
    moved(curve('scaling', 'VECTOR3', vector(1, 1, 1), vector(0.5, 4, 1))),
    ...[own.mesh, linked.mesh, morphed],
  ]);
  moved(curve('position', 'VECTOR3', vector(0, 0, 0), vector(2, -2, -3)));
}

export const scenes = {
  standardMaterials,
  pbrMaterials,
  hierarchy,
  rightHanded,
  lights,
  skybox,
  animations,
};
