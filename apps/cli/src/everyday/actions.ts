import { print, type JsonOption } from '../output.js';
import { clientOf, failCommand, pinnedKeyOf, type RemoteOptions } from '../remote.js';
import * as agents from './agents.js';
import * as log from './log.js';
import * as market from './market.js';
import type { Context, Shown } from './shown.js';
import * as webhooks from './webhooks.js';

const ACTIONS = { ...log, ...agents, ...market, ...webhooks };

export type Action = keyof typeof ACTIONS;

const UNPINNED = 'It was verified only against the key that the server gave. Pin one with --key.';

export async function act(
  action: Action,
  args: unknown[],
  options: JsonOption & RemoteOptions,
): Promise<void> {
  // Commander has checked the arguments against the command's declaration.
  const run = ACTIONS[action] as (context: Context, ...args: unknown[]) => Promise<Shown>;
  const shown = await run({ ledger: clientOf(options), options }, ...args).catch(failCommand);
  const caveat = shown.verified && !pinnedKeyOf(options) ? [UNPINNED] : [];
  print(options, shown.value, [...shown.lines, ...caveat]);
  process.exitCode = shown.exitCode;
}
