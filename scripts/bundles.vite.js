// The commands are bundled from the compiled code, with the packages that they use. Loaded file by
// file, those would take longer than most commands do, and half of the server's start.
import { defineConfig } from 'vite';

/** Paths under apps/cli/src, which are imported as `#bundled/<path>`. */
const commands = (paths) =>
  Object.fromEntries(paths.map((path) => [path, `dist/apps/cli/src/${path}.js`]));

const WITHOUT_DATABASE = commands([
  'audit/audit',
  'chain/reclaim',
  'chain/reconcile',
  'chain/verify-feedback',
  'check/commands',
  'check/compare',
  'check/eval/evaluate',
  'everyday/actions',
  'everyday/mcp',
  'listen',
  'new-key',
  'okf/stamp',
  'okf/status',
  'repid/simulate',
  'repid/verify',
  'verify/verify',
]);

const WITH_DATABASE = commands([
  'backup',
  'chain/deploy',
  'chain/doctor',
  'demo/demo',
  'doctor/doctor',
  'doctor/worker-health',
  'operate',
  'serve',
]);

/** The server starts these by file name, and looks for them beside its own code. */
const SANDBOX = {
  child: 'dist/libs/checks/src/sandbox/child.js',
  watchdog: 'dist/libs/checks/src/sandbox/watchdog.js',
  'checker-jobs': 'dist/libs/checks/src/checker-jobs.js',
  'concept-jobs': 'dist/libs/okf/src/concept-jobs.js',
};

/** These read files from their own folders. */
const UNBUNDLED = [
  '@electric-sql/pglite',
  '@fastify/swagger-ui',
  'fs-native-extensions',
  'pdfjs-dist',
];

const bundle = (name, { isFirst = false, output, ...options }) => ({
  consumer: 'server',
  resolve: { noExternal: true, external: UNBUNDLED },
  build: {
    target: 'node20',
    outDir: 'dist/bundled',
    emptyOutDir: isFirst,
    license: { fileName: `LICENSES-${name}.md` },
    rolldownOptions: {
      ...options,
      checks: { ineffectiveDynamicImport: false },
      // It would have one command load another's entry, and it cannot handle an index that is
      // imported both at once and on first use, as #repid is.
      experimental: { chunkOptimization: false },
      output: { ...output, chunkFileNames: `${name}-[name]-[hash].js` },
    },
  },
});

export default defineConfig({
  logLevel: 'warn',
  environments: {
    light: bundle('light', {
      isFirst: true,
      input: { ...WITHOUT_DATABASE, ...SANDBOX },
      // Or else the libraries' indexes would bring Nest, TypeORM and BullMQ with them.
      treeshake: { moduleSideEffects: [{ test: /^(?!.*node_modules)/, sideEffects: false }] },
    }),
    // Nest and TypeORM go by the names of classes.
    server: bundle('server', { input: WITH_DATABASE, output: { keepNames: true } }),
  },
  builder: {
    async buildApp(builder) {
      await builder.build(builder.environments.light);
      await builder.build(builder.environments.server);
    },
  },
});
