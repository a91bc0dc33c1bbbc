export * from './mcp/add-harness-tools.js';
