import type { Address, Hex } from 'viem';
import type { RpcEndpoint } from './json-rpc.js';

/** Each sender's transactions that wait for an earlier nonce, by their own. */
type Queued = Record<Address, Record<number, { hash: Hex }>>;

/**
 * Anvil frees a waiting transaction only at the moment when the one before it is mined. One that has
 * missed that moment waits for ever, with all its sender's later ones, and is refused if sent again.
 */
export async function freeStranded(anvil: RpcEndpoint, signedBytes: ReadonlyMap<Hex, Hex>) {
  const call = (method: string, ...params: unknown[]) => anvil.request({ method, params });
  const { queued } = (await call('txpool_content')) as { queued: Queued };
  for (const [sender, byNonce] of Object.entries(queued)) {
    if (!byNonce[Number(await call('eth_getTransactionCount', sender, 'latest'))]) continue;
    const waiting = Object.values(byNonce).flatMap(({ hash }) => signedBytes.get(hash) ?? []);
    // Dropping one by its hash does not reach those that wait.
    await call('anvil_removePoolTransactions', sender);
    // One that is refused now, as when its sender has just sent it again, must not hold up the rest.
    for (const raw of waiting) await call('eth_sendRawTransaction', raw).catch(() => undefined);
  }
}
