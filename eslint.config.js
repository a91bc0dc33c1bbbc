import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

const tests = ['**/*.spec.ts', '**/testing/**/*.ts', 'test/**/*.ts'];

export default defineConfig(
  { ignores: ['dist', '.counterfoil', 'bench/node_modules', 'bench/dist'] },
  js.configs.recommended,
  {
    files: ['examples/**'],
    languageOptions: {
      globals: { Buffer: false, console: false, fetch: false, process: false, URL: false },
    },
  },
  { files: tests, extends: [ts.configs.recommended] },
  {
    files: ['**/*.ts', '**/*.tsx'],
    ignores: tests,
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      // Nest declares its option types as classes.
      '@typescript-eslint/no-unsafe-class-instance-assignment': 'off',
      '@typescript-eslint/no-extraneous-class': ['error', { allowWithDecorator: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
);
