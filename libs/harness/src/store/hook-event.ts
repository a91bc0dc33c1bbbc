import { text } from 'node:stream/consumers';
import { badInput } from './errors.js';
import { isRecord } from './lines.js';

export type HookEvent = Record<string, unknown>;

/** The JSON object that a host writes to a hook command's standard input. */
export async function readHookEvent(): Promise<HookEvent> {
  const needed = "a hook reads its host's event, as a JSON object, from standard input";
  if (process.stdin.isTTY) throw badInput(needed);
  const written = await text(process.stdin);
  try {
    const event: unknown = JSON.parse(written);
    if (isRecord(event)) return event;
  } catch {
    // The parser's message would quote the event.
  }
  throw badInput(needed);
}

export const textIn = (event: HookEvent, field: string): string | undefined => {
  const value = event[field];
  return typeof value === 'string' ? value : undefined;
};
