// Loads bakes in the real engines, with the lines of docs/engines.md, and checks what they draw.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { after, describe, test } from 'node:test';
import { iblkit, root, scratchFolder, startBrowser } from '../browser/harness.js';
import { DISTANCE, FIELD_OF_VIEW, SIZE, add, difference, normalize, scale, trace } from './camera.js';
import { engines } from './engines.js';
import { smooth, spot, sunny, uniform, writePanorama } from './environments.js';

const scratch = scratchFolder();
const panoramaOf = (name) => path.join(scratch, `${name}.hdr`);
writePanorama(panoramaOf('smooth'), smooth, 512);
writePanorama(panoramaOf('spot'), spot, 1024);
writePanorama(panoramaOf('sunny'), sunny, 512);
writePanorama(panoramaOf('uniform'), uniform, 64);

const browser = await startBrowser({ scratch });
after(() => browser.close());

// Between them, these views put every face of the cube in the picture.
const SIDES = [[-1, 0, 0], normalize([0.5, 0.6, 0.62]), normalize([0.3, -0.6, -0.7])];
const MIRROR = { grey: 1, metallic: 1, roughness: 0 };
const WHITE_DIFFUSE = { grey: 1, metallic: 0, roughness: 1 };
const GREY_METAL = { grey: 0.5, metallic: 1, roughness: 0.6 }; // which depends on the LUT
const TOLERANCE = 0.015;

const fromAllSides = (material) => SIDES.map((side) => ({ side, fov: FIELD_OF_VIEW, ...material }));
const colourAt = (picture, pixel) => picture.slice(4 * pixel, 4 * pixel + 3);
const middleOf = (picture) => colourAt(picture, (SIZE * SIZE - 1) / 2);
const isLit = (picture) => middleOf(picture).some((value) => value > 0.005 && value < 0.98);

function assertPixels(t, shots, pictures, part, expected, tolerance = TOLERANCE) {
  const errors = shots.flatMap(({ side }, i) =>
    trace(side)[part].map((hit) => difference(colourAt(pictures[i], hit.pixel), expected(hit, i))),
  );
  const worst = Math.max(...errors);
  t.diagnostic(`worst of ${errors.length} pixels: ${worst.toFixed(4)}`);
  assert.ok(errors.length > 1000 && worst < tolerance, `pixel ${errors.indexOf(worst)} of ${errors.length} is off by ${worst}`);
}

