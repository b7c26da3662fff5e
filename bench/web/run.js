// run.js [PART...] times the installed package. The parts are native, inputs, sizes, calls, three and babylon.
// IN names a 1k panorama to use in place of a generated one.
import { execFileSync } from 'node:child_process';
import { copyFileSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { startBrowser } from '../../tests/browser/harness.js';
import { engines } from '../../tests/engines/engines.js';
import { build, inProject, installed, outdoors, packageImports, project, tarball } from '../../tests/web/project.js';

const usual = inProject('usual.hdr');
copyFileSync(process.env.IN ?? outdoors(1024), usual);

function row(title, ...cells) {
  const texts = cells.map((cell) => (typeof cell === 'number' ? cell.toFixed(1) : cell).padStart(12));
  console.log(title.padEnd(44) + texts.join(''));
}

async function time(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** The two take turns, so that they meet the same machine, and each keeps its best time. */
async function besideNative(title, file, { target = 'gltf', size = 256, format }, turns = 5) {
  const bytes = readFileSync(file);
  const program = path.join(build, 'bench/web/time_native');
  const [ours, theirs] = [[], []];
  for (let turn = 0; turn < turns; turn++) {
    ours.push(await time(() => installed.bake(bytes, { target, size, format })));
    const printed = execFileSync(program, [file, target, String(size), format ?? '']);
    theirs.push(Number(printed));
  }
  const [wasm, native] = [Math.min(...ours), Math.min(...theirs)];
  row(title, wasm, native, `${(wasm / native).toFixed(2)}x`);
}

const heading = (title) => row(`\n${title}`.padEnd(45), 'wasm ms', 'native ms', 'ratio');

async function besideEngines(family) {
  row("\nFrom a 1k file's bytes to a 256 texture in Chromium".padEnd(45), 'ms');
  const browser = await startBrowser({ project });
  for (const engine of engines.filter(({ driver }) => driver === family)) {
    const page = await browser.open('/', { ...engine, imports: { ...engine.imports, ...packageImports } });
    const race = async (driver) => (await import(`/bench/web/${driver}.js`)).race('/project/usual.hdr');
    const { peer, ours, theirs } = await page.evaluate(race, engine.driver);
    row(`${engine.name}: iblkit`, ours);
    row(`${engine.name}: ${peer}`, theirs, `${(theirs / ours).toFixed(1)}x`);
    await page.close();
  }
  await browser.close();
  console.log("The engines' own filters run on SwiftShader, a software GPU; a real GPU is far quicker.");
}

const parts = {
  async native() {
    row('The package, gzipped, in kB', statSync(tarball).size / 1000);
    row('The first bake, compiling included, in ms', await time(() => installed.bake(readFileSync(usual))));
    heading('1k to 256 on one thread, for');
    for (const target of ['gltf', 'filament', 'babylon', 'three', 'three-atlas', 'bevy', 'opengl', 'gltf-ext']) {
      await besideNative(target, usual, { target }, 9);
    }
  },

  async inputs() {
    heading('To 256 for filament, from');
    for (const width of [128, 2048, 8192, 16384]) {
      await besideNative(`${width} x ${width / 2}`, outdoors(width), { target: 'filament' }, 2);
    }
  },

  async sizes() {
    heading('1k for bevy, to');
    for (const size of [16, 64, 1024, 2048]) await besideNative(`${size}`, usual, { target: 'bevy', size }, 2);
    for (const format of ['rgba16f', 'rgba32f', 'r11g11b10f', 'bc6h']) {
      await besideNative(`256 as ${format}`, usual, { target: 'bevy', format }, 2);
    }
  },

  async calls() {
    row('\nprefilter() to 256, of'.padEnd(45), 'wasm ms');
    const bytes = readFileSync(usual);
    const noise = (width, height, lit) => {
      const data = Float32Array.from({ length: 3 * width * height }, () => (Math.random() < lit ? 500 : 0.1));
      return { width, height, data };
    };
    const cases = [
      ['a 1k file', bytes],
      ['the same, turned', bytes, { rotate: 17 }],
      ['the same, with Charlie', bytes, { lobe: 'charlie' }],
      ['the same, with Lambert', bytes, { lobe: 'lambert' }],
      ['a 64 x 32 panorama', noise(64, 32, 0)],
      ['a 1k panorama of floats', noise(1024, 512, 0)],
      ['the same, with 3000 small lights', noise(1024, 512, 0.002)],
      ['a 300 cube', noise(300, 1800, 0)],
      ['a 256 cross', noise(1024, 768, 0)],
      ['a 768 octahedral map', noise(768, 768, 0), { layout: 'octahedral' }],
    ];
    for (const [title, source, options] of cases) {
      const once = () => time(() => installed.prefilter(source, options));
      row(title, Math.min(await once(), await once()));
    }
    const small = readFileSync(outdoors(128));
    const batch = () => Promise.all(Array.from({ length: 200 }, () => installed.prefilter(small, { size: 16 })));
    row('200 small files to 16, asked for at once', await time(batch));
    row('splitSum(512)', await time(() => installed.splitSum(512)));
  },

  three: () => besideEngines('three'),
  babylon: () => besideEngines('babylon'),
};

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts)) await parts[name]();
