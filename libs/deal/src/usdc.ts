import type { Address, Hex } from './hex.js';

/** Base Sepolia's id and token. The local chain shares them, so stock clients work on both. */
export const CHAIN_ID = 84532;
export const USDC_ADDRESS: Address = '0x036CbD53842c5426634e7929541eC2318f3dCF7e';

export const USDC_DOMAIN = {
  name: 'USDC',
  version: '2',
  chainId: CHAIN_ID,
  verifyingContract: USDC_ADDRESS,
} as const;

/** A signed EIP-3009 transfer, as x402's `exact` scheme carries it. */
export interface Authorization {
  from: Address;
  to: Address;
  value: bigint;
  validAfter: bigint;
  validBefore: bigint;
  nonce: Hex;
  signature: Hex;
}

const TRANSFER_TYPES = {
  TransferWithAuthorization: [
    { name: 'from', type: 'address' },
    { name: 'to', type: 'address' },
    { name: 'value', type: 'uint256' },
    { name: 'validAfter', type: 'uint256' },
    { name: 'validBefore', type: 'uint256' },
    { name: 'nonce', type: 'bytes32' },
  ],
} as const;

/** The EIP-712 message that a payer signs, in the shape viem's `signTypedData` takes. */
export function transferTypedData(message: Omit<Authorization, 'signature'>) {
  const primaryType = 'TransferWithAuthorization';
  return { domain: USDC_DOMAIN, types: TRANSFER_TYPES, primaryType, message } as const;
}
