/** One run of the WebAssembly module. bridge.c is the other half. */
import type { CommonOptions, Level, Rgb, Summary } from './types.js';

type Pointer = number;

interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  start(): Pointer;
  allocate(job: Pointer, size: number): Pointer;
  set_edits(job: Pointer, layout: number, rotate: number, exposure: number, clamp: number): void;
  open_file(job: Pointer, bytes: Pointer, size: number): void;
  open_pixels(job: Pointer, pixels: Pointer, width: number, height: number, channels: number): void;
  set_output(job: Pointer, size: number, encoding: Pointer, unwindowed: number): void;
  add_target(job: Pointer, name: Pointer): void;
  prefilter(job: Pointer, lobe: number, roughness: Pointer, count: number, container: Pointer): void;
  bake(job: Pointer, dds: number): void;
  split_sum(job: Pointer, size: number): void;
}

/** What the module has handed over. */
export interface Results {
  summary: Summary;
  levels: Level<ArrayBuffer>[];
  sh: Rgb[];
  polynomial: Rgb[];
  files: Record<string, Uint8Array<ArrayBuffer>>;
}

export interface Run {
  exports: Exports;
  job: Pointer;
  results: Results;
  /** Copy into the module's memory. */
  putArray(array: Uint8Array | Float32Array): Pointer;
  putText(text?: string): Pointer;
}

/**
 * Each run has an instance of its own. WebAssembly memory never shrinks, so this is what gives a
 * large bake's memory back, and it lets a failure simply throw through the C code.
 */
export async function startRun(
  module: WebAssembly.Module,
  onProgress?: CommonOptions['onProgress'],
): Promise<Run> {
  const memory = () => new Uint8Array(exports.memory.buffer);
  const copy = (at: Pointer, size: number) => memory().slice(at, at + size);
  const text = (at: Pointer) => new TextDecoder().decode(copy(at, memory().indexOf(0, at) - at));
  const triples = (at: Pointer, count: number) =>
    Array.from({ length: count }, (_, i) => [...new Float32Array(copy(at + 12 * i, 12).buffer)] as Rgb);

  const summary: Summary = { mean: [0, 0, 0], max: [0, 0, 0], replaced: 0 };
  const results: Results = { summary, levels: [], sh: [], polynomial: [], files: {} };
  const host = {
    fail(message: Pointer) {
      throw new Error(text(message));
    },
    progress(stage: Pointer, fraction: number) {
      onProgress?.(text(stage), fraction);
    },
    take_summary(mean: Pointer, max: Pointer, replaced: number) {
      results.summary = { mean: triples(mean, 1)[0], max: triples(max, 1)[0], replaced };
    },
    take_harmonics(sh: Pointer, polynomial: Pointer) {
      Object.assign(results, { sh: triples(sh, 9), polynomial: triples(polynomial, 9) });
    },
    take_level(size: number, roughness: number, texels: Pointer, bytes: number) {
      results.levels.push({ size, roughness, data: copy(texels, bytes).buffer });
    },
    take_file(name: Pointer, bytes: Pointer, size: number) {
      results.files[text(name)] = copy(bytes, size);
    },
  };
  const instance = await WebAssembly.instantiate(module, { host });
  const exports = instance.exports as unknown as Exports;
  exports._initialize();
  const job = exports.start();

  const putArray = ({ buffer, byteOffset, byteLength }: Uint8Array | Float32Array) => {
    const at = exports.allocate(job, byteLength);
    memory().set(new Uint8Array(buffer, byteOffset, byteLength), at);
    return at;
  };
  const putText = (value?: string) =>
    value === undefined ? 0 : putArray(new TextEncoder().encode(`${value}\0`));
  return { exports, job, results, putArray, putText };
}
