/** Checks the arguments that C cannot, and shapes the results. All lighting is done in C. */
import { startRun } from './bridge.js';
import type { Run } from './bridge.js';
import type { BakeOptions, Baker, Layout, Lobe, Pixels, PrefilterOptions } from './types.js';
import type { CommonOptions, Source, TexelArrays } from './types.js';

/** The values of ibl_layout and ibl_lobe. */
const LAYOUTS: Record<Layout, number> = {
  panorama: 2,
  cube: 3,
  octahedral: 4,
  'horizontal-cross': 5,
  'vertical-cross': 6,
  'horizontal-strip': 7,
  'vertical-strip': 8,
};
const LOBES: Record<Lobe, number> = { ggx: 0, charlie: 1, lambert: 2 };
const UNWINDOWED = { auto: 0, off: 1 };
const TEXEL_ARRAYS = { rgba32f: Float32Array, rgba16f: Uint16Array };

function choose<Value>(what: string, choices: Record<string, Value>, name: string): Value {
  if (Object.hasOwn(choices, name)) return choices[name];
  throw new RangeError(`unknown ${what} '${name}': expected ${Object.keys(choices).join(', ')}`);
}

/** WebAssembly would silently wrap or truncate anything else. */
function count(what: string, value: number): number {
  if (Number.isInteger(value) && value > 0 && value < 2 ** 31) return value;
  throw new RangeError(`the ${what} must be a positive whole number, not ${value}`);
}

function openPixels(run: Run, { width, height, data }: Pixels): void {
  const channels = data.length / (count('width', width) * count('height', height));
  if (channels !== 3 && channels !== 4) {
    throw new RangeError(`${data.length} floats are not ${width} x ${height} RGB or RGBA pixels`);
  }
  run.exports.open_pixels(run.job, run.putArray(data), width, height, channels);
}

function open(run: Run, source: Source): void {
  if (source instanceof ArrayBuffer) {
    open(run, new Uint8Array(source));
  } else if (source instanceof Uint8Array) {
    run.exports.open_file(run.job, run.putArray(source), source.length);
  } else if ((source as Partial<Pixels> | undefined)?.data instanceof Float32Array) {
    openPixels(run, source);
  } else {
    throw new TypeError(
      'the source must be the bytes of an .hdr file, or { width, height, data } with a Float32Array',
    );
  }
}

function prepare(run: Run, source: Source, options: BakeOptions): void {
  const { exports, job, putText } = run;
  const { layout, rotate = 0, exposure = 0, clamp = 0, size, window = 'auto', target = [] } = options;
  exports.set_edits(job, layout ? choose('layout', LAYOUTS, layout) : 0, rotate, exposure, clamp);
  exports.set_output(
    job,
    size === undefined ? 0 : count('size', size),
    putText(options.format),
    choose('window', UNWINDOWED, window),
  );
  for (const name of [target].flat()) exports.add_target(job, putText(name));
  open(run, source);
}

function prefilter<Format extends keyof TexelArrays>(
  run: Run,
  source: Source,
  options: PrefilterOptions<Format>,
) {
  const { lobe = 'ggx', roughness = [], format = 'rgba32f' } = options;
  const Texels = choose('format', TEXEL_ARRAYS, format);
  const fileName = options.file && `levels.${options.file}`;
  prepare(run, source, options);
  run.exports.prefilter(
    run.job,
    choose('lobe', LOBES, lobe),
    run.putArray(Float32Array.from(roughness)),
    roughness.length,
    run.putText(fileName),
  );
  const { summary, sh, polynomial, files } = run.results;
  const levels = run.results.levels.map((level) => ({
    ...level,
    data: new Texels(level.data) as TexelArrays[Format],
  }));
  return { ...summary, levels, sh, polynomial, ...(fileName && { file: files[fileName] }) };
}

function bake(run: Run, source: Source, options: BakeOptions) {
  prepare(run, source, options);
  run.exports.bake(run.job, Number(options.dds === true));
  return { ...run.results.summary, files: run.results.files };
}

function splitSum({ exports, job, results }: Run, size: number) {
  exports.split_sum(job, count('size', size));
  return { width: size, height: size, data: new Float32Array(results.levels[0].data) };
}

/** `compile` is called when the module is first needed, and again if that failed. */
export function createBaker(compile: () => Promise<WebAssembly.Module>): Baker {
  let module: WebAssembly.Module | undefined;
  let idle: Promise<unknown> = Promise.resolve();

  /** Calls take turns, so that a batch never holds more than one instance's memory. */
  function inTurn<Result>(work: (run: Run) => Result, { onProgress }: CommonOptions = {}) {
    const result = idle.then(async () => work(await startRun((module ??= await compile()), onProgress)));
    idle = Promise.allSettled([result]).then(() => undefined);
    return result;
  }
  return {
    prefilter: (source, options = {}) => inTurn((run) => prefilter(run, source, options), options),
    bake: (source, options = {}) => inTurn((run) => bake(run, source, options), options),
    splitSum: (size = 128) => inTurn((run) => splitSum(run, size)),
  };
}
