import { createMcpHandler } from '@modelcontextprotocol/server';
import { Counterfoil, type ClientOptions } from '#sdk';
import { createMcpServer } from './server.js';

/** Answers one request of streamable HTTP. It keeps no session, so any node can take the next. */
export async function answerMcp(
  request: Request,
  { body, version, ...client }: ClientOptions & { body: unknown; version: string },
): Promise<{ status: number; headers: Record<string, string>; text: string }> {
  const handler = createMcpHandler(() => createMcpServer(new Counterfoil(client), version), {
    // The tools never change, so a subscription would only hold a connection open.
    maxSubscriptions: 0,
    keepAliveMs: 0,
  });
  try {
    const response = await handler.fetch(request, { parsedBody: body });
    const { status, headers } = response;
    return { status, headers: Object.fromEntries(headers), text: await response.text() };
  } finally {
    await handler.close();
  }
}
