// Imports run down this list only, and rightward within a row.
const layers = [
  ['apps/cli', 'apps/api', 'apps/worker'],
  ['libs/trustshell', 'libs/graphql'],
  ['libs/operations', 'libs/webhooks', 'libs/activity', 'libs/okf', 'libs/grants'],
  ['libs/custody', 'libs/purchases', 'libs/checks', 'libs/reputation', 'libs/agents'],
  ['libs/ledger'],
  ['libs/chain'],
  ['libs/platform'],
  ['libs/mcp', 'libs/harness', 'libs/sdk'],
  ['libs/concepts', 'libs/deal', 'libs/verifiers', 'libs/repid', 'libs/outbound', 'libs/screen'],
  ['libs/schemas'],
  ['libs/proof', 'libs/version'],
].flat();

const anyOf = (folders) => `^(${folders.join('|')})/`;
const SERVER_PACKAGES = 'node_modules/(@nestjs|typeorm|pg|bullmq|ioredis|fastify)(/|$)';

const rules = [
  ...layers.slice(1).map((folder, above) => ({
    name: `nothing-above-${folder.replace('/', '-')}`,
    from: { path: anyOf([folder]) },
    to: { path: anyOf(layers.slice(0, above + 1)) },
  })),
  {
    name: 'the-explorer-uses-public-interfaces',
    from: { path: '^apps/explorer/' },
    to: {
      path: '^(apps|libs)/',
      pathNot: anyOf(['apps/explorer', 'libs/(sdk|deal|repid|schemas|proof)']),
    },
  },
  {
    name: 'a-library-is-used-through-its-index',
    from: { path: '^((?:apps|libs)/[^/]+)/' },
    to: {
      path: '^libs/',
      pathNot: [
        '^$1/',
        '/src/index\\.ts$',
        '^libs/harness/src/[^/]+/index\\.ts$',
        '^libs/proof/src/(note|handover)\\.ts$',
      ],
    },
  },
  {
    name: 'no-server-code-in-portable-libraries',
    from: { path: anyOf(layers.slice(layers.indexOf('libs/mcp'))) },
    to: { path: SERVER_PACKAGES },
  },
  {
    name: 'proof-runs-in-a-browser',
    from: { path: '^libs/proof/', pathNot: 'primitives\\.node\\.ts$' },
    to: { dependencyTypes: ['core'] },
  },
  {
    name: 'domain-rules-are-pure',
    from: { path: '/domain/' },
    to: {
      path: [SERVER_PACKAGES, anyOf(['libs/ledger', 'libs/chain', 'libs/platform'])],
      dependencyTypesNot: ['type-only'],
    },
  },
  {
    name: 'no-cycles',
    from: {},
    to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
  },
  { name: 'every-import-resolves', from: {}, to: { couldNotResolve: true } },
  {
    name: 'no-development-packages',
    // What the explorer uses is bundled into it.
    from: { pathNot: '^apps/explorer/' },
    to: { dependencyTypes: ['npm-dev', 'npm-no-pkg'] },
  },
];

export default {
  forbidden: rules.map((rule) => ({ severity: 'error', ...rule })),
  options: {
    exclude: '\\.spec\\.ts$|/testing/',
    doNotFollow: 'node_modules',
    tsPreCompilationDeps: true,
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['counterfoil-source', 'types', 'import', 'node', 'default'],
    },
  },
};
