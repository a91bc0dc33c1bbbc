import type { Address } from 'viem';
import { privateKeyToAddress } from 'viem/accounts';
import { formatEther } from 'viem/utils';
import {
  checkEscrow,
  identifyChain,
  loadChainKeys,
  logsBetween,
  PURCHASE_GAS,
  REPUTATION_REGISTRY,
  type Rpc,
} from '#chain';
import { readConfig, type Config } from '#platform';
import type { ChainStatus, LogInfo } from '#schemas';
import type { ChainOptions } from '../commands/chain.js';
import { CommandError } from '../output.js';
import { Remote } from '../remote.js';
import { printFindings, probe, probeAll, type Finding, type Probes } from './findings.js';
import { onChain, rpcUrlOf } from './node.js';

const MAX_LAG_SECONDS = 120;

type Setup = Record<'operator' | 'relayer', Address> & { escrow?: Address };

async function setupFromKeys(config: Config): Promise<Setup> {
  const { operator, relayer } = await loadChainKeys(config);
  return { operator: privateKeyToAddress(operator), relayer: privateKeyToAddress(relayer) };
}

async function gasMoney(rpc: Rpc, address: Address): Promise<string> {
  const balance = await rpc.balance(address);
  const price = BigInt(await rpc.request({ method: 'eth_gasPrice' }));
  const holds = `${address} holds ${formatEther(balance)} ETH`;
  if (balance <= 2n * price * BigInt(PURCHASE_GAS))
    throw new Error(`${holds}: send it Base Sepolia ETH.`);
  return `${holds}.`;
}

async function freshness(rpc: Rpc): Promise<string> {
  const [latest, finalized] = [await rpc.block('latest'), await rpc.block('finalized')];
  if (!latest || !finalized) throw new Error('The node names no finalized block: use another.');
  const lag = Math.round(Date.now() / 1000) - latest.timestamp;
  if (Math.abs(lag) > MAX_LAG_SECONDS)
    throw new Error(
      `Its latest block is ${lag} s from this machine's clock: one of them is wrong.`,
    );
  return `Block ${latest.number} is the latest, and ${finalized.number} is final.`;
}

export async function examine(
  rpc: Rpc,
  { operator, relayer, escrow }: Setup,
  { publicUrl }: Config,
): Promise<Finding[]> {
  const identified = identifyChain(rpc);
  const contracts = await probe(
    'contracts',
    async () => `USDC and both registries are as expected, on ${(await identified).network}.`,
  );
  if (!contracts.ok) return [contracts];
  const isReal = (await identified).network !== 'local';
  const probes: Probes = {
    logs: async () => {
      const head = await rpc.head();
      await logsBetween(rpc, { address: REPUTATION_REGISTRY }, Math.max(0, head - 9), head);
      return 'The node answers log queries.';
    },
    blocks: isReal && (() => freshness(rpc)),
    operator: () => gasMoney(rpc, operator),
    relayer: () => {
      if (relayer === operator) throw new Error("It must have another key than the operator's.");
      return gasMoney(rpc, relayer);
    },
    escrow:
      escrow &&
      (() => checkEscrow(rpc, escrow, operator).then(() => `${escrow} obeys the operator.`)),
    links:
      isReal &&
      (() => {
        if (!publicUrl)
          throw new Error(
            'Set COUNTERFOIL_PUBLIC_URL: identities and feedback keep their links for good.',
          );
        return `Identities and feedback link to ${publicUrl}.`;
      }),
  };
  return [contracts, ...(await probeAll(probes))];
}

async function stuckWork(server: Remote): Promise<string> {
  const { stuck } = await server.get<ChainStatus>('/v1/chain');
  const [oldest] = stuck;
  if (oldest)
    throw new Error(
      `${stuck.length} stuck; the oldest is ${oldest.kind} ${oldest.subject}: ${oldest.error}`,
    );
  return 'Nothing is stuck.';
}

/** Examines a running server's chain or, with no server, the one that the settings describe. */
export async function doctor(options: ChainOptions): Promise<void> {
  const config = readConfig(process.env);
  const server = Remote.fromEnvironment(options);
  const running = await server.get<LogInfo>('/v1/log').catch((error: unknown) => {
    if (options.url !== undefined || !(error instanceof CommandError)) throw error;
  });
  const rpcUrl = await rpcUrlOf(options, running ? server : undefined);
  const setup = running ? running.chain : await setupFromKeys(config);
  const findings = await onChain(rpcUrl, (rpc) => examine(rpc, setup, config));
  if (running) findings.push(await probe('work', () => stuckWork(server)));
  const scope = running
    ? ''
    : ' No server is running, so the escrow and stuck work were not looked at.';
  printFindings(
    options,
    findings,
    (ok) => (ok ? 'The chain is ready.' : 'The chain is NOT READY.') + scope,
    {
      serverRunning: Boolean(running),
    },
  );
}
