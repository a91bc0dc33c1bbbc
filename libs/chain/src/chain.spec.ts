import { concat, type Hex, parseSignature, serializeErc6492Signature, slice, toHex } from 'viem';
import { openTestDatabase, silentLogger as logger } from '../../../test/support/database.js';
import { escrowAbi, identityAbi, reputationAbi } from './abi.js';
import { findAnchoring } from './anchor.js';
import { withNode } from './with-node.js';
import type { Chain } from './chain.js';
import { ChainRejectedError } from './errors.js';
import type { Payment, PaymentFault } from './escrow/payment.js';
import { transferTypedData } from '#deal';
import { type ChainKeys, IDENTITY_REGISTRY, REPUTATION_REGISTRY, USDC_ADDRESS } from './network.js';
import { type ChainNode, startNode } from './node/start-node.js';
import { openChain } from './open-chain.js';
import { startBareAnvil } from './testing/bare-anvil.js';
import { authorize, newAccount, newId, newKeys, Outsider } from './testing/outsider.js';
import { HOLD_SECONDS, newPurchase } from './testing/purchases.js';

const keys = newKeys();
let database: Awaited<ReturnType<typeof openTestDatabase>>;
let node: ChainNode;
let chain: Chain;
let outsider: Outsider;

const open = (on: ChainNode, changes: Partial<ChainKeys> = {}) =>
  openChain({ node: on, keys: { ...keys, ...changes }, dataSource: database.dataSource, logger });

beforeAll(async () => {
  database = await openTestDatabase();
  node = await startNode({ dataDir: database.dataDir, keys, logger });
  chain = await open(node);
  outsider = await Outsider.on(node);
});
afterAll(async () => {
  await chain.close();
  await node.stop();
  await database.close();
});

const purchase = (fields?: Parameters<typeof newPurchase>[2]) =>
  newPurchase(chain, outsider, fields);
const sentByOperator = () => outsider.client.getTransactionCount({ address: chain.info.operator });

async function expectRefusal(payment: Payment, reason: PaymentFault) {
  const sent = await sentByOperator();
  expect(await chain.escrow.verifyPayment(payment)).toEqual({ ok: false, reason });
  expect(await chain.escrow.open(payment)).toEqual({ ok: false, reason });
  expect(await sentByOperator()).toBe(sent);
}

