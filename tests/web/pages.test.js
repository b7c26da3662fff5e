// The viewer and the drop page, opened from disk. SCREENSHOTS names a folder to keep pictures in.
import assert from 'node:assert/strict';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { iblkit, startBrowser } from '../browser/harness.js';
import { difference } from '../engines/camera.js';
import { smooth, writePanorama } from '../engines/environments.js';
import { inProject, outdoors, wasmBuild } from './project.js';

const SCREENS = { desktop: { width: 1280, height: 800 }, phone: { width: 360, height: 740 } };
const source = inProject('smooth.hdr');
writePanorama(source, smooth, 256);
const browser = await startBrowser();
after(() => browser.close());

async function open(t, file, screen = 'desktop') {
  const page = await browser.open('/', { file });
  await page.setViewportSize(SCREENS[screen]);
  t.after(async () => {
    await page.close();
    assert.deepEqual(page.problems, []);
  });
  return page;
}

function view(t, args, screen) {
  iblkit('view', ...args, '-o', inProject('page.html'));
  return open(t, inProject('page.html'), screen);
}

const drawn = (page) => page.waitForSelector('.stage[aria-busy=false]');
const press = (page, name) => page.getByRole('button', { name, exact: true }).click();
const slide = (page, name, value) => page.getByRole('slider', { name }).fill(String(value));
const numbersIn = (text) => text.replaceAll('−', '-').match(/[-+]?\d[\d.e+-]*/g).map(Number);

async function keepPicture(page, name) {
  const folder = process.env.SCREENSHOTS;
  if (folder) await page.screenshot({ path: path.join(folder, `${name}.png`) });
}

/** The inspector's numbers and the canvas's colour, at a fraction of an element's box. */
async function inspect(page, selector, across = 0.5, down = 0.5) {
  const box = await page.locator(selector).first().boundingBox();
  const [x, y] = [box.x + across * box.width, box.y + down * box.height];
  await page.mouse.move(x, y);
  await drawn(page);
  const { fields, colour } = await page.evaluate(
    ([x, y]) => {
      const canvas = document.querySelector('canvas');
      const { left, top } = canvas.getBoundingClientRect();
      const copy = new OffscreenCanvas(1, 1).getContext('2d');
      copy.drawImage(canvas, Math.floor(x - left), Math.floor(y - top), 1, 1, 0, 0, 1, 1);
      const spans = [...document.querySelectorAll('[data-field]')];
      return {
        fields: spans.map((span) => [span.dataset.field, span.lastChild.textContent]),
        colour: [...copy.getImageData(0, 0, 1, 1).data.subarray(0, 3)],
      };
    },
    [x, y],
  );
  return { ...Object.fromEntries(fields.map(([name, text]) => [name, numbersIn(text)])), colour };
}

function assertNear(got, expected, tolerance) {
  assert.ok(difference(got, expected) <= tolerance, `${got} is not ${expected}`);
}

const toSrgb = (rgb) => rgb.map((value) => 255 * (1.055 * Math.min(value, 1) ** (1 / 2.4) - 0.055));
const inspectSky = (page) => inspect(page, '.spheres', 0.03, 0.1);

/** The sky, the harmonics and the Lambert cube are those of `smooth`. */
async function assertShowsSmooth(page, tolerance) {
  const sky = await inspectSky(page);
  assertNear(sky.RGB, smooth.radiance(sky.Direction), tolerance);
  await press(page, 'Diffuse');
  for (const column of [1, 2]) {
    const { RGB, Normal } = await inspect(page, `.diffuse figure:nth-child(${column}) .ball`, 0.7, 0.3);
    assertNear(RGB, smooth.irradianceOverPi(Normal), tolerance);
  }
}

for (const screen of Object.keys(SCREENS)) {
  test(`${screen}: each view shows the known light, and fits the screen`, async (t) => {
    const page = await view(t, [source, '--size', 64], screen);
    await press(page, 'Clipped');
    const sky = await inspectSky(page);
    assertNear(sky.colour, toSrgb(smooth.radiance(sky.Direction)), 3);
    assert.ok(sky.Direction[0] > 0 && sky.Direction[1] > 0 && sky.Direction[2] < 0, 'unmirrored');
    const mirror = await inspect(page, '.hero', 0.6, 0.4);
    assertNear(mirror.colour, toSrgb(smooth.radiance(mirror.Reflects).map((v) => 0.95 * v)), 3);
    await assertShowsSmooth(page, 0.006);

    await press(page, 'Levels');
    for (const [level, roughness] of [0, 0.25, 0.5, 0.75, 1].entries()) {
      await press(page, `Level ${level}`);
      const { RGB, Direction, colour } = await inspect(page, '.large', 0.6, 0.42);
      assertNear(RGB, smooth.filtered('ggx', roughness)(Direction), 0.006);
      assertNear(colour, toSrgb(RGB), 3);
    }
    await press(page, 'LUT');
    const { Scale, Bias, Sheen } = await inspect(page, '.table');
    assertNear([...Scale, ...Bias, ...Sheen], [0.8349, 0.0223, 0.2296], 0.008);

    const rows = page.getByRole('region', { name: 'Energy kept' }).locator('td:last-child');
    assertNear(numbersIn((await rows.allTextContents()).join(' ')), [100, 100, 100, 100, 100], 0.2);
    assertNear(numbersIn(await page.locator('.figures span').nth(1).textContent()), [0.45], 0.002);
    assert.ok((await page.locator('.histogram rect').count()) > 20);

    for (const name of ['Spheres', 'Levels', 'Diffuse', 'LUT']) {
      await press(page, name);
      await drawn(page);
      await keepPicture(page, `${screen}-${name}`);
      const outside = await page.evaluate(() =>
        [...document.querySelectorAll('button, input, .ball, .cross, .table, td, dd, .readout b')]
          .filter((element) => element.getBoundingClientRect().right > innerWidth)
          .map((element) => element.outerHTML),
      );
      assert.deepEqual(outside, []);
    }
  });
}

