/** The drop page's worker, with the module inside it so that the page is one file. */
import moduleBytes from 'iblkit.wasm';
import { createBaker } from '../package/src/baker.js';
import { serve } from '../package/src/remote.js';

serve(createBaker(() => WebAssembly.compile(moduleBytes)));