describe('a payment', () => {
  it('is held once and settled once, however often it is asked for (key0#115)', async () => {
    const p = await purchase();
    const sent = await sentByOperator();
    expect(await chain.escrow.verifyPayment(p)).toEqual({ ok: true });
    const [held, ...others] = await Promise.all([1, 2, 3].map(() => chain.escrow.open(p)));
    if (!held.ok) throw new Error(held.reason);
    const openedAt = Number((await outsider.client.getBlock()).timestamp);
    expect(held).toMatchObject({
      fundingTxHash: held.txHash,
      openedAt,
      deadline: openedAt + HOLD_SECONDS,
    });
    const second = await authorize(p.buyer, { to: p.vault, value: 1000n });
    expect([...others, await chain.escrow.open({ ...p, authorization: second })]).toEqual([
      held,
      held,
      held,
    ]);

    const [paid, twin] = await Promise.all(
      [1, 2].map(() => chain.escrow.settle({ ...p, toSeller: 600n })),
    );
    expect(paid).toMatchObject({ toSeller: 600n, toPayer: 400n, deferred: [] });
    expect([twin, await chain.escrow.settle({ ...p, toSeller: 0n })]).toEqual([paid, paid]);
    expect(await p.balances()).toEqual({ payer: 9400n, vault: 0n, seller: 600n });
    expect(await sentByOperator()).toBe(sent + 2);
  });

  it('funds one of five purchases that present it together', async () => {
    const p = await purchase();
    const results = await Promise.all(
      [1, 2, 3, 4, 5].map(() => chain.escrow.open({ ...p, id: newId() })),
    );
    const refusal = { ok: false, reason: 'invalid_exact_evm_nonce_already_used' };
    expect(results.filter(({ ok }) => !ok)).toEqual([refusal, refusal, refusal, refusal]);
    expect(await p.balances()).toEqual({ payer: 9000n, vault: 1000n, seller: 0n });
  });

  it('is verified while the local chain mines without pause', async () => {
    const p = await purchase();
    const verify = async () => {
      for (let round = 0; round < 10; round++)
        expect(await chain.escrow.verifyPayment(p)).toEqual({ ok: true });
    };
    const mining = Array.from({ length: 60 }, (_, i) =>
      outsider.call('evm_mine').then(() => chain.faucet(p.terms.seller, BigInt(i + 1))),
    );
    await Promise.all([...mining, ...[1, 2, 3, 4].map(verify)]);
  });

  it('is refused outside its window, and when it would expire in the queue', async () => {
    const now = BigInt(await chain.now());
    await expectRefusal(
      await purchase({ validAfter: now + 600n }),
      'invalid_exact_evm_payload_authorization_valid_after',
    );
    await expectRefusal(
      await purchase({ validBefore: now + 5n }),
      'invalid_exact_evm_payload_authorization_valid_before',
    );
  });

  it('stays refused for want of funds, even once the money is there', async () => {
    const p = await purchase({ value: 10_001n });
    await expectRefusal(p, 'insufficient_funds');
    await chain.faucet(p.terms.payer, 1n);
    await expectRefusal(p, 'insufficient_funds');
    const authorization = await authorize(p.buyer, { to: p.vault, value: 10_001n });
    expect(await chain.escrow.open({ ...p, authorization })).toMatchObject({ ok: true });
  });

  it('is refused with any signature that USDC would refuse (x402#3102)', async () => {
    const p = await purchase();
    const { r, s, yParity } = parseSignature(p.authorization.signature);
    const order = 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141n;
    const typed = transferTypedData(p.authorization);
    const signatures: Hex[] = [
      '0x',
      slice(p.authorization.signature, 0, 64),
      concat([r, s, toHex(yParity, { size: 1 })]),
      concat([r, toHex(order - BigInt(s), { size: 32 }), toHex(28 - yParity)]),
      await newAccount().signTypedData(typed),
      await p.buyer.signTypedData({ ...typed, domain: { ...typed.domain, name: 'USD Coin' } }),
      await p.buyer.signTypedData({ ...typed, domain: { ...typed.domain, chainId: 8453 } }),
    ];
    for (const signature of signatures) {
      const authorization = { ...p.authorization, signature };
      await expectRefusal({ ...p, authorization }, 'invalid_exact_evm_payload_signature');
    }
    expect(await chain.escrow.open(p)).toMatchObject({ ok: true });
  });

  it('follows ERC-1271 alone for a payer with code (x402#2658)', async () => {
    const owner = newAccount();
    const wallet = await outsider.deploy('OwnedWallet', [owner.address]);
    const p = await purchase({ from: wallet });
    const signed = await authorize(owner, { from: wallet, to: p.vault, value: 1000n });
    const signature = serializeErc6492Signature({
      address: wallet,
      data: '0x',
      signature: signed.signature,
    });
    expect(
      await chain.escrow.open({ ...p, authorization: { ...signed, signature } }),
    ).toMatchObject({ ok: true });

    const oversized = { ...signed, signature: toHex(new Uint8Array(100_000).fill(1)) };
    await expectRefusal(
      { ...p, id: newId(), authorization: oversized },
      'invalid_exact_evm_payload_signature',
    );

    const delegated = await purchase();
    await outsider.call('anvil_setCode', delegated.terms.payer, concat(['0xef0100', wallet]));
    await expectRefusal(delegated, 'invalid_exact_evm_payload_signature');
  });

  it('is refused when the token would not move it', async () => {
    const p = await purchase();
    await outsider.usdc('blacklist', p.terms.payer);
    await expectRefusal(p, 'invalid_transaction_state');
  });
});

