import type { Hex } from 'viem';
import { openTestDatabase, silentLogger as logger } from '../../../test/support/database.js';
import { describeWithShared } from '../../../test/support/shared.js';
import { USDC_ADDRESS } from './network.js';
import { newLocalLabel } from './node/stand-ins.js';
import { remoteNode } from './node/start-node.js';
import { openChain } from './open-chain.js';
import { startBareAnvil } from './testing/bare-anvil.js';
import { authorize, newId, newKeys, Outsider } from './testing/outsider.js';
import { newPurchase } from './testing/purchases.js';
import { installRealContracts, REAL_CONTRACTS } from './testing/real-contracts.js';

describeWithShared(REAL_CONTRACTS, 'with the real USDC and registries', () => {
  let anvil, database, node, chain, outsider: Outsider;

  beforeAll(async () => {
    [anvil, database] = await Promise.all([startBareAnvil(), openTestDatabase()]);
    outsider = await Outsider.on(anvil);
    await installRealContracts(outsider);
    // Labelled as a local chain, so that no write waits for further blocks.
    const code = await outsider.client.getCode({ address: USDC_ADDRESS });
    await outsider.call('anvil_setCode', USDC_ADDRESS, `${code}${newLocalLabel().slice(2)}`);
    node = remoteNode(anvil.url);
    chain = await openChain({ node, keys: newKeys(), dataSource: database.dataSource, logger });
  });
  afterAll(async () => {
    await chain.close();
    await Promise.all([node.stop(), anvil.kill(), database.close()]);
  });

  async function reportGas(writes: Record<string, { txHash: Hex }>) {
    if (!process.env.REPORT_GAS) return;
    for (const [name, { txHash: hash }] of Object.entries(writes))
      process.stderr.write(`${name}: ${(await outsider.mined(hash)).gasUsed}\n`);
  }

  it('two purchases in one vault are held and paid out', async () => {
    const [deploy] = await database.dataSource.query(
      'SELECT tx_hash AS "txHash" FROM chain_transactions',
    );
    await reportGas({ deploy });
    const first = await newPurchase(chain, outsider);
    const authorization = await authorize(first.buyer, { to: first.vault, value: 1000n });
    for (const p of [first, { ...first, id: newId(), authorization }]) {
      const open = await chain.escrow.open(p);
      await reportGas({ open, settle: await chain.escrow.settle({ ...p, toSeller: 1000n }) });
    }
    expect(await first.balances()).toEqual({ payer: 8000n, vault: 0n, seller: 2000n });
  });

  it('a payment that reached the token first is found, and a cancelled one refused', async () => {
    const [early, cancelled] = [
      await newPurchase(chain, outsider),
      await newPurchase(chain, outsider),
    ];
    const { transactionHash } = await outsider.frontRun(early.authorization);
    expect(await chain.escrow.open(early)).toMatchObject({ fundingTxHash: transactionHash });
    await outsider.cancel(cancelled.buyer, cancelled.authorization);
    expect(await chain.escrow.open(cancelled)).toEqual({
      ok: false,
      reason: 'invalid_exact_evm_nonce_already_used',
    });
  });

  it('a payout waits out a pause of the token', async () => {
    const p = await newPurchase(chain, outsider);
    const { seller } = p.terms;
    await chain.escrow.open(p);
    await outsider.usdc('pause');
    expect((await chain.escrow.settle({ ...p, toSeller: 1000n })).deferred).toEqual([seller]);
    await expect(chain.escrow.claim(p, seller)).rejects.toThrow('Pausable: paused');
    await outsider.usdc('unpause');
    await chain.escrow.claim(p, seller);
    expect(await p.balances()).toEqual({ payer: 9000n, vault: 0n, seller: 1000n });
  });

  it('a token is minted and handed over, and its feedback given and revoked', async () => {
    const { registries } = chain;
    const to = outsider.account.address;
    const uri = 'https://ledger.example/'.padEnd(87, 'a');
    const register = await registries.mint({ key: 'agent', agentUri: uri });
    const { tokenId } = register;
    const handOver = await registries.handOver({ tokenId, to });
    expect([await registries.ownerOf(tokenId), await registries.ownerOf(9n)]).toEqual([to, null]);

    const feedback = {
      tokenId,
      value: 100,
      tag1: 'checkedWork',
      tag2: 'arithmetic',
      uri,
      hash: newId(),
    };
    const first = await registries.giveFeedback({ ...feedback, key: 'first' });
    const later = await registries.giveFeedback({ ...feedback, key: 'later' });
    expect([first.feedbackIndex, later.feedbackIndex]).toEqual([1, 2]);
    const revoke = await registries.revokeFeedback({ key: 'first', tokenId, feedbackIndex: 1 });
    await expect(
      registries.revokeFeedback({ key: 'again', tokenId, feedbackIndex: 1 }),
    ).rejects.toThrow('Already revoked');
    await reportGas({ register, handOver, first, later, revoke });
  });
});
