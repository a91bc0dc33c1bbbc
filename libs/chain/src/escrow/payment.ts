import type { Address, Hex } from 'viem';
import type { Authorization, EscrowTerms } from '#deal';

export type { Authorization, EscrowTerms };

export interface Payment {
  terms: EscrowTerms;
  /** 32 bytes that name the purchase. */
  id: Hex;
  authorization: Authorization;
}

export type PaymentFault =
  | 'insufficient_funds'
  | 'invalid_exact_evm_payload_signature'
  | 'invalid_exact_evm_payload_authorization_valid_after'
  | 'invalid_exact_evm_payload_authorization_valid_before'
  | 'invalid_exact_evm_nonce_already_used'
  | 'invalid_transaction_state'
  | 'payment_timed_out'
  | 'purchase_withdrawn';

export interface Refusal {
  ok: false;
  reason: PaymentFault;
}

export interface OpenedHold {
  ok: true;
  txHash: Hex;
  /** The transaction that moved the money: `txHash`, unless someone got to the token first. */
  fundingTxHash: Hex;
  openedAt: number;
  deadline: number;
}

export interface Settlement {
  txHash: Hex;
  toSeller: bigint;
  toPayer: bigint;
  /** Parties whose share the token refused to move. The vault keeps it for them to claim. */
  deferred: Address[];
}