describe('a consumed nonce', () => {
  it('opens the hold when a third party submitted the payment', async () => {
    const p = await purchase();
    const { transactionHash } = await outsider.frontRun(p.authorization);
    await outsider.call('anvil_mine', 520);
    expect(await chain.escrow.verifyPayment(p)).toEqual({ ok: true });
    expect(await chain.escrow.open(p)).toMatchObject({ ok: true, fundingTxHash: transactionHash });
    expect(await p.balances()).toEqual({ payer: 9000n, vault: 1000n, seller: 0n });
  });

  it('is no payment when it was cancelled or spent elsewhere, whatever lies in the vault', async () => {
    const [cancelled, diverted] = [await purchase(), await purchase()];
    await outsider.cancel(cancelled.buyer, cancelled.authorization);
    const { nonce } = diverted.authorization;
    await outsider.frontRun(
      await authorize(diverted.buyer, { to: diverted.buyer.address, value: 1000n, nonce }),
    );
    for (const p of [cancelled, diverted]) {
      await chain.faucet(p.vault, 1000n);
      expect(await chain.escrow.open(p)).toEqual({
        ok: false,
        reason: 'invalid_exact_evm_nonce_already_used',
      });
    }
  });

  it('is sent back when it paid in but expired before we could open', async () => {
    const p = await purchase({ validBefore: BigInt((await chain.now()) + 300) });
    await outsider.frontRun(p.authorization);
    await outsider.call('evm_increaseTime', 300);
    expect(await chain.escrow.open(p)).toMatchObject({ ok: false });
    expect(await p.balances()).toEqual({ payer: 10_000n, vault: 0n, seller: 0n });
  });
});

describe('settling', () => {
  async function held() {
    const p = await purchase();
    expect(await chain.escrow.open(p)).toMatchObject({ ok: true });
    return { ...p, toSeller: 1000n };
  }

  it('refunds after the deadline, and reports a reclaim that came first', async () => {
    const [late, reclaimed] = [await held(), await held()];
    const before = await chain.now();
    await outsider.call('evm_increaseTime', HOLD_SECONDS);
    expect(await chain.now()).toBeGreaterThanOrEqual(before + HOLD_SECONDS);
    expect(await chain.escrow.settle(late)).toMatchObject({ toSeller: 0n, toPayer: 1000n });
    const reclaim = await outsider.write(chain.info.escrow, escrowAbi, 'reclaim', [
      reclaimed.terms,
      reclaimed.id,
    ]);
    expect(await chain.escrow.settle(reclaimed)).toEqual({
      txHash: reclaim.transactionHash,
      toSeller: 0n,
      toPayer: 1000n,
      deferred: [],
    });
  });

  it('names a party whom the token would not pay', async () => {
    const p = await held();
    await outsider.usdc('blacklist', p.terms.seller);
    expect(await chain.escrow.settle(p)).toMatchObject({
      toSeller: 1000n,
      deferred: [p.terms.seller],
    });
  });

  it('rejects more than is held, and a hold that does not exist', async () => {
    const p = await held();
    await expect(chain.escrow.settle({ ...p, toSeller: 1001n })).rejects.toThrow(
      ChainRejectedError,
    );
    await expect(chain.escrow.settle({ ...p, id: newId() })).rejects.toThrow('has no hold');
  });

  it('gives the same answers from the chain alone when the database has forgotten them', async () => {
    const p = await held();
    const answers = [await chain.escrow.open(p), await chain.escrow.settle(p)];
    await database.dataSource.query('DELETE FROM chain_transactions');
    expect([await chain.escrow.open(p), await chain.escrow.settle(p)]).toEqual(answers);
  });
});

