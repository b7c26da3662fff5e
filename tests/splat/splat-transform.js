// Reads splat files with PlayCanvas's splat-transform.
import { open } from 'node:fs/promises';
import {
  createChunkDataPool, getInputFormat, logger, materializeToDataTable, readFile, ReadStream,
} from '@playcanvas/splat-transform';

class FileRange extends ReadStream {
  constructor(file, start, end) {
    super(end - start);
    Object.assign(this, { file, start });
  }

  async pull(target) {
    const length = Math.min(target.length, this.expectedSize - this.bytesRead);
    const { bytesRead } = await this.file.read(target, 0, length, this.start + this.bytesRead);
    this.bytesRead += bytesRead;
    return bytesRead;
  }
}

const fileSystem = {
  async createSource(path) {
    const file = await open(path);
    const { size } = await file.stat();
    const read = (start = 0, end = size) => new FileRange(file, start, Math.min(end, size));
    return { size, seekable: true, read, close: () => file.close() };
  },
};

// Gives what `use` makes of the file's source, which decodes nothing until it is read.
async function withSource(filename, use) {
  logger.setVerbosity('quiet');
  const [source] = await readFile({ filename, inputFormat: getInputFormat(filename), fileSystem });
  const result = await use(source, createChunkDataPool());
  await source.close();
  return result;
}

// The columns of a standard PLY, by name.
export function readColumns(filename) {
  return withSource(filename, async (source, pool) => {
    const { columns } = await materializeToDataTable(source, pool);
    return Object.fromEntries(columns.map(({ name, data }) => [name, data]));
  });
}

// Its fastest way: decodes every splat into buffers that it reuses, and keeps none.
export function decodeAll(filename) {
  return withSource(filename, async (source, pool) => {
    const { numGaussians, chunkSize, layouts } = source.meta;
    for (let chunkIndex = 0; chunkIndex * chunkSize < numGaussians; chunkIndex++) {
      const count = Math.min(chunkSize, numGaussians - chunkIndex * chunkSize);
      const layers = ['position', 'geometric', 'color'].map(
        (layer) => [layer, pool.acquire(layer, layouts[layer], count)]);
      await source.read({ chunkIndex, ...Object.fromEntries(layers) });
      for (const [, data] of layers) data.release();
    }
    return numGaussians;
  });
}
