// The installed package in a browser: its worker, and the adapters in the real engines.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { startBrowser } from '../browser/harness.js';
import { DISTANCE, FIELD_OF_VIEW, difference, normalize, scale, trace } from '../engines/camera.js';
import { engines } from '../engines/engines.js';
import { smooth, writePanorama } from '../engines/environments.js';
import { inProject, packageImports, project } from './project.js';

writePanorama(inProject('studio.hdr'), smooth, 256);
const browser = await startBrowser({ project });
after(() => browser.close());

const FETCH = "const hdr = await (await fetch('/project/studio.hdr')).arrayBuffer();";
writeFileSync(
  inProject('three.js'),
  `import { lightScene } from 'iblkit/three';
  import { startWorker } from 'iblkit/worker';
  ${FETCH}
  export default ({ scene }) => lightScene(scene, hdr, { size: 64, baker: startWorker() });`,
);
writeFileSync(
  inProject('babylon.js'),
  `import { lightScene } from 'iblkit/babylon';
  ${FETCH}
  export default ({ scene }) => lightScene(BABYLON, scene, hdr, { size: 64 });`,
);

for (const engine of engines.filter(({ driver }) => ['three', 'babylon'].includes(driver))) {
  test(`${engine.name}: a mirror and a white sphere show the panorama's light`, async (t) => {
    const imports = { ...engine.imports, ...packageImports };
    const page = await browser.open('/', { ...engine, imports });
    const side = normalize([0.5, 0.6, 0.62]);
    const eye = scale(engine.toWorld(side), DISTANCE);
    const shots = [1, 0].map((metallic) => ({ eye, fov: FIELD_OF_VIEW, grey: 1, metallic, roughness: 1 - metallic }));
    const shoot = async ([driver, list]) => {
      const { shoot } = await import(`/tests/engines/drivers/${driver}.js`);
      return JSON.stringify(await shoot((await import(`/project/${driver}.js`)).default, list));
    };
    const [mirror, white] = JSON.parse(await page.evaluate(shoot, [engine.driver, shots]));
    const errors = trace(side).sphere.flatMap(({ pixel, normal, reflected }) => [
      difference(smooth.radiance(reflected), mirror.slice(4 * pixel, 4 * pixel + 3)),
      difference(smooth.irradianceOverPi(normal), white.slice(4 * pixel, 4 * pixel + 3)),
    ]);
    t.diagnostic(`worst of ${errors.length}: ${Math.max(...errors).toFixed(4)}`);
    assert.ok(errors.length > 1000 && Math.max(...errors) < 0.015);
    assert.deepEqual(page.problems, []);
    await page.close();
  });
}

test('a worker gives what the page would, with progress, errors, batches and a way to stop', async () => {
  const page = await browser.open('/', { imports: packageImports });
  const seen = await page.evaluate(async () => {
    const here = await import('iblkit');
    const worker = (await import('iblkit/worker')).startWorker();
    const hdr = await (await fetch('/project/studio.hdr')).arrayBuffer();
    const options = { target: 'babylon', size: 16 };
    const envOf = ({ files }) => files['babylon.env'].join();
    let progress;
    const onProgress = (_, fraction) => (progress = fraction);
    const same = envOf(await worker.bake(hdr, { ...options, onProgress })) === envOf(await here.bake(hdr, options));
    const refusal = await worker.prefilter(hdr.slice(0, 999)).catch((error) => error.message);
    const tiny = { width: 2, height: 1, data: new Float32Array(6) };
    const batch = Array.from({ length: 200 }, () => worker.prefilter(tiny, { size: 1, roughness: [0] }));
    const { length } = await Promise.all(batch);
    const long = worker.bake(hdr, { size: 1024 }).catch((error) => error.message);
    worker.terminate();
    return { same, progress, refusal, length, stopped: await long };
  });
  assert.equal(seen.same, true);
  assert.equal(seen.progress, 1);
  assert.equal(seen.length, 200);
  assert.match(seen.refusal, /truncated/);
  assert.match(seen.stopped, /terminated/);
  assert.deepEqual(page.problems, []);
});
