/** Both ends of the calls from a page to a baker in a worker. */
import type { Baker, CommonOptions, Source } from './types.js';

interface Call {
  id: number;
  method: keyof Baker;
  parameters: unknown[];
}

type Reply = { id: number } & (
  | { progress: [string, number] }
  | { result: unknown }
  | { error: Error }
);

interface Waiting {
  resolve(result: unknown): void;
  reject(error: Error): void;
  onProgress: CommonOptions['onProgress'];
}

export interface WorkerBaker extends Baker {
  /** Stops the worker at once. Calls in progress, and any later ones, reject. */
  terminate(): void;
}

function buffersIn(value: unknown): ArrayBufferLike[] {
  if (ArrayBuffer.isView(value)) return [value.buffer];
  return typeof value === 'object' && value ? Object.values(value).flatMap(buffersIn) : [];
}

/** Runs in the worker. */
export function serve(baker: Baker): void {
  const reply = (message: Reply) => postMessage(message, { transfer: buffersIn(message) });
  addEventListener('message', ({ data: { id, method, parameters } }: MessageEvent<Call>) => {
    const onProgress = (...progress: [string, number]) => reply({ id, progress });
    const call = baker[method] as (first: unknown, options: CommonOptions) => Promise<unknown>;
    call(parameters[0], { ...(parameters[1] as CommonOptions), onProgress }).then(
      (result) => reply({ id, result }),
      (error: Error) => reply({ id, error }),
    );
  });
}

/** Runs in the page. */
export function connect(worker: Worker): WorkerBaker {
  const waiting = new Map<number, Waiting>();
  let nextId = 0;
  let stopped: Error | undefined;

  const stop = (reason: string) => {
    worker.terminate();
    stopped = new Error(reason);
    for (const call of waiting.values()) call.reject(stopped);
    waiting.clear();
  };
  worker.addEventListener('error', (event) => stop(event.message || 'the worker could not start'));
  worker.addEventListener('message', ({ data }: MessageEvent<Reply>) => {
    const call = waiting.get(data.id);
    if ('progress' in data) return call?.onProgress?.(...data.progress);
    waiting.delete(data.id);
    if ('error' in data) call?.reject(data.error);
    else call?.resolve(data.result);
  });

  function send<Result>(method: keyof Baker, first?: Source | number, options: CommonOptions = {}) {
    const { onProgress, ...plain } = options;
    return new Promise<Result>((resolve, reject) => {
      if (stopped) throw stopped;
      const id = nextId++;
      worker.postMessage({ id, method, parameters: [first, plain] });
      waiting.set(id, { resolve, reject, onProgress });
    });
  }
  return {
    prefilter: (source, options) => send('prefilter', source, options),
    bake: (source, options) => send('bake', source, options),
    splitSum: (size) => send('splitSum', size),
    terminate: () => stop('the worker was terminated'),
  };
}
