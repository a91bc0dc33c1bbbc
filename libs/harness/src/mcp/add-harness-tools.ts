import type { McpServer } from '@modelcontextprotocol/server';

/** Adds the tools that work on this machine's own store. For a stdio server only. */
export function addHarnessTools(_server: McpServer): void {}
