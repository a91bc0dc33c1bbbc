import type { IncomingHttpHeaders } from 'node:http';
import { base64nopad } from '@scure/base';
import type { Hex } from 'viem';
import { getAddress } from 'viem/utils';
import { z } from 'zod';
import type { Authorization } from '#chain';
import { fieldAt, fieldProblem } from '#platform';
import { address, bytes32, signature } from '#schemas';

const uint256 = z
  .string()
  .regex(/^\d{1,78}$/, { error: 'must be a decimal string', abort: true })
  .refine((digits) => BigInt(digits) < 2n ** 256n, 'is past 2^256');

const signedTransfer = z.object({
  signature,
  authorization: z.object({
    from: address,
    to: address,
    value: uint256,
    validAfter: uint256,
    validBefore: uint256,
    nonce: bytes32,
  }),
});
export type SignedTransfer = z.infer<typeof signedTransfer>;

const choice = { scheme: z.string(), network: z.string() };
const envelope = z.discriminatedUnion('x402Version', [
  z.object({ x402Version: z.literal(1), ...choice, payload: signedTransfer }),
  z.object({
    x402Version: z.literal(2),
    accepted: z.object({ ...choice, asset: z.string().optional() }),
    payload: signedTransfer,
  }),
]);

export interface OfferedPayment {
  version: 1 | 2;
  scheme: string;
  network: string;
  asset?: string;
  transfer: SignedTransfer;
}

function decode(header: string, text: string): unknown {
  try {
    // Stock servers take it with or without its padding.
    return JSON.parse(new TextDecoder().decode(base64nopad.decode(text.replace(/==?$/, ''))));
  } catch {
    throw fieldProblem(400, 'invalid_payload', header, 'must be JSON in standard base64');
  }
}

/** The x402 payment that a request carries, in either version, if it carries one. */
export function paymentIn(headers: IncomingHttpHeaders): OfferedPayment | undefined {
  const header = ['PAYMENT-SIGNATURE', 'X-PAYMENT'].find((name) => headers[name.toLowerCase()]);
  if (!header) return undefined;
  const parsed = envelope.safeParse(decode(header, String(headers[header.toLowerCase()])));
  if (!parsed.success) {
    const { path = [], message = '' } = parsed.error.issues[0] ?? {};
    const code = path[0] === 'x402Version' ? 'invalid_x402_version' : 'invalid_payload';
    throw fieldProblem(400, code, fieldAt([header, ...path]), message);
  }
  const { data } = parsed;
  const { scheme, network } = data.x402Version === 1 ? data : data.accepted;
  const asset = data.x402Version === 2 ? data.accepted.asset : undefined;
  return { version: data.x402Version, scheme, network, asset, transfer: data.payload };
}

export function authorizationOf({ signature, authorization }: SignedTransfer): Authorization {
  const { from, to, value, validAfter, validBefore, nonce } = authorization;
  return {
    from: getAddress(from.toLowerCase()),
    to: getAddress(to.toLowerCase()),
    value: BigInt(value),
    validAfter: BigInt(validAfter),
    validBefore: BigInt(validBefore),
    nonce: nonce.toLowerCase() as Hex,
    signature,
  };
}
