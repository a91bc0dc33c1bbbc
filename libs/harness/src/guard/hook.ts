import { badInput, textIn, type HookEvent, type Store } from '../store/index.js';
import { digestOf, record } from './guard-log.js';
import { guardCall } from './guard.js';
import type { Ruling } from './policy.js';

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
