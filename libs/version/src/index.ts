import { createRequire } from 'node:module';
import { join } from 'node:path';

const require = createRequire(import.meta.url);
const MANIFEST = 'counterfoil/package.json';

export const { version: VERSION } = require(MANIFEST) as { version: string };

/** The path of something that `npm run build` made, wherever a bundle has put the caller. */
export const builtFile = (path: string) => join(require.resolve(MANIFEST), '../dist', path);
