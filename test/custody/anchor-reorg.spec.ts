import { privateKeyToAccount } from 'viem/accounts';
import { findAnchoring, openChain, startNode, withNode } from '#chain';
import { sha256Hex } from '#proof';
import { anchorCall } from '../../libs/chain/src/anchor.js';
import { startBareAnvil } from '../../libs/chain/src/testing/bare-anvil.js';
import { newKeys, Outsider } from '../../libs/chain/src/testing/outsider.js';
import { AnchorCheckpoints } from '../../libs/custody/src/anchor-checkpoints.js';
import { openTestDatabase, silentLogger as logger } from '../support/database.js';

const keys = newKeys();
const account = privateKeyToAccount(keys.operator);
let anvil, opened, node, chain, outsider: Outsider;

beforeAll(async () => {
  [anvil, opened] = await Promise.all([
    startBareAnvil(['--block-time', '0.05']),
    openTestDatabase(),
  ]);
  const { database, dataSource, dataDir } = opened;
  outsider = await Outsider.on(anvil);
  await outsider.giveGas(account.address);
  node = await startNode({ rpcUrl: anvil.url, dataDir, keys, logger });
  chain = await openChain({ node, keys, dataSource, logger, pace: { pollMs: 20, scanMs: 0 } });
  // Corrections need neither the log nor the outbox.
  new AnchorCheckpoints(database, undefined, undefined, chain, { anchorSeconds: 0 }, undefined);
});
afterAll(async () => {
  await chain.close();
  await Promise.all([node.stop(), anvil.kill(), opened.close()]);
});

const checkpointAt = (size: number) => ({
  origin: 'ledger.example',
  size,
  root: new Uint8Array(32),
});

/** Anchors a checkpoint, loses it to a fork where its nonce goes elsewhere, and gives its row after the repair. */
async function anchorAndLose(size: number, onTheFork: () => Promise<`0x${string}`>) {
  const text = `ledger.example\n${size}\n${Buffer.alloc(32).toString('base64')}\n\n— ledger.example ${'A'.repeat(92)}\n`;
  const fork = await outsider.call('evm_snapshot');
  const { txHash, blockNumber } = await chain.anchor(sha256Hex(text), checkpointAt(size));
  await opened.database.query(`INSERT INTO anchors VALUES ('key', $1, $2, $3, $4)`, [
    size,
    text,
    txHash,
    blockNumber,
  ]);
  await outsider.call('evm_revert', fork);
  await outsider.mined(await onTheFork());
  for (const write of await chain.reorgs.undone(10)) await chain.reorgs.repair(write);
  return opened.database.query('SELECT tx_hash, block_number::int FROM anchors WHERE size = $1', [
    size,
  ]);
}

describe('an anchor that a reorg undid', () => {
  const send = (call) => outsider.client.sendTransaction({ account, chain: null, ...call });

  it('is named by the transaction that anchors it now', async () => {
    const [row] = await anchorAndLose(5, () => send({ to: account.address }));
    expect(
      await withNode(anvil.url, (rpc) => findAnchoring(rpc, row.tx_hash, checkpointAt(5))),
    ).toMatchObject({ blockNumber: row.block_number });
  });

  it('gives way to a later one that got in first', async () => {
    expect(
      await anchorAndLose(6, () => send(anchorCall(chain.info.escrow, checkpointAt(7)))),
    ).toEqual([]);
  });
});
