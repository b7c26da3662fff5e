// The engines under test, and the ways in which each loads a bake.
//
// toWorld: where the engine's own loader, or its own tool, puts a panorama's middle column and right.
// levelGrey: the colour of the metal that shows which level is read, if not white.
// faceSize: the texels across a face, where a level's size does not give them.
// ownTool: for an engine that loads no panorama, the command that bakes one into a folder.
// fromGltf: where its importer puts a direction of a glTF file, if it moves it.
// section: the heading in docs/engines.md whose code does the loading, after `edits`.
// readsAt: the material roughness that reads a level of this roughness, if they differ.
// readsLevel: whether some material roughness reads that level alone.
const packages = '/node_modules';

const threeImports = (name) => ({
  three: `${packages}/${name}/build/three.module.js`,
  'three/addons/': `${packages}/${name}/examples/jsm/`,
});

// Babylon's rule puts roughness 1 between two levels, unless the chain ends there.
const babylonFiles = { target: 'babylon', readsLevel: (roughness) => roughness < 1 };
const babylonReadsAt = (roughness) => Math.sqrt(roughness ** 2 - 0.0005); // its shaders add this
// The loaders project a .dds's harmonics themselves, with no window.
const dds = { ...babylonFiles, name: '.dds', flags: ['--dds', '--window=off'] };
const small = { name: 'size 64', flags: ['--size=64'] }; // where chains and blocks differ

export const engines = [
  {
    name: 'Babylon.js',
    driver: 'babylon',
    scripts: [`${packages}/babylonjs/babylon.js`, `${packages}/babylonjs-loaders/babylonjs.loaders.js`],
    toWorld: ([x, y, z]) => [z, y, x],
    fromGltf: ([x, y, z]) => [-x, y, z],
    readsAt: babylonReadsAt,
    ownLoaderTolerance: 0.04, // it samples texels at their corners
    ways: [
      { ...babylonFiles, name: '.env', section: 'Babylon.js' },
      { ...babylonFiles, name: 'WebP .env', section: 'Babylon.js', flags: ['--webp'] },
      { ...babylonFiles, ...small, section: 'Babylon.js' },
      { ...dds, section: 'Babylon.js', edits: { 'babylon.env': 'babylon.dds' } },
      { name: '.glb', target: 'gltf-ext', section: 'glTF extension in Babylon.js' },
    ],
  },
  {
    name: 'Babylon Lite',
    driver: 'lite',
    imports: { '@babylonjs/lite': `${packages}/@babylonjs/lite/dist/index.js` },
    toWorld: ([x, y, z]) => [z, y, x],
    fromGltf: ([x, y, z]) => [-x, y, z],
    readsAt: babylonReadsAt,
    blendsToDiffuse: true, // by the square of the roughness
    ownLoaderTolerance: 0.04,
    ways: [
      { ...babylonFiles, name: '.env', section: 'Babylon Lite' },
      { ...babylonFiles, name: 'WebP .env', section: 'Babylon Lite', flags: ['--webp'] },
      { ...dds, section: 'Babylon Lite', edits: { 'babylon.env': 'babylon.dds', loadEnv: 'loadDdsEnv' } },
      { name: '.glb', target: 'gltf-ext', section: 'glTF extension in Babylon Lite' },
    ],
  },
  {
    name: 'three.js r188',
    driver: 'three',
    imports: threeImports('three'),
    toWorld: (direction) => direction,
    ownLoaderTolerance: 0.02,
    ways: [
      { name: 'half floats', target: 'three', section: 'three.js r187 and later' },
      { name: 'floats', target: 'three', section: 'three.js r187 and later', flags: ['--format=rgba32f'] },
      { ...small, target: 'three', section: 'three.js r187 and later' },
    ],
  },
  {
    name: 'three.js r186',
    driver: 'three',
    imports: threeImports('three-r186'),
    toWorld: (direction) => direction,
    levelGrey: 0.1, // a bright metal adds diffuse light, for multiple scattering
    faceSize: (size) => Math.max(size, 16) - 2,
    ownLoaderTolerance: 0.03, // it chains GGX passes
    ways: [
      { name: '.hdr', target: 'three-atlas', section: 'three.js up to r186' },
      { ...small, target: 'three-atlas', section: 'three.js up to r186' },
      {
        name: '.exr',
        target: 'three-atlas',
        section: 'three.js up to r186',
        flags: ['--format=rgba16f'],
        edits: { '.hdr': '.exr', HDRLoader: 'EXRLoader' },
      },
    ],
  },
  {
    name: 'Filament',
    driver: 'filament',
    scripts: [`${packages}/filament/filament.js`],
    imports: threeImports('three'), // for a sphere's mesh
    toWorld: ([x, y, z]) => [-z, y, x],
    drawsSkybox: true,
    ownTool: ['cmgen', '--quiet', '--size=64', '--format=ktx', '--sh-window=no', '--deploy'],
    tolerance: 0.02, // blue has five bits of mantissa, and the canvas eight
    ownLoaderTolerance: 0.03,
    ways: [
      { name: 'packed floats', target: 'filament', section: 'Filament' },
      { ...small, target: 'filament', section: 'Filament' },
      { name: 'half floats', target: 'filament', section: 'Filament', flags: ['--format=rgba16f'] },
    ],
  },
];
