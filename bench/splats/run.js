// Loads a million generated splats in each format, beside splat-transform. Each reader runs in a
// fresh process, and is timed from inside it. Usage: node run.js BUILD [NAME...]
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const [build, ...chosen] = process.argv.slice(2);
const count = 1e6;
const runs = Number(process.env.RUNS ?? 3);
const degrees = (process.env.DEGREES ?? '0 3').split(' ');
const names = chosen.length ? chosen
  : ['standard.ply', 'packed.compressed.ply', 'plain.splat', 'v2.sog', 'v3.sog', 'v3.spz', 'v4.spz'];
const peer = fileURLToPath(new URL('time-splat-transform.js', import.meta.url));

function fastest(program, ...operands) {
  const results = Array.from({ length: runs }, () => JSON.parse(execFileSync(program, operands)));
  if (results.some((result) => result.count !== count)) throw new Error(`${operands}: wrong count`);
  return results.reduce((best, result) => (result.seconds < best.seconds ? result : best));
}

console.log('| File | SH degree | MB | iblkit, ms | splat-transform, ms | Ratio | Peak / decoded |');
console.log('|---|---|---|---|---|---|---|');
for (const degree of degrees) {
  const folder = join(build, 'bench', 'splats', `degree-${degree}`);
  const wanted = names.filter((name) => degree === '0' || !name.endsWith('.splat'));
  const missing = wanted.filter((name) => !existsSync(join(folder, name)));
  mkdirSync(folder, { recursive: true });
  if (missing.length) {
    execFileSync(join(build, 'tests', 'write_captures'), [`${count}`, degree, folder, ...missing]);
  }
  for (const name of wanted) {
    const path = join(folder, name);
    const ours = fastest(join(build, 'tests', 'read_splats'), path);
    const theirs = fastest(process.execPath, peer, path);
    const decodedBytes = 4 * count * (14 + 3 * ours.harmonics);
    const cells = [name, degree, (statSync(path).size / 1e6).toFixed(0),
      (ours.seconds * 1e3).toFixed(0), (theirs.seconds * 1e3).toFixed(0),
      `${(theirs.seconds / ours.seconds).toFixed(1)}x`, (ours.peakBytes / decodedBytes).toFixed(2)];
    console.log(`| ${cells.join(' | ')} |`);
  }
}
