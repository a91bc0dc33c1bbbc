import { readdirSync } from 'node:fs';

const libraries = readdirSync(`${import.meta.dirname}/libs`).join('|');

// Everything is compiled to CommonJS, packages too: Jest's ESM mode cannot load Nest's mix of both.
const swc = (parser, transform) => [
  '@swc/jest',
  {
    module: { type: 'commonjs' },
    jsc: { target: 'es2022', parser, transform, keepClassNames: true },
  },
];

export default {
  roots: ['<rootDir>/apps', '<rootDir>/libs', '<rootDir>/test'],
  testMatch: ['**/*.spec.ts'],
  testTimeout: 60_000,
  // End-to-end tests spend much of their time waiting.
  maxWorkers: 3,
  // These are large, and CommonJS already.
  transformIgnorePatterns: [
    '/node_modules/(playwright-core|typeorm|rxjs|bullmq|ioredis|graphql|ajv|fastify|undici|yaml|pg|axe-core)/(?!node_modules/)',
    '/node_modules/.*/(_cjs|dist/cjs)/',
  ],
  moduleNameMapper: {
    // Published for `import` alone, which Jest's CommonJS resolver does not see.
    '^canonicalize$': '<rootDir>/node_modules/canonicalize/lib/canonicalize.js',
    '^#primitives$': '<rootDir>/libs/proof/src/primitives.node.ts',
    '^#migrations$': '<rootDir>/migrations/index.ts',
    '^#harness/(\\w+)$': '<rootDir>/libs/harness/src/$1/index.ts',
    '^#proof/(\\w+)$': '<rootDir>/libs/proof/src/$1.ts',
    [`^#(${libraries})$`]: '<rootDir>/libs/$1/src/index.ts',
    '^(\\.{1,2}/.*)\\.js$': '$1',
  },
  transform: {
    '\\.m?js$': swc({ syntax: 'ecmascript' }),
    '\\.ts$': swc(
      { syntax: 'typescript', decorators: true },
      { legacyDecorator: true, decoratorMetadata: true, useDefineForClassFields: false },
    ),
  },
};
