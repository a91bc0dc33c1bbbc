import { fork } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { createPublicClient, type Hex, http } from 'viem';
import { StartupError } from '#platform';
import { eventually } from '../../../../test/support/eventually.js';
import { CHAIN_ID } from '../network.js';
import { newAccount, newKeys, Outsider, until } from '../testing/outsider.js';
import { Anvil } from './anvil.js';
import { HttpEndpoint, type RpcEndpoint } from './json-rpc.js';
import { startNode } from './start-node.js';

const keys = newKeys();
const holder = newAccount().address;
let dataDir: string;
let anvilPids: number[];
let cleanups: (() => unknown)[];

beforeEach(() => {
  dataDir = mkdtempSync(join(tmpdir(), 'counterfoil-chain-'));
  anvilPids = [];
  cleanups = [() => rmSync(dataDir, { recursive: true, force: true })];
});
afterEach(async () => {
  for (const cleanup of cleanups.reverse()) await cleanup();
});

async function start() {
  const write = (line: string) => anvilPids.push(...[JSON.parse(line).anvilPid].filter(Boolean));
  const node = await startNode({ dataDir, keys, logger: pino({ level: 'debug' }, { write }) });
  cleanups.push(() => node.stop());
  return node;
}

async function startInAnotherProcess() {
  const script = join(__dirname, '../testing/host-process.mjs');
  const child = fork(script, [JSON.stringify({ dataDir, keys })], { execArgv: [] });
  const exited = once(child, 'exit');
  const kill = () => (child.kill('SIGKILL'), exited);
  cleanups.push(kill);
  const [{ url, anvilPid }] = await once(child, 'message');
  return { node: new HttpEndpoint(url, 10_000), url, anvilPid, kill };
}

