import { type Hex, keccak256, parseGwei, toHex } from 'viem';
import { privateKeyToAccount } from 'viem/accounts';
import { openTestDatabase, silentLogger as logger } from '../../../../test/support/database.js';
import { identityAbi, reputationAbi } from '../abi.js';
import type { Chain } from '../chain.js';
import { ChainRejectedError, ChainUnavailableError, RpcError } from '../errors.js';
import { IDENTITY_REGISTRY, REPUTATION_REGISTRY } from '../network.js';
import type { Anvil } from '../node/anvil.js';
import type { RpcCall } from '../node/json-rpc.js';
import { type ChainNode, startNode } from '../node/start-node.js';
import { openChain } from '../open-chain.js';
import { startBareAnvil } from '../testing/bare-anvil.js';
import { newId, newKeys, Outsider, until } from '../testing/outsider.js';
import { newPurchase } from '../testing/purchases.js';

type Fault = (call: RpcCall, pass: () => Promise<unknown>) => Promise<unknown>;

const keys = newKeys();
const operator = privateKeyToAccount(keys.operator);
let database: Awaited<ReturnType<typeof openTestDatabase>>;
let anvil: Anvil;
let node: ChainNode;
let outsider: Outsider;
let workers: Chain[] = [];
let unfundedStart: unknown;

/** Another process on the same database, whose calls to the node go through `fault`. */
async function worker(fault: Fault = (_, pass) => pass(), timeoutMs = 30_000) {
  const faulty = {
    request: (call: RpcCall) => fault(call, () => node.request(call)),
    stop: async () => {},
  };
  const pace = { pollMs: 15, resendMs: 100, bumpAfterMs: 200, timeoutMs };
  const chain = await openChain({
    node: faulty,
    keys,
    dataSource: database.dataSource,
    logger,
    pace,
  });
  workers.push(chain);
  return chain;
}

const mine = (blocks: number) => outsider.call('anvil_mine', blocks);
const pooled = async () =>
  Number(((await outsider.call('txpool_status')) as { pending: Hex }).pending);
const sent = () => outsider.client.getTransactionCount({ address: operator.address });
const mint = (chain: Chain, key: string) => chain.registries.mint({ key, agentUri: key });
const minted = () =>
  outsider.client.readContract({
    address: IDENTITY_REGISTRY,
    abi: identityAbi,
    functionName: 'balanceOf',
    args: [operator.address],
  });

async function whileMining<Result>(work: Promise<Result>): Promise<Result> {
  let done = false;
  work.finally(() => (done = true)).catch(() => undefined);
  await until(
    async () =>
      done || (await mine(1), await new Promise((resolve) => setTimeout(resolve, 15)), done),
  );
  return work;
}

/** Dies at the moment of broadcast, before or after the node has the bytes. Gives their hash. */
async function crashWhile(write: (chain: Chain) => Promise<unknown>, when: 'before' | 'after') {
  let hash: Hex | undefined;
  const doomed: Chain = await worker(async ({ method, params }, pass) => {
    if (method !== 'eth_sendRawTransaction') return pass();
    hash = keccak256((params as [Hex])[0]);
    if (when === 'after') await pass();
    void doomed.close();
  });
  await expect(write(doomed)).rejects.toThrow(ChainUnavailableError);
  return hash;
}

const crashWhileMinting = (key: string, when: 'before' | 'after') =>
  crashWhile((chain) => mint(chain, key), when);

beforeAll(async () => {
  [database, anvil] = await Promise.all([openTestDatabase(), startBareAnvil(['--no-mining'])]);
  node = await startNode({ rpcUrl: anvil.url, dataDir: database.dataDir, keys, logger });
  outsider = await Outsider.on(anvil);
  unfundedStart = await worker().catch((error) => error);
  await outsider.giveGas(operator.address);
  await whileMining(Promise.all([worker(), worker()]));
});
afterEach(async () => {
  await Promise.all(workers.map((chain) => chain.close()));
  workers = [];
});
afterAll(async () => {
  await node.stop();
  await anvil.kill();
  await database.close();
});

