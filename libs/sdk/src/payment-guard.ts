import { z } from 'zod';
import type * as Deal from '#deal';
import { toBase64, toHex } from '#proof';
import { escrowPlace, type EscrowPlace, type ServiceAcceptance } from '#schemas';
import { PaymentRefusedError, type PaymentRefusal } from './errors.js';
import { isSameFact } from './verifier.js';

/** The longest that a signature is left valid for, whatever the server asks. */
const MAX_VALID_SECONDS = 300;

/** A person, or the program's own logic. Text that an agent has read is neither. */
const PAYING_ORIGINS: unknown[] = ['user', 'program'];

/** Where the wish to pay came from. */
export type PaymentOrigin = 'user' | 'program' | 'untrusted';

/** A payment that has passed every other check, and will be signed if the policy allows it. */
export interface PaymentIntent extends EscrowPlace {
  origin: PaymentOrigin;
  /** In atomic units. */
  amount: bigint;
  serviceId: string;
  sellerId: string;
  acceptance: ServiceAcceptance;
  payload: Record<string, unknown>;
}

/** A viem account is one. */
export interface Wallet {
  address: Deal.Address;
  signTypedData(typedData: ReturnType<typeof Deal.transferTypedData>): Promise<Deal.Hex>;
}

export interface Payment {
  wallet: Wallet;
  origin: PaymentOrigin;
  /** The most to pay, in atomic units: `10_000n` is 0.01 USDC. */
  cap: bigint | string;
  /** Only `true` allows the payment. */
  policy: (intent: PaymentIntent) => boolean | Promise<boolean>;
}

/** What the buyer knows without the 402: its own order, and the signed listing. */
export interface Agreed extends Pick<
  PaymentIntent,
  'serviceId' | 'sellerId' | 'acceptance' | 'payload'
> {
  buyerId: string;
  deliverySeconds: number;
  escrow: string;
}

const challenge = z.object({
  escrow: escrowPlace,
  accepts: z.tuple([
    z.object({
      scheme: z.string(),
      network: z.string(),
      asset: z.string(),
      payTo: z.string(),
      maxAmountRequired: z.string().regex(/^[1-9]\d{0,77}$/),
      maxTimeoutSeconds: z.int().positive(),
    }),
  ]),
});

function insist(holds: unknown, code: PaymentRefusal, reason: string): asserts holds {
  if (!holds) throw new PaymentRefusedError(code, reason);
}

/** The checks that need no server. It takes what a caller without types might give. */
export function vetPayment({ origin, policy, cap }: Partial<Payment> = {}): void {
  insist(
    PAYING_ORIGINS.includes(origin),
    'origin_cannot_pay',
    `the origin must be "user" or "program", and is ${String(origin)}`,
  );
  insist(typeof policy === 'function', 'policy_required', 'a policy function is required');
  insist(
    /^\d+$/.test(String(cap)),
    'cap_required',
    'a cap is required, as a whole number of atomic units (10000 is 0.01 USDC)',
  );
}

/** Signs the payment that a 402's body asks for, or throws. It gives the `PAYMENT-SIGNATURE` header. */
export async function guardedPayment(
  problem: unknown,
  agreed: Agreed,
  payment: Payment,
): Promise<{ header: string; intent: PaymentIntent }> {
  vetPayment(payment);
  const { wallet, origin, cap, policy } = payment;
  const { CHAIN_ID, USDC_ADDRESS, termsOf, transferTypedData, vaultAddress } =
    await import('#deal');
  const { data: asked } = challenge.safeParse(problem);
  insist(asked, 'wrong_payee', 'the 402 does not name one payment and its escrow terms');
  const [offer] = asked.accepts;

  insist(
    offer.scheme === 'exact' &&
      offer.network === 'base-sepolia' &&
      isSameFact(offer.asset, USDC_ADDRESS),
    'wrong_token',
    'the 402 asks for something else than an exact amount of USDC on Base Sepolia',
  );
  const amount = BigInt(offer.maxAmountRequired);
  insist(amount <= BigInt(cap), 'cap_exceeded', `the price is ${amount}, and the cap is ${cap}`);

  const { escrow, network } = asked.escrow;
  insist(
    isSameFact(escrow, agreed.escrow),
    'wrong_payee',
    `the 402 names the escrow ${escrow}, and the pinned one is ${agreed.escrow}`,
  );
  const terms = termsOf({ ...agreed, payer: wallet.address, seller: asked.escrow.terms.seller });
  const vault = vaultAddress(escrow, terms);
  insist(
    isSameFact(offer.payTo, vault),
    'wrong_payee',
    `the payee is ${offer.payTo}, and the escrow's vault for the agreed terms is ${vault}`,
  );

  const { serviceId, sellerId, acceptance, payload } = agreed;
  const order = { serviceId, sellerId, acceptance, payload };
  const intent = { origin, amount, ...order, network, escrow, vault, terms };
  const decision: unknown = await policy(structuredClone(intent));
  insist(decision === true, 'policy_refused', 'the policy did not allow it');

  const validSeconds = Math.min(offer.maxTimeoutSeconds, MAX_VALID_SECONDS);
  const authorization = {
    from: wallet.address,
    to: vault,
    value: amount,
    validAfter: 0n,
    validBefore: BigInt(Math.floor(Date.now() / 1000) + validSeconds),
    nonce: `0x${toHex(crypto.getRandomValues(new Uint8Array(32)))}` as const,
  };
  const signature = await wallet.signTypedData(transferTypedData(authorization));
  const accepted = {
    scheme: 'exact',
    network: `eip155:${CHAIN_ID}`,
    asset: USDC_ADDRESS,
    payTo: vault,
    amount,
    maxTimeoutSeconds: validSeconds,
  };
  const signed = JSON.stringify(
    { x402Version: 2, accepted, payload: { signature, authorization } },
    (_key, value: unknown) => (typeof value === 'bigint' ? String(value) : value),
  );
  return { header: toBase64(new TextEncoder().encode(signed)), intent };
}
