import { TOOLS } from './tools.js';

export { answerMcp } from './http.js';
export { createMcpServer } from './server.js';

/** Each tool of both transports, with the API's operation whose access rule it has. */
export const MCP_TOOLS = TOOLS.map(({ name, operation }) => ({ name, operation }));