describe('a network that is not ours', () => {
  it('names the wallet to fund, then gets one escrow from two first starts', async () => {
    expect(unfundedStart).toMatchObject({
      name: 'StartupError',
      message: expect.stringContaining(operator.address),
    });
    expect(await sent()).toBe(1);
  });

  it('has no faucet and no published URL', async () => {
    const chain = await worker();
    expect(chain.info.network).toBe('base-sepolia');
    expect(chain.info).not.toHaveProperty('rpcUrl');
    await expect(chain.faucet(operator.address, 1n)).rejects.toThrow('Only the local chain');
  });

  it('takes neither the time nor a trial run from a pending block, which may be far behind', async () => {
    const chain = await worker(({ method, params = [] }, pass) =>
      params.includes('pending')
        ? Promise.reject(new RpcError(method, { code: -32000, message: 'stale' }))
        : pass(),
    );
    const p = await whileMining(newPurchase(chain, outsider));
    expect(await chain.escrow.verifyPayment(p)).toEqual({ ok: true });
    expect(await chain.now()).toBe(Number((await outsider.client.getBlock()).timestamp));
  });

  it('carries a front-run purchase through on interval mining, past a cap on log ranges; its release waits for its open (x402#2471)', async () => {
    const chain = await worker(async ({ method, params }, pass) => {
      const [{ fromBlock, toBlock }] =
        method === 'eth_getLogs' ? (params as [Record<string, Hex>]) : [{}];
      if (!(Number(toBlock) - Number(fromBlock) >= 10)) return pass();
      throw new RpcError(method, { code: -32602, message: 'range too wide' });
    });
    const p = await whileMining(newPurchase(chain, outsider));
    const { transactionHash } = await whileMining(outsider.frontRun(p.authorization));
    await mine(25);
    await outsider.call('evm_setIntervalMining', 1);
    try {
      const opening = chain.escrow.open(p);
      await until(async () => (await pooled()) > 0);
      const settling = chain.escrow.settle({ ...p, toSeller: 1000n });
      expect(await opening).toMatchObject({ ok: true, fundingTxHash: transactionHash });
      expect(await settling).toMatchObject({ toSeller: 1000n });
    } finally {
      await outsider.call('evm_setIntervalMining', 0);
    }
    expect(await p.balances()).toEqual({ payer: 9000n, vault: 0n, seller: 1000n });
  });
});

describe('the sender', () => {
  it('confirms at depth 3, and until then reports an unknown outcome', async () => {
    const [impatient, key] = [await worker(undefined, 300), newId()];
    const patient = mint(await worker(), key);
    await until(async () => (await pooled()) === 1);
    await mine(2);
    await expect(mint(impatient, key)).rejects.toThrow('is not confirmed yet');
    await mine(1);
    expect(await mint(await worker(), key)).toEqual(await patient);
  });

  it('puts the writes of two workers in one block, each once (x402#2471)', async () => {
    const [chains, before] = [[await worker(), await worker()], await sent()];
    const names = Array.from({ length: 20 }, newId);
    const results = Promise.all(
      chains.map((chain) => Promise.all(names.map((key) => mint(chain, key)))),
    );
    await until(async () => (await pooled()) === 20);
    await mine(1);
    expect(await sent()).toBe(before + 20);
    await mine(2);
    const [first, second] = await results;
    expect(second).toEqual(first);
    expect(new Set(first.map(({ tokenId }) => tokenId)).size).toBe(20);
    expect(await pooled()).toBe(0);
  });

  it.each(['before', 'after'] as const)(
    'finishes with the same bytes after a crash %s broadcast (automaton#235)',
    async (when) => {
      const [key, before] = [newId(), await minted()];
      const txHash = await crashWhileMinting(key, when);
      expect(await whileMining(mint(await worker(), key))).toMatchObject({ txHash });
      expect(await minted()).toBe(before + 1n);
    },
  );

  it('sends a nonce that a crash left unsent, so that later ones go through', async () => {
    const txHash = await crashWhileMinting(newId(), 'before');
    await whileMining(mint(await worker(), newId()));
    await outsider.mined(txHash as Hex);
  });

  it('rides out lost replies, a dropped transaction and a node with no receipts', async () => {
    let receiptsToHide = 5;
    const chain = await worker(async ({ method }, pass) => {
      const result = await pass();
      if (method === 'eth_sendRawTransaction') throw new ChainUnavailableError('lost');
      return method === 'eth_getTransactionReceipt' && receiptsToHide-- > 0 ? null : result;
    });
    const before = await sent();
    const minting = mint(chain, newId());
    await until(async () => (await pooled()) === 1);
    await outsider.call('anvil_dropAllTransactions');
    await whileMining(minting);
    expect(receiptsToHide).toBeLessThan(0);
    expect(await sent()).toBe(before + 1);
  });

  it('takes a new nonce once it has seen another transaction use the old one', async () => {
    const [key, before] = [newId(), await minted()];
    const lostHash = await crashWhileMinting(key, 'before');
    await outsider.client.sendTransaction({ account: operator, to: operator.address, chain: null });
    await mine(3);
    const { txHash } = await whileMining(mint(await worker(), key));
    expect(txHash).not.toBe(lostHash);
    expect(await minted()).toBe(before + 1n);
  });

  it('sends a confirmed transaction again when the chain has lost it', async () => {
    const [chain, key, before] = [await worker(), newId(), await minted()];
    const fork = await outsider.call('evm_snapshot');
    await outsider.client.sendTransaction({ account: operator, to: operator.address, chain: null });
    await mine(3);
    const result = await whileMining(mint(chain, key));
    await outsider.call('evm_revert', fork);
    expect(await minted()).toBe(before);
    expect(await whileMining(mint(chain, key))).toMatchObject({ tokenId: result.tokenId });
    expect(await minted()).toBe(before + 1n);
  });

  it('reports a refusal when the payer cancels between simulation and block', async () => {
    let holding = true;
    let offered = false;
    const chain = await worker(async ({ method }, pass) => {
      if (method !== 'eth_sendRawTransaction' || !holding) return pass();
      offered = true;
    });
    const p = await whileMining(newPurchase(chain, outsider));
    const opening = chain.escrow.open(p);
    await until(() => offered);
    await whileMining(outsider.cancel(p.buyer, p.authorization));
    holding = false;
    expect(await whileMining(opening)).toEqual({
      ok: false,
      reason: 'invalid_exact_evm_nonce_already_used',
    });
    expect(await p.balances()).toEqual({ payer: 10_000n, vault: 0n, seller: 0n });
  });

  it('raises the fees on the same nonce when the market moves', async () => {
    const [key, before] = [newId(), await sent()];
    const cheapHash = await crashWhileMinting(key, 'after');
    await outsider.call('anvil_setNextBlockBaseFeePerGas', toHex(parseGwei('20')));
    await mine(1);
    const minting = mint(await worker(), key);
    await until(async () => !(await outsider.call('eth_getTransactionByHash', cheapHash)));
    const { txHash } = await whileMining(minting);
    expect(await outsider.client.getTransaction({ hash: txHash })).toMatchObject({ nonce: before });
    expect(await sent()).toBe(before + 1);
  });

  it('signs nothing for a wallet with no gas money', async () => {
    const chain = await worker();
    const feedback = {
      key: newId(),
      tokenId: 0n,
      value: 1,
      tag1: '',
      tag2: '',
      uri: '',
      hash: newId(),
    };
    await expect(chain.registries.giveFeedback(feedback)).rejects.toThrow(
      `${chain.info.relayer} cannot pay for gas`,
    );
    const sql = 'SELECT nonce FROM chain_transactions WHERE sender = $1';
    expect(await database.dataSource.query(sql, [chain.info.relayer])).toEqual([]);
  });
});