function isRunning(pid: number) {
  try {
    process.kill(pid, 0);
    // In a container with no init, nobody collects an orphan that has died.
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

const receiptOf = (node: RpcEndpoint, hash: Hex) =>
  node.request({ method: 'eth_getTransactionReceipt', params: [hash] });
const balanceOn = async (node: RpcEndpoint) => (await Outsider.on(node)).balanceOf(holder);
const journalPath = () => join(dataDir, 'chain/journal.jsonl');
const journalLines = () => readFileSync(journalPath(), 'utf8').trimEnd().split('\n');

async function nextTimestamp(node: RpcEndpoint) {
  const block = await node.request({ method: 'eth_getBlockByNumber', params: ['pending', false] });
  return Number((block as { timestamp: Hex }).timestamp);
}

async function mintOnes(node: RpcEndpoint, count: number) {
  const outsider = await Outsider.on(node);
  const hashes: Hex[] = [];
  while (hashes.length < count)
    hashes.push((await outsider.usdc('mint', holder, 1n)).transactionHash);
  return { hashes, receipts: await Promise.all(hashes.map((hash) => receiptOf(node, hash))) };
}

describe('the local chain', () => {
  it('keeps balances, receipts and its address over a restart, and leaves no anvil', async () => {
    const first = await start();
    const { hashes, receipts } = await mintOnes(first, 2);
    await first.stop();
    expect(anvilPids.map(isRunning)).toEqual([false]);

    const second = await start();
    expect(second.localUrl).toBe(first.localUrl);
    expect(await receiptOf(second, hashes[0])).toEqual(receipts[0]);
    expect(await balanceOn(second)).toBe(2n);
  });

  it('loses nothing and leaves no anvil when its process is killed', async () => {
    const host = await startInAnotherProcess();
    const { hashes, receipts } = await mintOnes(host.node, 5);
    expect(isRunning(host.anvilPid)).toBe(true);
    await host.kill();
    await until(() => !isRunning(host.anvilPid));
    expect(journalLines()).toHaveLength(1 + 5);
    appendFileSync(journalPath(), '{"timestamp":17');

    const node = await start();
    expect(await Promise.all(hashes.map((hash) => receiptOf(node, hash)))).toEqual(receipts);
    expect(await balanceOn(node)).toBe(5n);
  });

  it('comes back by itself when anvil is killed, with what a test tool did to it', async () => {
    const node = await start();
    const outsider = await Outsider.on(node);
    const [unlocked] = (await outsider.call('eth_accounts')) as Hex[];
    await outsider.mined(
      (await outsider.call('eth_sendTransaction', {
        from: unlocked,
        to: holder,
        value: '0x7',
      })) as Hex,
    );
    await outsider.call('evm_setTime', 1_000_000_000);
    await outsider.usdc('mint', holder, 3n);
    process.kill(anvilPids[0], 'SIGKILL');

    await until(() =>
      outsider.call('eth_chainId').then(
        () => anvilPids.length === 2,
        () => false,
      ),
    );
    expect(await outsider.client.getBalance({ address: holder })).toBe(7n);
    expect(await outsider.balanceOf(holder)).toBe(3n);
  });

  it('folds a long journal into its snapshot', async () => {
    const node = await start();
    for (let block = 0; block < 203; block++) await node.request({ method: 'evm_mine' });
    expect(journalLines()).toHaveLength(1 + 2);
  });

  it('refuses a journal that does not replay to the same receipts', async () => {
    const host = await startInAnotherProcess();
    await mintOnes(host.node, 2);
    await host.kill();
    const [snapshot, , second] = journalLines();
    writeFileSync(journalPath(), `${snapshot}\n${second}\n`);
    await expect(start()).rejects.toThrow(StartupError);
    await expect(start()).rejects.toThrow('is damaged');
    expect(journalLines()).toEqual([snapshot, second]);
  });

  it('is shared by a second process, which takes over when the first dies', async () => {
    const host = await startInAnotherProcess();
    const guest = await start();
    expect(guest.localUrl).toBe(host.url);
    await mintOnes(guest, 1);
    expect(await balanceOn(host.node)).toBe(1n);
    expect(anvilPids).toEqual([]);

    await host.kill();
    expect(await balanceOn(guest)).toBe(1n);
    expect(anvilPids).toHaveLength(1);
  });

  it('returns to the wall clock after a restart, but never to before its last block', async () => {
    const wallClock = () => Math.floor(Date.now() / 1000);
    const restartAt = async (timestamp: number) => {
      const node = await start();
      await node.request({ method: 'evm_setTime', params: [timestamp] });
      await node.request({ method: 'evm_mine' });
      await node.stop();
      const again = await start();
      return nextTimestamp(again).finally(() => again.stop());
    };
    const began = wallClock();
    expect(await restartAt(began - 86_400)).toBeGreaterThanOrEqual(began - 1);
    expect(await restartAt(began + 86_400)).toBeGreaterThanOrEqual(began + 86_400);
  });

  it('answers stock clients on loopback, and no web page', async () => {
    const url = (await start()).localUrl as string;
    expect(new URL(url).hostname).toBe('127.0.0.1');
    const client = createPublicClient({ transport: http(url, { batch: true }) });
    expect(await Promise.all([client.getChainId(), client.getBlockNumber()])).toEqual([
      CHAIN_ID,
      1n,
    ]);

    const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'evm_mine' });
    const fromPage = await fetch(url, {
      method: 'POST',
      body,
      headers: { origin: 'https://page.example' },
    });
    expect(fromPage.status).toBe(403);
    expect((await fetch(url, { method: 'POST', body: '{' })).status).toBe(400);
    expect(await client.getBlockNumber({ cacheTime: 0 })).toBe(1n);
  });

  it('keeps anvil itself on a port that the Fetch standard blocks', async () => {
    const anvil = await Anvil.start();
    cleanups.push(() => anvil.kill());
    await expect(fetch(anvil.url)).rejects.toMatchObject({ cause: { message: 'bad port' } });
  });
});

it('frees transactions that anvil left waiting for a nonce already used, once one is sent again', async () => {
  const node = await start();
  const call = (method, ...params) => node.request({ method, params });
  const account = newAccount();
  const fees = { gas: 21_000n, maxFeePerGas: 10n ** 10n, maxPriorityFeePerGas: 1n };
  const signed = await Promise.all(
    [1, 2].map((nonce) =>
      account.signTransaction({ chainId: CHAIN_ID, to: holder, nonce, ...fees }),
    ),
  );
  await call('anvil_setBalance', account.address, '0xffffffffffffffff');
  const hashes = [];
  for (const raw of signed) hashes.push(await call('eth_sendRawTransaction', raw));
  const sendAgain = () =>
    expect(call('eth_sendRawTransaction', signed[0])).rejects.toThrow('already imported');

  await sendAgain();
  expect(await call('txpool_status')).toEqual({ pending: '0x0', queued: '0x2' });
  // The nonce moves on without the pool hearing of it.
  await call('anvil_setNonce', account.address, '0x1');
  await sendAgain();
  await eventually(
    async () => expect(await receiptOf(node, hashes[1])).toMatchObject({ status: '0x1' }),
    5000,
  );
});
