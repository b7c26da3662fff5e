/** Bakes in a browser's worker, so that the page stays responsive. */
import { connect } from './remote.js';
import type { WorkerBaker } from './remote.js';

export type { WorkerBaker };

export function startWorker(): WorkerBaker {
  return connect(new Worker(new URL('./worker-main.js', import.meta.url), { type: 'module' }));
}
