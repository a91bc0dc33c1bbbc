import type { Address, Hex } from 'viem';
import {
  encodeFunctionData,
  hashTypedData,
  isAddressEqual,
  pad,
  parseErc6492Signature,
  recoverAddress,
  size,
  slice,
} from 'viem/utils';
import { transferTypedData } from '#deal';
import { erc1271Abi } from '../abi.js';
import { USDC_ADDRESS } from '../network.js';
import type { Rpc } from '../rpc.js';
import type { Authorization } from './payment.js';

const HALF_CURVE_ORDER = 0x7fffffffffffffffffffffffffffffff5d576e7357a4501ddfe92f46681b20a0n;
const ERC1271_APPROVAL = pad('0x1626ba7e', { dir: 'right' });
const WALLET_GAS = 600_000;
const MAX_SIGNATURE_BYTES = 8192;

/** USDC cannot read ERC-6492. What is inside serves a deployed wallet, and fails for any other. */
export function unwrapped(signature: Hex): Hex {
  try {
    return parseErc6492Signature(signature).signature;
  } catch {
    return signature;
  }
}

export const usdcAccepts = (rpc: Rpc, authorization: Authorization): Promise<boolean> =>
  isSignedBy(
    rpc,
    authorization.from,
    hashTypedData(transferTypedData(authorization)),
    authorization.signature,
  );

/** USDC's own rule: an account with any code answers by ERC-1271 alone; one without, by ECDSA. */
export async function isSignedBy(
  rpc: Rpc,
  from: Address,
  digest: Hex,
  signature: Hex,
): Promise<boolean> {
  if (size(signature) > MAX_SIGNATURE_BYTES) return false;
  if ((await rpc.code(from)) !== '0x') {
    const data = encodeFunctionData({ abi: erc1271Abi, args: [digest, signature] });
    const answer = await rpc.simulate(USDC_ADDRESS, { to: from, data, gas: WALLET_GAS });
    return answer.ok && answer.output.startsWith(ERC1271_APPROVAL);
  }
  if (!isCanonical(signature)) return false;
  const signer = await recoverAddress({ hash: digest, signature }).catch(() => null);
  return signer !== null && isAddressEqual(signer, from);
}

/** Recovery alone would also take a high `s` and a `v` of 0 or 1. */
function isCanonical(signature: Hex): boolean {
  if (size(signature) !== 65) return false;
  const v = Number(slice(signature, 64));
  return BigInt(slice(signature, 32, 64)) <= HALF_CURVE_ORDER && (v === 27 || v === 28);
}