describe('feedback', () => {
  it('is given once across a crash after its broadcast (automaton#235)', async () => {
    const chain = await worker();
    await outsider.giveGas(chain.info.relayer);
    const { tokenId } = await whileMining(mint(chain, newId()));
    const feedback = {
      key: newId(),
      tokenId,
      value: 1,
      tag1: '',
      tag2: '',
      uri: '',
      hash: newId(),
    };
    const give = (each: Chain) => each.registries.giveFeedback(feedback);
    const txHash = await crashWhile(give, 'after');
    expect(await chain.registries.unsentFeedback([feedback.key, 'other'])).toEqual(['other']);
    expect(await whileMining(give(chain))).toEqual({ txHash, feedbackIndex: 1 });
    const call = {
      address: REPUTATION_REGISTRY,
      abi: reputationAbi,
      functionName: 'getLastIndex',
      args: [tokenId, chain.info.relayer],
    } as const;
    expect(await outsider.client.readContract(call)).toBe(1n);
  });
});

describe('a payment that is given up', () => {
  it('is never sent, unless it has been already', async () => {
    const chain = await worker();
    const [unsent, signed] = [
      await whileMining(newPurchase(chain, outsider)),
      await whileMining(newPurchase(chain, outsider)),
    ];
    const refusal = { ok: false, reason: 'purchase_withdrawn' };
    expect(await chain.escrow.open(unsent, 'purchase_withdrawn')).toEqual(refusal);
    expect(await chain.escrow.open(unsent)).toEqual(refusal);
    const txHash = await crashWhile((doomed) => doomed.escrow.open(signed), 'before');
    expect(await whileMining(chain.escrow.open(signed, 'purchase_withdrawn'))).toMatchObject({
      ok: true,
      txHash,
    });
  });
});

describe('work that the chain rejects', () => {
  it('rests for longer each time, and in the end waits for the operator', async () => {
    const { setbacks } = await worker();
    const work = jest.fn(() => Promise.reject(new ChainRejectedError('no')));
    const pauses = [];
    for (let round = 0; round < 12; round++) {
      for (let again = 0; again < (round > 2 ? 2 : 1); again++)
        await setbacks.attempt('job', '1', work);
      const [{ retryAt }] = await setbacks.list(1);
      pauses.push(retryAt && Math.round((retryAt.getTime() - Date.now()) / 3_600_000));
      await database.dataSource.query(
        'UPDATE chain_setbacks SET retry_at = now() WHERE retry_at IS NOT NULL',
      );
    }
    expect(pauses).toEqual([0, 0, 0, 0, 0, 1, 6, 23, null, null, null, null]);
    expect(work).toHaveBeenCalledTimes(9);
    await setbacks.forget('job', '1');
    await expect(
      setbacks.attempt('job', '1', () => Promise.reject(new Error('a secret'))),
    ).rejects.toThrow('a secret');
    expect(JSON.stringify(await setbacks.list(1))).not.toContain('secret');
    expect(await setbacks.withFailed('job', [{ subject: '2' }])).toEqual([
      { subject: '2' },
      { subject: '1', step: 'review' },
    ]);
    await setbacks.attempt('job', '1', async () => {});
    expect(await setbacks.list(1)).toEqual([]);
  });
});
