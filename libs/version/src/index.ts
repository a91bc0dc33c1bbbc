import { createRequire } from 'node:module';

export const { version: VERSION } = createRequire(import.meta.url)('counterfoil/package.json') as {
  version: string;
};
