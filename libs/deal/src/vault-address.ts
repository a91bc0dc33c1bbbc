import {
  concat,
  encodeAbiParameters,
  getCreate2Address,
  getCreateAddress,
  keccak256,
  parseAbiParameters,
} from 'viem/utils';
import type { Address } from './hex.js';
import type { EscrowTerms } from './terms.js';

const TERMS = parseAbiParameters('address, address, bytes32, uint32');

// EIP-1167's creation code, on either side of the address that the clone delegates to.
const CLONE_PREFIX = '0x3d602d80600a3d3981f3363d3d373d3d3d363d73';
const CLONE_SUFFIX = '0x5af43d82803e903d91602b57fd5bf3';

/** The address to pay under these terms, as `Escrow.vaultOf` gives it. */
export function vaultAddress(escrow: Address, terms: EscrowTerms): Address {
  const { payer, seller, serviceHash, holdSeconds } = terms;
  // The shared vault code is the first contract that the escrow creates.
  const vaultCode = getCreateAddress({ from: escrow, nonce: 1n });
  return getCreate2Address({
    from: escrow,
    salt: keccak256(encodeAbiParameters(TERMS, [payer, seller, serviceHash, holdSeconds])),
    bytecode: concat([CLONE_PREFIX, vaultCode, CLONE_SUFFIX]),
  });
}
