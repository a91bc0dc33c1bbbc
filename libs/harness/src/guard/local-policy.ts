import { badInput, isRecord, messageOf, type Store } from '../store/index.js';
import { STRICTEST_FIRST, TOOL_PATTERN, type Policy } from './policy.js';

export const POLICY_FILE = 'policy.json';

// By hand, because loading zod takes longer than all the rest of a decision.
export function policyFrom(value: unknown, source: string): Policy {
  const fault = (what: string) => badInput(`${source}: ${what}`);
  if (!isRecord(value)) throw fault('a policy is an object with the lists allow, ask and deny');
  const policy: Policy = { allow: [], ask: [], deny: [] };
  for (const [key, names] of Object.entries(value)) {
    const list = STRICTEST_FIRST.find((each) => each === key.toLowerCase());
    if (!list) throw fault(`"${key}" is none of allow, ask and deny`);
    if (!Array.isArray(names)) throw fault(`${key} must be a list of tool names`);
    for (const name of names as unknown[]) {
      if (typeof name !== 'string' || !TOOL_PATTERN.test(name))
        throw fault(`${JSON.stringify(name)} is not a tool's name, or the start of one and then *`);
      policy[list].push(name);
    }
  }
  return policy;
}

export function readLocalPolicy(store: Store): Policy | undefined {
  const bytes = store.readBytes(POLICY_FILE);
  if (!bytes) return undefined;
  const [path, text] = [store.path(POLICY_FILE), new TextDecoder().decode(bytes)];
  let value: object;
  try {
    value = JSON.parse(text) as object;
  } catch (error) {
    throw badInput(`${path} must be JSON, in UTF-8: ${messageOf(error)}`);
  }
  const policy = policyFrom(value, path);
  // Of two lists named `deny`, the parser drops the first. No name holds a bracket, so they can be counted.
  if (text.split('[').length - 1 > Object.keys(value).length)
    throw badInput(`${path}: one of allow, ask and deny is given twice`);
  return policy;
}

/** Replaces the lists that are given, and keeps the others. */
export function changeLocalPolicy(store: Store, lists: Partial<Policy>): Promise<Policy> {
  policyFrom(lists, 'the policy');
  return store.locked(POLICY_FILE, () => {
    const policy = policyFrom({ ...readLocalPolicy(store), ...lists }, 'the policy');
    store.replace(POLICY_FILE, `${JSON.stringify(policy, null, 2)}\n`);
    return policy;
  });
}