describe('the registries', () => {
  const feedback = {
    value: 100,
    tag1: 'purchase',
    tag2: 'settled',
    uri: 'https://ledger.example/f',
    hash: newId(),
  };

  it('mint and take feedback once for each key, from token 0 on (automaton#235)', async () => {
    const mint = () =>
      chain.registries.mint({ key: 'agent-1', agentUri: 'https://ledger.example/a' });
    const [minted, twin] = await Promise.all([mint(), mint()]);
    expect(minted).toMatchObject({ tokenId: 0n, owner: chain.info.operator });
    expect([twin, await mint()]).toEqual([minted, minted]);

    const give = (key: string) => chain.registries.giveFeedback({ ...feedback, key, tokenId: 0n });
    const given = [await give('first'), await give('first'), await give('second')];
    expect(given.map(({ feedbackIndex }) => feedbackIndex)).toEqual([1, 1, 2]);
    const args = [0n, [chain.info.relayer], 'purchase', ''] as const;
    const call = {
      address: REPUTATION_REGISTRY,
      abi: reputationAbi,
      functionName: 'getSummary',
      args,
    } as const;
    expect(await outsider.client.readContract(call)).toEqual([2n, 100n, 0]);
  });

  it('store a URI up to the limit, and name the cause of what they reject', async () => {
    const agentUri = 'u'.repeat(8096);
    const { tokenId } = await chain.registries.mint({ key: 'long', agentUri });
    const call = {
      address: IDENTITY_REGISTRY,
      abi: identityAbi,
      functionName: 'tokenURI',
      args: [tokenId],
    } as const;
    expect(await outsider.client.readContract(call)).toBe(agentUri);
    await expect(
      chain.registries.mint({ key: 'longer', agentUri: `${agentUri}u` }),
    ).rejects.toThrow('8192 bytes');
    const unknown = chain.registries.giveFeedback({ ...feedback, key: 'lost', tokenId: 999n });
    await expect(unknown).rejects.toThrow('ERC721NonexistentToken');
  });
});

describe('an anchor', () => {
  const checkpoint = { origin: 'ledger.example', size: 7, root: new Uint8Array(32).fill(1) };
  const forked = { ...checkpoint, root: new Uint8Array(32).fill(2) };

  it('is sent once for each key, and a stranger finds that checkpoint in it and no other', async () => {
    expect(await chain.newestAnchor(checkpoint.origin)).toBeUndefined();
    const { txHash, blockNumber } = await chain.anchor('7', checkpoint);
    expect(await chain.anchor('7', checkpoint)).toEqual({ txHash, blockNumber });
    const find = (hash, sought) =>
      withNode(String(chain.info.rpcUrl), (rpc) => findAnchoring(rpc, hash, sought));
    expect(await find(txHash, checkpoint)).toMatchObject({
      keeper: chain.info.operator,
      blockNumber,
    });
    for (const other of [forked, { ...checkpoint, size: 8 }, { ...checkpoint, origin: 'other' }])
      expect(await find(txHash, other)).toBeUndefined();
    expect(await find(newId(), checkpoint)).toBeUndefined();
  });

  it('cannot be taken back', async () => {
    await expect(chain.anchor('fork', forked)).rejects.toThrow(/NotNewer/);
    await expect(chain.anchor('older', { ...checkpoint, size: 6 })).rejects.toThrow(/NotNewer/);
    expect(await chain.newestAnchor(checkpoint.origin)).toEqual(checkpoint);
  });
});

describe('a shared network', () => {
  it('gets no link to this machine, and holds a mint provisional until it is final', async () => {
    const [anvil, own] = await Promise.all([
      startBareAnvil(['--block-time', '0.05']),
      openTestDatabase(),
    ]);
    const remote = await startNode({ rpcUrl: anvil.url, dataDir: own.dataDir, keys, logger });
    const options = {
      node: remote,
      keys,
      dataSource: own.dataSource,
      logger,
      pace: { pollMs: 20, scanMs: 0 },
    };
    await (await Outsider.on(anvil)).giveGas(chain.info.operator);
    const [linked, unlinked] = [
      await openChain(options),
      await openChain({ ...options, lacksPublicUrl: true }),
    ];
    try {
      const request = { key: 'agent', agentUri: 'https://ledger.example/agent' };
      await expect(unlinked.registries.mint(request)).rejects.toThrow('COUNTERFOIL_PUBLIC_URL');
      const minted = await linked.registries.mint(request);
      expect(await unlinked.registries.mint(request)).toEqual(minted);

      expect(await linked.reorgs.provisional('mint')).toEqual(['agent']);
      await anvil.request({ method: 'anvil_mine', params: [64] });
      await linked.reorgs.undone(1);
      expect(await linked.reorgs.provisional('mint')).toEqual([]);
    } finally {
      await Promise.all([linked.close(), unlinked.close()]);
      await Promise.all([remote.stop(), anvil.kill(), own.close()]);
    }
  });
});