/** The section's code as a module whose default export loads the bake in `folder`. */
function documentedLoader({ section, edits = {} }, folder) {
  const page = readFileSync(path.join(root, 'docs/engines.md'), 'utf8');
  let code = page.split(`\n## ${section}\n`)[1].match(/```js\n(.*?)```/s)[1];
  for (const [from, to] of Object.entries(edits)) code = code.replaceAll(from, to);
  const lines = code.replace(/(\.\/)?\bout\//g, `/scratch/${folder}/`).split('\n');
  const imports = lines.filter((line) => line.startsWith('import '));
  const body = lines.filter((line) => !imports.includes(line));
  return [...imports, 'export default async ({ scene, engine }) => {', ...body, '};'].join('\n');
}

let bakeCount = 0;

function bake(way, panorama) {
  const folder = `bake${bakeCount++}`;
  const inFolder = (name) => path.join(scratch, folder, name);
  iblkit('bake', panoramaOf(panorama), '-o', inFolder(''), '--for', way.target, ...(way.flags ?? []));
  writeFileSync(inFolder('load.js'), documentedLoader(way, folder));
  const { sh, targets } = JSON.parse(readFileSync(inFolder('manifest.json'), 'utf8'));
  return { url: `/scratch/${folder}/load.js`, sh, sun: targets[way.target].sun, ...targets[way.target].files[0] };
}

/** A probe of an empty level, which therefore sees the panorama in the level's own frame. */
function bakeProbe(way) {
  const folder = `bake${bakeCount++}`;
  const level = path.join(scratch, 'empty.gltf');
  writeFileSync(level, '{"asset": {"version": "2.0"}}');
  const light = ['--at', '0,0,0', '--env', panoramaOf('smooth'), '--size', 128];
  iblkit('probe', level, ...light, '-o', path.join(scratch, folder), '--for', way.target);
  writeFileSync(path.join(scratch, folder, 'load.js'), documentedLoader(way, `${folder}/probe_0000`));
  return `/scratch/${folder}/load.js`;
}

/** The tool names its files after the folder, so they are those that the documented lines load. */
function bakeWithOwnTool({ ownTool: [command, ...flags], ways: [way] }) {
  const folder = `own/${way.target}`;
  execFileSync(command, [...flags, path.join(scratch, folder), panoramaOf('smooth')]);
  writeFileSync(path.join(scratch, folder, 'load.js'), documentedLoader(way, folder));
  return `/scratch/${folder}/load.js`;
}

/** Runs in the page. `url` is a loading module, or a panorama for the engine's own loader. */
async function shootInPage([driverName, url, shots]) {
  const driver = await import(`/tests/engines/drivers/${driverName}.js`);
  const load = url.endsWith('.hdr')
    ? (stage) => driver.loadPanorama(stage, url)
    : (await import(url)).default;
  return JSON.stringify(await driver.shoot(load, shots)); // far quicker than Playwright's encoding
}

/** The middle of a face is a blend of four texels. A lobe narrower than one is averaged over it. */
function middleOfFace(size, roughness, isAveraged) {
  const places = size === 1 ? [0] : isAveraged ? [0.2113, 0.7887] : [0.5]; // in texels; Gauss's rule
  const offsets = places.flatMap((x) => places.map((y) => Math.atan((2 * Math.hypot(x, y)) / size)));
  return scale(add(...offsets.map((offset) => spot.filtered(roughness, offset))), 1 / offsets.length);
}

async function checkLevels(t, engine, way, shoot) {
  const baked = bake(way, 'spot');
  const levels = baked.roughness.slice(1).filter(way.readsLevel ?? (() => true));
  // From close up, because three.js adds the normal's change across a pixel to the roughness.
  const closeUp = { ...MIRROR, grey: engine.levelGrey ?? 1, side: [1, 0, 0], fov: FIELD_OF_VIEW / 100 };
  const shots = levels.map((roughness) => ({ ...closeUp, roughness: engine.readsAt?.(roughness) ?? roughness }));
  const middles = async (url) => (await shoot(url, shots)).map(middleOf);
  const lit = await middles(baked.url);
  const furnace = await middles(bake(way, 'uniform').url); // to divide out the reflectance

  const diffuse = add(baked.sh[0], baked.sh[3], scale(baked.sh[6], -1), baked.sh[8]); // at +X
  assert.ok(levels.length >= 4);
  levels.forEach((roughness, i) => {
    const size = (engine.faceSize ?? Number)(baked.size >> (i + 1));
    const isAveraged = roughness ** 2 < 1 / size;
    const exact = middleOfFace(size, roughness, isAveraged);
    const blend = engine.blendsToDiffuse ? roughness ** 2 : 0;
    const expected = add(scale(exact, 1 - blend), scale(diffuse, blend));
    const seen = lit[i].map((value, c) => (value * uniform.radiance()[c]) / furnace[i][c]);
    const error = difference(seen, expected);
    const step = difference(exact, middleOfFace(size, baked.roughness[i], isAveraged));
    const message = `roughness ${roughness.toFixed(3)} is off by ${(error / step).toFixed(2)} levels`;
    t.diagnostic(message);
    assert.ok(error < 0.15 * step, message);
  });
}

for (const engine of engines) {
  describe(engine.name, () => {
    let page;
    after(() => page?.close());

    async function shoot(url, shots, toWorld = engine.toWorld) {
      page ??= await browser.open('/', engine);
      const placed = shots.map((shot) => ({ ...shot, eye: scale(toWorld(shot.side), DISTANCE) }));
      const pictures = JSON.parse(await page.evaluate(shootInPage, [engine.driver, url, placed]));
      assert.deepEqual(page.problems, []);
      assert.ok(pictures.every(isLit), `a sphere is black or burnt out: ${pictures.map(middleOf).join('; ')}`);
      return pictures;
    }

    // First, because Lite's own filter gives infinities on a page that has drawn many scenes.
    test(`${engine.name}: the picture agrees with its own loader`, async (t) => {
      const shots = [MIRROR, GREY_METAL, WHITE_DIFFUSE].flatMap(fromAllSides);
      const own = await shoot(engine.ownTool ? bakeWithOwnTool(engine) : '/scratch/smooth.hdr', shots);
      const ours = await shoot(bake(engine.ways[0], 'smooth').url, shots);
      const expected = (hit, i) => colourAt(own[i], hit.pixel);
      assertPixels(t, shots, ours, 'sphere', expected, engine.ownLoaderTolerance);
    });

    test(`${engine.name}: the manifest's sun lies where the engine shows it`, () => {
      for (const { target } of engine.ways) {
        const { sun } = bake({ ...engine.ways[0], target, flags: ['--extract-sun', '--size=16'] }, 'sunny');
        const [x, y, z] = engine.toWorld(sunny.direction);
        const expected = [target === 'gltf-ext' ? -x : x, y, z]; // Babylon's importer negates x
        assert.ok(difference(sun.world_direction, expected) < 0.01, target);
      }
    });

    for (const way of engine.ways) {
      test(`${engine.name}, ${way.name}: a mirror shows each direction, unmirrored`, async (t) => {
        const shots = fromAllSides(MIRROR);
        const pictures = await shoot(bake(way, 'smooth').url, shots);
        assertPixels(t, shots, pictures, 'sphere', (hit) => smooth.radiance(hit.reflected), engine.tolerance);
        if (engine.drawsSkybox) assertPixels(t, shots, pictures, 'sky', (hit) => smooth.radiance(hit.ray), engine.tolerance);
      });

      test(`${engine.name}, ${way.name}: a white diffuse sphere shows E / pi`, async (t) => {
        const shots = fromAllSides(WHITE_DIFFUSE);
        const pictures = await shoot(bake(way, 'smooth').url, shots);
        assertPixels(t, shots, pictures, 'sphere', (hit) => smooth.irradianceOverPi(hit.normal));
      });

      test(`${engine.name}, ${way.name}: each roughness reads the level baked for it`, (t) =>
        checkLevels(t, engine, way, shoot));
    }

    for (const way of engine.ways.filter(({ flags }) => !flags)) {
      test(`${engine.name}, ${way.name}: a probe lines up with its level`, async (t) => {
        const shots = [fromAllSides(MIRROR)[1], fromAllSides(WHITE_DIFFUSE)[2]];
        const pictures = await shoot(bakeProbe(way), shots, engine.fromGltf ?? ((side) => side));
        const expected = (hit, i) => (i ? smooth.irradianceOverPi(hit.normal) : smooth.radiance(hit.reflected));
        assertPixels(t, shots, pictures, 'sphere', expected, engine.tolerance);
      });
    }
  });
}
