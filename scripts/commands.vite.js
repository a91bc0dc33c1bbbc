// The commands that people wait for are bundled from the compiled code. Loaded file by file, zod
// and every feature's schemas would take longer than the commands themselves.
import { defineConfig } from 'vite';

const compiled = (path) => `dist/apps/cli/src/${path}.js`;

export default defineConfig({
  logLevel: 'warn',
  ssr: {
    noExternal: [
      'zod',
      'jsonc-parser',
      'json-canonicalize',
      '@scure/base',
      'fraction.js',
      /^@lezer/,
    ],
  },
  build: {
    ssr: true,
    target: 'node20',
    outDir: 'dist/bundled',
    license: { fileName: 'LICENSES.md' },
    rolldownOptions: {
      input: {
        check: compiled('check/commands'),
        verify: compiled('verify/verify'),
        everyday: compiled('everyday/actions'),
      },
      external: ['#chain', '#platform', /^#harness/],
      treeshake: { moduleSideEffects: false },
      output: { chunkFileNames: '[name]-[hash].js' },
    },
  },
});