describe('starting again', () => {
  const refusal = (text: string) => ({
    name: 'StartupError',
    message: expect.stringContaining(text),
  });

  it('finds the same escrow, and knows a local chain when given its URL', async () => {
    const { rpcUrl, ...rest } = chain.info;
    const byUrl = await startNode({ rpcUrl, dataDir: database.dataDir, keys, logger });
    expect((await open(byUrl)).info).toEqual({ ...rest, network: 'local' });
    await byUrl.stop();
  });

  it('refuses other keys', async () => {
    const { operator: other } = newKeys();
    await expect(open(node, { operator: other })).rejects.toMatchObject(
      refusal('set COUNTERFOIL_OPERATOR_KEY'),
    );
    await expect(open(node, { relayer: other })).rejects.toMatchObject(
      refusal('set COUNTERFOIL_RELAYER_KEY'),
    );
    await expect(open(node, { relayer: keys.operator })).rejects.toMatchObject(
      refusal('must differ'),
    );
  });

  it('refuses another local chain', async () => {
    const other = await startNode({ dataDir: `${database.dataDir}/other`, keys, logger });
    await expect(open(other).finally(() => other.stop())).rejects.toMatchObject(
      refusal('another local chain'),
    );
  });

  it('refuses another network, and says what is wrong with one it cannot use (x402#3102, keeperhub#2024)', async () => {
    const anvil = await startBareAnvil();
    const remote = await startNode({ rpcUrl: anvil.url, dataDir: database.dataDir, keys, logger });
    const expectStartupError = (text: string) =>
      expect(open(remote)).rejects.toMatchObject(refusal(text));
    try {
      await expectStartupError('belongs to a local chain');
      const codeAt = (address) =>
        anvil.request({ method: 'eth_getCode', params: [address, 'latest'] });
      const withCode = async (address, code, text) => {
        const original = await codeAt(address);
        await anvil.request({ method: 'anvil_setCode', params: [address, code] });
        await expectStartupError(text);
        await anvil.request({ method: 'anvil_setCode', params: [address, original] });
      };
      // A token that signs under another name, and one registry in the place of the other.
      const renamed = (await codeAt(USDC_ADDRESS)).replaceAll(
        toHex('USDC').slice(2),
        toHex('USDX').slice(2),
      );
      await withCode(USDC_ADDRESS, renamed, "USDC's domain separator");
      await withCode(REPUTATION_REGISTRY, await codeAt(IDENTITY_REGISTRY), 'Reputation registry');
      // Code that answers every call with the string "3.0.0".
      const upgraded = '0x60205f526505332e302e3060255260605ff3';
      await anvil.request({ method: 'anvil_setCode', params: [IDENTITY_REGISTRY, upgraded] });
      await expectStartupError('version is 3.0.0, not 2.0.0');
      await anvil.request({ method: 'anvil_setCode', params: [IDENTITY_REGISTRY, '0x'] });
      await expectStartupError('has no Identity registry');
      await anvil.request({ method: 'anvil_setChainId', params: [1] });
      await expectStartupError('is on chain 1, not 84532');
    } finally {
      await anvil.kill();
    }
    await expectStartupError('Check COUNTERFOIL_RPC_URL');
  });
});
