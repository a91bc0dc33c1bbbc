import { existsSync } from 'node:fs';
import { readConnection } from '../connection/index.js';
import { badInput, messageOf, textIn, type HookEvent, type Store } from '../store/index.js';
import { currentGrant } from './grant-copy.js';
import { digestOf, record } from './guard-log.js';
import { POLICY_FILE, readLocalPolicy } from './local-policy.js';
import { decide, type Ruling } from './policy.js';

export interface ToolCall {
  tool: string;
  input: unknown;
  callId?: string;
}

const TOOL_NAME = /^[\w.:/-]{1,200}$/;

export const denial = (error: unknown): Ruling => ({ decision: 'deny', reason: messageOf(error) });

async function rule(store: Store, tool: string): Promise<Ruling> {
  if (!TOOL_NAME.test(tool))
    return denial("a tool's name is up to 200 letters, digits or _ . : / -");
  const local = readLocalPolicy(store);
  const connection = readConnection(store);
  return decide(tool, { local, grant: connection && (await currentGrant(store, connection)) });
}

/** Decides a call and records that. It never throws: any error, also one in recording, denies. */
export async function guardCall(store: Store, { tool, input, callId }: ToolCall): Promise<Ruling> {
  const ruling = await rule(store, tool).catch(denial);
  try {
    const call = { tool: tool.slice(0, 200), callId, inputSha256: digestOf(input) };
    await record(store, { kind: 'decision', ...call, ...ruling });
    return ruling;
  } catch (error) {
    return denial(`the decision could not be recorded: ${messageOf(error)}`);
  }
}

/** Rules on a call that is about to be made. Of any other event it makes a record, and gives no ruling. */
export async function guardHookEvent(store: Store, event: HookEvent): Promise<Ruling | undefined> {
  const tool = textIn(event, 'tool_name') ?? '';
  const callId = textIn(event, 'tool_use_id')?.slice(0, 200);
  const call = { tool: tool.slice(0, 200), callId };
  const name = textIn(event, 'hook_event_name') ?? 'PreToolUse';
  switch (name) {
    case 'PreToolUse':
      return guardCall(store, { tool, callId, input: event.tool_input });
    case 'PostToolUse':
    case 'PostToolUseFailure': {
      const failed = name === 'PostToolUseFailure';
      const resultSha256 = digestOf(failed ? event.error : event.tool_response);
      await record(store, { kind: 'result', ...call, failed, resultSha256 });
      return undefined;
    }
    case 'PersonAnswered': {
      const answer = textIn(event, 'answer')?.slice(0, 40) ?? '';
      await record(store, { kind: 'answer', ...call, answer });
      return undefined;
    }
    default:
      throw badInput(`the guard is no hook for ${name.slice(0, 40)}`);
  }
}

/** Whether a policy or a grant governs this store's agent. If that cannot be learnt, one does. */
export async function guardIsInForce(store: Store): Promise<boolean> {
  if (existsSync(store.path(POLICY_FILE))) return true;
  try {
    const connection = readConnection(store);
    return connection !== undefined && (await currentGrant(store, connection)).status !== 'none';
  } catch {
    return true;
  }
}
