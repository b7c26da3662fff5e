// Times loading 50 MB .babylon files: `iblkit info` as a whole process, beside Babylon.js in
// headless Chromium, which is handed the text already in memory and draws nothing.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { iblkit, scratchFolder, startBrowser } from '../../tests/browser/harness.js';

const BYTES = 50e6;
const RUNS = 3;

/** A rippled square of `side` x `side` vertices, with four decimals as exporters write them. */
function sheet(side, number) {
  const mesh = { positions: [], normals: [], uvs: [], indices: [] };
  const add = (list, ...values) => list.push(...values.map((value) => +value.toFixed(4)));
  for (let i = 0; i < side * side; i++) {
    const [u, v] = [(i % side) / side, Math.floor(i / side) / side];
    const phase = 9 * u + 5 * v + number;
    add(mesh.positions, 10 * u, Math.sin(phase), 10 * v);
    add(mesh.normals, -0.6 * Math.cos(phase), 0.7, -0.3 * Math.cos(phase));
    add(mesh.uvs, u, v);
    if (i % side > 0 && i >= side)
      mesh.indices.push(i, i - 1, i - side, i - side, i - 1, i - side - 1);
  }
  const place = { position: [number, 0, 0], rotation: [0, number, 0], scaling: [1, 1, 1] };
  const shown = { materialId: 'grey', isEnabled: true, isVisible: true };
  return JSON.stringify({ name: `m${number}`, id: `m${number}`, ...place, ...shown, ...mesh });
}

function sceneText(side) {
  const meshes = [];
  for (let size = 0; size < BYTES; size += meshes.at(-1).length)
    meshes.push(sheet(side, meshes.length));
  return `{"materials":[{"id":"grey","name":"grey"}],"meshes":[${meshes}]}`;
}

async function loadInBabylon(url) {
  const B = globalThis.BABYLON;
  const source = `data:${await (await fetch(url)).text()}`;
  const engine = new B.NullEngine();
  const started = performance.now();
  const scene = await B.LoadSceneAsync(source, engine, { pluginExtension: '.babylon' });
  const milliseconds = performance.now() - started;
  const triangles = scene.meshes.reduce((sum, mesh) => sum + mesh.getTotalIndices() / 3, 0);
  engine.dispose();
  return { milliseconds, triangles };
}

function loadInIblkit(file) {
  const started = performance.now();
  const { triangles } = JSON.parse(iblkit('info', file, '--json'));
  return { milliseconds: performance.now() - started, triangles };
}

const scratch = scratchFolder();
const browser = await startBrowser({ scratch });
const page = await browser.open('/', { scripts: ['/node_modules/babylonjs/babylon.js'] });
console.log('50 MB .babylon         triangles  iblkit  Babylon.js  ratio');
for (const [name, side] of Object.entries({ 'a few large meshes': 200, 'many small meshes': 10 })) {
  const file = path.join(scratch, 'scene.babylon');
  writeFileSync(file, sceneText(side));
  let [ours, theirs, triangles] = [Infinity, Infinity, 0];
  for (let run = 0; run < RUNS; run++) {
    const loads = [
      loadInIblkit(file),
      await page.evaluate(loadInBabylon, '/scratch/scene.babylon'),
    ];
    triangles = loads[0].triangles;
    if (triangles !== loads[1].triangles) throw new Error('the two loaded different scenes');
    ours = Math.min(ours, loads[0].milliseconds);
    theirs = Math.min(theirs, loads[1].milliseconds);
  }
  const times = `${ours.toFixed(0).padStart(4)} ms  ${theirs.toFixed(0).padStart(7)} ms`;
  console.log(
    `${name.padEnd(22)} ${String(triangles).padStart(9)} ${times} ${(theirs / ours).toFixed(1).padStart(5)}x`,
  );
}
await browser.close();
