// An empty project with the packed tarball installed in it, as a user would have.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { root, scratchFolder } from '../browser/harness.js';

export const build = process.env.IBLKIT_BUILD ?? path.join(root, 'build');
export const wasmBuild = `${build}-wasm`;
const { version } = JSON.parse(readFileSync(path.join(wasmBuild, 'package/package.json'), 'utf8'));
export const tarball = path.join(wasmBuild, `iblkit-${version}.tgz`);

export const project = scratchFolder();
export const inProject = (name) => path.join(project, name);
writeFileSync(inProject('package.json'), '{ "private": true, "type": "module" }');
execFileSync('npm', ['install', '--offline', '--no-audit', '--no-fund', tarball], { cwd: project });

writeFileSync(inProject('main.js'), "export * from 'iblkit';");
export const installed = await import(pathToFileURL(inProject('main.js')));

/** For a page that has the project at /project/. */
export const packageImports = Object.fromEntries(
  ['worker', 'three', 'babylon', 'index'].map((name) => [
    name === 'index' ? 'iblkit' : `iblkit/${name}`,
    `/project/node_modules/iblkit/dist/${name}.js`,
  ]),
);

/** Writes an outdoor panorama with a sun into the project, and returns its path. */
export function outdoors(width) {
  const file = inProject(`outdoors_${width}.hdr`);
  const program = path.join(build, 'bench/cmgen/make_panorama');
  writeFileSync(file, execFileSync(program, [String(width)], { maxBuffer: Infinity }));
  return file;
}
