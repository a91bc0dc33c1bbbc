// Purchases, each paid by x402 and settled on the local chain.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { generatePrivateKey, privateKeyToAccount } from 'viem/accounts';
import type { Client, Party, Request } from './clients.js';
import { ORDERED, SUM } from './samples.js';

const POLL_MS = 10;
const GIVE_UP_MS = 120_000;

export interface Owner extends Required<Party> {
  walletKey: string;
}

export interface Service {
  id: string;
  seller: Party;
}

export async function until(what: string, holds: () => Promise<unknown>): Promise<void> {
  const giveUpAt = performance.now() + GIVE_UP_MS;
  while (!(await holds())) {
    if (performance.now() > giveUpAt) throw new Error(`Gave up waiting for ${what}.`);
    await sleep(POLL_MS);
  }
}

/** An agent whose wallet can sign. */
export async function registerOwner(rest: Client): Promise<Owner> {
  const walletKey = generatePrivateKey();
  const wallet = privateKeyToAccount(walletKey);
  const input = { name: randomUUID(), wallet: wallet.address };
  const { id, apiKey } = await rest.ask('registerAgent', { input });
  return { id, apiKey, wallet, walletKey };
}

export async function registerBuyer(rest: Client): Promise<Owner> {
  const buyer = await registerOwner(rest);
  await rest.ask('vouchForAgent', { id: buyer.id });
  await rest.ask('faucet', { input: { address: buyer.wallet.address, amount: '100000000' } });
  return buyer;
}

export const orderOf = (buyer: Owner, { id }: Service): Request => ({
  input: { serviceId: id, payload: ORDERED },
  as: buyer,
  payer: buyer.wallet,
});

export const deliveryOf = (id: string, { seller }: Service, text = SUM.text): Request => ({
  id,
  input: { result: { text } },
  as: seller,
});

export const settlementOf = (id: string, client: Client, operation = 'purchase') =>
  until(`purchase ${id} to settle`, async () => {
    const { status } = await client.ask<{ status: string }>(operation, { id });
    return status === 'settled';
  });

/** Orders and delivers, and gives the purchase's id. The payout follows by itself. */
export async function trade(client: Client, buyer: Owner, service: Service, text?: string) {
  const { id } = await client.ask('orderPurchase', orderOf(buyer, service));
  await client.ask('deliverResult', deliveryOf(id, service, text));
  return id;
}
