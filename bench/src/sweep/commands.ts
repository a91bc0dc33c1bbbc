// The everyday commands, start-up included. A verdict other than SUPPORTED fails by its exit code.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CLI, createFolder } from '../servers.js';
import type { Case } from './cases.js';
import type { Ledger } from './ledger.js';
import { BUNDLE, ORDERED, PRICE, SUM } from './samples.js';
import { CLAIM } from './stand-ins.js';

export const node = (args: string[], env: NodeJS.ProcessEnv) =>
  promisify(execFile)(process.execPath, args, { env: { ...process.env, ...env } });

export function commandCases({ env, ids, verifierKey, chain, buyer, service }: Ledger): Case[] {
  const [agent = '', receipt = '', purchase = ''] = ['agents', 'receipts', 'purchases'].map(
    (kind) => ids[kind]?.[0],
  );
  const bundle = createFolder();
  for (const { path, text } of BUNDLE) writeFileSync(join(bundle, path), text);
  const command = (args: string[], settings?: NodeJS.ProcessEnv) =>
    node([CLI, ...args], { ...env, COUNTERFOIL_VERIFIER_KEY: verifierKey, ...settings });

  async function wholePurchase() {
    const order = ['purchase', 'buy', service.id, JSON.stringify(ORDERED), '--cap', PRICE];
    const { stdout } = await command([...order, '--json'], {
      COUNTERFOIL_API_KEY: buyer.apiKey,
      COUNTERFOIL_AGENT_ID: buyer.id,
      COUNTERFOIL_WALLET_KEY: buyer.walletKey,
      COUNTERFOIL_ESCROW: chain.escrow,
    });
    const { id } = (JSON.parse(stdout) as { data: { id: string } }).data;
    await command(['purchase', 'deliver', id, JSON.stringify({ text: SUM.text })], {
      COUNTERFOIL_API_KEY: service.seller.apiKey,
    });
    await command(['purchase', 'wait', id]);
  }

  const commands = [
    ['status'],
    ['search', 'agent 99'],
    ['receipt', receipt],
    ['records'],
    ['leaderboard'],
    ['listen', '--from', '0', '--count', '1'],
    ['agent', 'show', agent],
    ['service', 'list'],
    ['purchase', 'list'],
    ['purchase', 'show', purchase],
    ['key', 'list'],
    ['webhook', 'attempts', String(ids.webhooks?.[0])],
    ['rate', agent, '70', '--from', buyer.id],
    ['check', 'arithmetic', SUM.text],
    ['check', 'arithmetic', SUM.text, '--record'],
    ['check', 'quorum', CLAIM, '--record'],
    ['check', 'evidence', CLAIM, '--record'],
    ['check', 'citation', CLAIM, '--source', join(bundle, 'source.txt'), '--record'],
    ['okf', 'verify', bundle, '--all'],
    ['okf', 'cite', bundle, '--all'],
    ['okf', 'status', bundle],
  ];
  const runs: [string, () => Promise<unknown>][] = [
    ...commands.map((args): (typeof runs)[number] => [
      args.filter((word) => /^[a-z-]+$/.test(word)).join(' '),
      () => command(args),
    ]),
    ['agent register', () => command(['agent', 'register', randomUUID()])],
    ['purchase buy, deliver and wait', wholePurchase],
  ];
  return runs.map(([name, run]) => ({ through: 'CLI', name, prepare: () => run }));
}
