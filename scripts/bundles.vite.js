// The commands that people wait for are bundled from the compiled code. Loaded file by file, zod
// and every feature's schemas would take longer than the commands themselves, and those that read
// the chain would load Nest, TypeORM and BullMQ through the libraries' indexes.
import { defineConfig } from 'vite';

/** Paths under apps/cli/src, which are imported as `#bundled/<path>`. */
const COMMANDS = [
  'audit/audit',
  'chain/reclaim',
  'chain/reconcile',
  'chain/verify-feedback',
  'check/commands',
  'check/compare',
  'check/eval/evaluate',
  'everyday/actions',
  'listen',
  'okf/stamp',
  'okf/status',
  'repid/simulate',
  'repid/verify',
  'verify/verify',
];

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
      input: Object.fromEntries(COMMANDS.map((path) => [path, `dist/apps/cli/src/${path}.js`])),
      external: [/^#harness/],
      // It cannot handle an index that is imported both at once and on first use, as #repid is.
      experimental: { chunkOptimization: { avoidRedundantChunkLoads: false } },
      treeshake: { moduleSideEffects: false },
      output: { chunkFileNames: '[name]-[hash].js' },
    },
  },
});
