// Prints, as JSON, how long splat-transform takes to decode a file, after Node has loaded it.
import { decodeAll } from '../../tests/splat/splat-transform.js';

const start = performance.now();
const count = await decodeAll(process.argv[2]);
console.log(JSON.stringify({ count, seconds: (performance.now() - start) / 1000 }));
