import * as baker from './index.js';
import { serve } from './remote.js';

serve(baker);
