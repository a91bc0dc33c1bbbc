import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { demandConnection } from '#harness/connection';
import {
  changeLocalPolicy,
  inspectLog,
  readLocalPolicy,
  refreshGrant,
  type Policy,
} from '#harness/guard';
import { writePlugin } from '#harness/openclaw';
import { inspectOwnLog, myJob } from '#harness/reporting';
import { EXIT, Store } from '#harness/store';
import type { ToolGrant } from '#schemas';
import { print, UsageError, type JsonOption } from '../output.js';

const listed = (names: string[]) => names.join(', ') || '(none)';

const linesOfPolicy = (policy: Policy | null | undefined) =>
  policy
    ? Object.entries(policy).map(([list, names]) => `${list}: ${listed(names)}`)
    : ['There is no local policy.'];

const linesOfGrant = ({ status, role, tools, ask }: ToolGrant) =>
  status === 'granted'
    ? [`role: ${role ?? ''}`, `tools: ${listed(tools)}`, `ask: ${listed(ask)}`]
    : [status === 'none' ? 'Nothing has been granted.' : 'The grant has been revoked.'];

export async function policy({ json, ...lists }: JsonOption & Partial<Policy>): Promise<void> {
  const store = Store.fromEnvironment();
  const isChange = Object.keys(lists).length > 0;
  const now = isChange ? await changeLocalPolicy(store, lists) : readLocalPolicy(store);
  print({ json }, { policy: now ?? null }, linesOfPolicy(now));
}

export async function job(options: JsonOption): Promise<void> {
  const found = await myJob(Store.fromEnvironment());
  const granted = found.grant ? linesOfGrant(found.grant) : ['This store has no server.'];
  const local = linesOfPolicy(found.localPolicy);
  print(options, found, ['Grant', ...granted, '', 'Local policy', ...local]);
}

export async function refresh(options: JsonOption): Promise<void> {
  const store = Store.fromEnvironment();
  const copy = await refreshGrant(store, demandConnection(store));
  print(options, copy, [...linesOfGrant(copy), `This copy expires at ${copy.expiresAt}.`]);
}

export function openclaw(options: JsonOption, given: string): void {
  const folder = resolve(given);
  const id = writePlugin(folder, {
    node: process.execPath,
    script: fileURLToPath(new URL('../main.js', import.meta.url)),
    home: Store.fromEnvironment().home,
  });
  print(options, { id, folder }, [
    `Wrote the plugin to ${folder}. To use it:`,
    `  openclaw plugins install --link ${JSON.stringify(folder)} --force`,
    `  openclaw plugins enable ${id}`,
  ]);
}

export function inspect(options: JsonOption & { head?: string }, file?: string): void {
  if (file !== undefined && !existsSync(file)) throw new UsageError(`there is no file ${file}`);
  const heads = options.head === undefined ? [] : [options.head.trim().toLowerCase()];
  const found =
    file === undefined ? inspectOwnLog(Store.fromEnvironment(), heads) : inspectLog(file, heads);
  const { entries, head, fault, decisions, results, ranDespiteDenial } = found;
  const hasFailed = fault !== undefined || ranDespiteDenial.length > 0;
  process.exitCode = hasFailed ? EXIT.failed : entries === 0 ? EXIT.notChecked : 0;
  const intact = [
    `Intact: ${entries} entries, ending in ${head}`,
    `${decisions.allow} allowed, ${decisions.ask} put to a person, ${decisions.deny} denied; ${results} results`,
    ...ranDespiteDenial.map((entry) => `Entry ${entry}: the host ran a tool that had been denied`),
  ];
  print(
    options,
    { ok: process.exitCode === 0, ...found },
    fault ? [`Broken: ${fault}`] : entries === 0 ? ['NOT_CHECKED: the log holds no entry'] : intact,
  );
}

interface ServerOptions extends JsonOption {
  url?: string;
}

const toolsOf = (agentId: string) => `/v1/agents/${encodeURIComponent(agentId)}/tools`;

async function operatorOf(options: ServerOptions) {
  const { Remote } = await import('../remote.js');
  return Remote.fromEnvironment(options);
}

export async function grant({ json, url, ...body }: ServerOptions, agentId: string): Promise<void> {
  const written = await (await operatorOf({ url })).post<ToolGrant>(toolsOf(agentId), body);
  print({ json }, written, [...linesOfGrant(written.data), `Receipt: ${written.receipt.id}`]);
}

export async function revoke(options: ServerOptions, agentId: string): Promise<void> {
  const written = await (await operatorOf(options)).post(`${toolsOf(agentId)}/revoke`, {});
  print(options, written, [
    'Revoked. Its guard denies every tool once its signed copy expires.',
    `Receipt: ${written.receipt.id}`,
  ]);
}

export async function show(options: ServerOptions, agentId: string): Promise<void> {
  const data = await (await operatorOf(options)).get<ToolGrant>(toolsOf(agentId));
  print(options, { data }, linesOfGrant(data));
}