test('sliders, false colour and orbiting do what they say', async (t) => {
  const page = await view(t, [source, '--size', 64]);
  await press(page, 'Clipped');
  await slide(page, 'Exposure', -1);
  await slide(page, 'Rotation', 90);
  const turned = await inspectSky(page);
  const [x, y, z] = turned.Direction;
  assertNear(turned.colour, toSrgb(smooth.radiance([-z, y, x]).map((value) => value / 2)), 3);

  await slide(page, 'Rotation', 0);
  await slide(page, 'Roughness', 0.75);
  await press(page, 'Rough');
  const rough = await inspectSky(page);
  assertNear(rough.RGB, smooth.filtered('ggx', 0.75)(rough.Direction), 0.01);

  await slide(page, 'Exposure', Math.log2(0.18 / rough.Luminance).toFixed(1));
  await press(page, 'False colour');
  assert.deepEqual((await inspectSky(page)).colour, [138, 142, 138]);

  await page.mouse.down();
  await page.mouse.move(300, 200, { steps: 2 });
  await page.mouse.up();
  assert.ok(difference((await inspectSky(page)).Direction, rough.Direction) > 0.5);

  const withFlag = await view(t, [source, '--size', 64, '--rotate', 90]);
  assertNear((await inspectSky(withFlag)).RGB, turned.RGB, 0.003);
});

test("baked files show their source's light, whatever their frame", async (t) => {
  iblkit('bake', source, '-o', inProject('out'), '--for', 'filament,babylon,three-atlas', '--size', 64);
  for (const name of ['filament_ibl.ktx', 'babylon.env', 'three_atlas.hdr']) {
    await assertShowsSmooth(await view(t, [inProject(`out/${name}`)]), 0.015);
  }
});

test('a sun beyond the range of half floats keeps its value', async (t) => {
  const sunny = outdoors(1024);
  const page = await view(t, [sunny, '--exposure', 10, '--size', 64]);
  const [, mean, peak] = numbersIn(await page.locator('.figures').innerText());
  const [r, g, b] = JSON.parse(iblkit('info', sunny, '--json')).mean;
  assertNear([mean / 1024 / (0.2126 * r + 0.7152 * g + 0.0722 * b)], [1], 0.005);
  assert.ok(peak > 1e6);
});

const AWKWARD_NAME = '<img src=x onerror=alert(1)> "café" &amp; <!--<script>.hdr';

test("a file's name stays text", async (t) => {
  copyFileSync(source, inProject(AWKWARD_NAME));
  const page = await view(t, [inProject(AWKWARD_NAME), '--size', 16]);
  assert.equal(await page.locator('h1').textContent(), AWKWARD_NAME);
  assert.equal(await page.locator('img').count(), 0);
});

for (const screen of Object.keys(SCREENS)) {
  test(`${screen}: a dropped panorama is baked, shown and downloaded`, async (t) => {
    const page = await open(t, path.join(wasmBuild, 'web/drop.html'), screen);
    await keepPicture(page, `${screen}-welcome`);
    const drop = (name, bytes) =>
      page.evaluate(
        ([name, text]) => {
          const dataTransfer = new DataTransfer();
          dataTransfer.items.add(new File([Uint8Array.from(text, (c) => c.charCodeAt(0))], name));
          document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
        },
        [name, bytes.toString('latin1')],
      );
    await drop('cut.hdr', readFileSync(source).subarray(0, 999));
    assert.match(await page.getByRole('alert').textContent(), /cut\.hdr: .*truncated/);

    if (screen === 'phone') await page.setInputFiles('input[type=file]', source);
    else await drop(AWKWARD_NAME, readFileSync(source));
    await drawn(page);
    assert.equal(await page.locator('h1').textContent(), screen === 'phone' ? 'smooth.hdr' : AWKWARD_NAME);

    await page.getByLabel('Engine').selectOption('babylon');
    const link = page.getByRole('link', { name: 'babylon.env' });
    const [download] = await Promise.all([page.waitForEvent('download'), link.click()]);
    await keepPicture(page, `${screen}-drop`);
    writeFileSync(inProject('dropped.env'), readFileSync(await download.path()));
    const found = JSON.parse(iblkit('compare', source, inProject('dropped.env'), '--samples', 6, '--json'));
    assert.equal(found.levels[0].size, 256);
    assert.ok(found.levels.every(({ worst }) => worst < 0.03));
    await assertShowsSmooth(page, 0.006);
  });
}
