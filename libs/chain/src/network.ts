import type { Address, Hex } from 'viem';

export { CHAIN_ID, USDC_ADDRESS, USDC_DOMAIN } from '#deal';

/** Base Sepolia's addresses. The local chain shares them, so stock clients work on both. */
export const IDENTITY_REGISTRY: Address = '0x8004A818BFB912233c491871b3d84c89A494BD9e';
export const REPUTATION_REGISTRY: Address = '0x8004B663056A597Dffe9eCcC1965A193B7388713';

export type Network = 'local' | 'base-sepolia';

export interface ChainKeys {
  /** Runs the escrow and mints identities. */
  operator: Hex;
  /** Gives feedback, which the registry refuses from an identity's owner. */
  relayer: Hex;
}
