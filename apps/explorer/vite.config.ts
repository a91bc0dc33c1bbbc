import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { brotliCompress, constants, gzip } from 'node:zlib';
import { defineConfig, type Plugin } from 'vite';

const pathOf = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));

/** The server sends these copies as they are, and spends no time compressing. */
const precompress: Plugin = {
  name: 'precompress',
  async writeBundle({ dir = '' }, bundle) {
    const params = { [constants.BROTLI_PARAM_QUALITY]: 10 };
    const assets = Object.values(bundle).filter(({ fileName }) => fileName.startsWith('assets/'));
    await Promise.all(
      assets.map(async (asset) => {
        const path = join(dir, asset.fileName);
        const bytes = asset.type === 'chunk' ? asset.code : asset.source;
        await writeFile(`${path}.br`, await promisify(brotliCompress)(bytes, { params }));
        await writeFile(`${path}.gz`, await promisify(gzip)(bytes, { level: 9 }));
      }),
    );
  },
};

export default defineConfig({
  base: './',
  plugins: [precompress],
  resolve: {
    alias: {
      '#primitives': pathOf('../../libs/proof/src/primitives.portable.ts'),
      '#proof': pathOf('../../libs/proof/src/index.ts'),
      '#repid': pathOf('../../libs/repid/src/index.ts'),
      '#schemas': pathOf('../../libs/schemas/src/index.ts'),
    },
  },
  build: {
    outDir: pathOf('../../dist/explorer'),
    emptyOutDir: true,
    // The content security policy allows no data: URL.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    chunkSizeWarningLimit: 600,
    license: { fileName: 'licenses.md' },
    rolldownOptions: {
      checks: { moduleLevelDirective: false },
      // Or one constant from a library would bring every schema, and zod.
      treeshake: {
        moduleSideEffects: [{ test: /[\\/]libs[\\/]\w+[\\/]src[\\/]/, sideEffects: false }],
      },
    },
  },
});
