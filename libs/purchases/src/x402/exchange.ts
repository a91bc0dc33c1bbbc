import type { Address, Hex } from 'viem';
import { CHAIN_ID, USDC_ADDRESS, USDC_DOMAIN, type PaymentFault } from '#chain';
import { Problem } from '#platform';
import type { EscrowPlace } from '#schemas';
import { authorizationOf, type OfferedPayment } from './payment-header.js';

const NETWORK_IN_VERSION = { 1: 'base-sepolia', 2: `eip155:${CHAIN_ID}` };

/** How long a stock client makes its signature valid for. It must outlast our queue. */
const MAX_TIMEOUT_SECONDS = 300;

export interface Quote {
  resource: string;
  serviceId: string;
  amount: string;
  place: EscrowPlace;
}

const EXPLANATIONS = {
  payment_required:
    'This purchase must be paid by x402: sign one of the accepted payments and send the request again.',
  invalid_scheme: 'Only the "exact" scheme is accepted.',
  invalid_network: 'The payment is for another network.',
  invalid_payment_requirements: 'The payment is in another token than USDC.',
  invalid_exact_evm_payload_payer_mismatch:
    'The payment is from another wallet than the one quoted. Name that wallet as "payer".',
  invalid_exact_evm_payload_recipient_mismatch:
    'The payment is to another address than the escrow quoted.',
  invalid_exact_evm_payload_authorization_value_mismatch:
    'The payment is not for exactly the price.',
  invalid_exact_evm_payload_signature: "The payment's signature is not the payer's.",
  invalid_exact_evm_payload_authorization_valid_after: 'The payment is not valid yet.',
  invalid_exact_evm_payload_authorization_valid_before: 'The payment has expired, or is about to.',
  invalid_exact_evm_nonce_already_used: 'The payment has been used or cancelled already.',
  insufficient_funds: 'The payer does not hold enough USDC.',
  payment_timed_out: 'The payment could not be sent in time, and never will be.',
  purchase_withdrawn: 'The order was cancelled before its payment was sent.',
  invalid_transaction_state: 'The chain refuses the payment.',
} satisfies Record<PaymentFault, string> & Record<string, string>;

export type PaymentError = keyof typeof EXPLANATIONS;

/** Holds a payment against our own quote, never against the terms that it echoes. */
export function mismatchOf(payment: OfferedPayment, quote: Quote): PaymentError | undefined {
  const { from, to, value } = authorizationOf(payment.transfer);
  if (payment.scheme !== 'exact') return 'invalid_scheme';
  if (payment.network !== NETWORK_IN_VERSION[payment.version]) return 'invalid_network';
  if (payment.asset && payment.asset.toLowerCase() !== USDC_ADDRESS.toLowerCase())
    return 'invalid_payment_requirements';
  if (from !== quote.place.terms.payer) return 'invalid_exact_evm_payload_payer_mismatch';
  if (to !== quote.place.vault) return 'invalid_exact_evm_payload_recipient_mismatch';
  if (value !== BigInt(quote.amount))
    return 'invalid_exact_evm_payload_authorization_value_mismatch';
  return undefined;
}

const toHeader = (value: object) => Buffer.from(JSON.stringify(value)).toString('base64');

/** One 402 for both versions: version 2 reads the header, and version 1 the body. */
export function paymentRequired(
  { resource, serviceId, amount, place }: Quote,
  error: PaymentError,
): Problem {
  const about = {
    description: `Service ${serviceId}, held in escrow until the work is checked`,
    mimeType: 'application/json',
  };
  const terms = {
    scheme: 'exact',
    asset: USDC_ADDRESS,
    payTo: place.vault,
    maxTimeoutSeconds: MAX_TIMEOUT_SECONDS,
    extra: { name: USDC_DOMAIN.name, version: USDC_DOMAIN.version },
  };
  const v1 = {
    x402Version: 1,
    error,
    accepts: [
      { ...terms, network: NETWORK_IN_VERSION[1], maxAmountRequired: amount, resource, ...about },
    ],
  };
  // Without this, version 2 tells a client that its money moves only after the work is done.
  const extra = { ...terms.extra, paymentFlow: 'upfront' };
  const v2 = {
    x402Version: 2,
    error,
    resource: { url: resource, ...about },
    accepts: [{ ...terms, network: NETWORK_IN_VERSION[2], amount, extra }],
  };
  const failure = {
    success: false,
    errorReason: error,
    transaction: '',
    payer: place.terms.payer,
  } as const;
  return new Problem(402, error, EXPLANATIONS[error], {
    // With the terms, a buyer can work out `payTo` for itself, and sweep the vault without us.
    members: { ...v1, escrow: place },
    headers: {
      'payment-required': toHeader(v2),
      ...(error !== 'payment_required' && settlementHeaders(failure)),
    },
  });
}

type Settlement = { payer: Address } & (
  | { success: true; transaction: Hex; amount: string }
  | { success: false; transaction: ''; errorReason: PaymentError }
);

export function settlementHeaders(settlement: Settlement): Record<string, string> {
  const response = (version: 1 | 2) =>
    toHeader({ ...settlement, network: NETWORK_IN_VERSION[version] });
  return { 'x-payment-response': response(1), 'payment-response': response(2) };
}
