import type { Address } from 'viem';
import { hashStruct } from 'viem/utils';
import { StartupError } from '#platform';
import { escrowAbi, identityAbi, reputationAbi, usdcAbi } from './abi.js';
import {
  CHAIN_ID,
  IDENTITY_REGISTRY,
  type Network,
  REPUTATION_REGISTRY,
  USDC_ADDRESS,
  USDC_DOMAIN,
} from './network.js';
import { localIdOf } from './node/stand-ins.js';
import { failedToExecute, type Rpc } from './rpc.js';

const REGISTRY_VERSION = '2.0.0';
const USE_BASE_SEPOLIA =
  'set COUNTERFOIL_RPC_URL to a Base Sepolia node, or unset it for a local chain';

const DOMAIN_TYPES = {
  EIP712Domain: [
    { name: 'name', type: 'string' },
    { name: 'version', type: 'string' },
    { name: 'chainId', type: 'uint256' },
    { name: 'verifyingContract', type: 'address' },
  ],
} as const;

export interface ChainIdentity {
  network: Network;
  localId: string | null;
}

/** Checks that the node has the contracts we were written for, and says which chain it is. */
export async function identifyChain(rpc: Rpc): Promise<ChainIdentity> {
  const chainId = Number(await rpc.request({ method: 'eth_chainId' }));
  if (chainId !== CHAIN_ID) {
    throw new StartupError(
      `The node is on chain ${chainId}, not ${CHAIN_ID}: ${USE_BASE_SEPOLIA}.`,
    );
  }
  const localId = localIdOf(await codeOf(rpc, 'USDC', USDC_ADDRESS));
  await codeOf(rpc, 'Identity registry', IDENTITY_REGISTRY);
  await codeOf(rpc, 'Reputation registry', REPUTATION_REGISTRY);

  const [identityVersion, reputationVersion, linked, separator] = await Promise.all([
    rpc.read(IDENTITY_REGISTRY, identityAbi, 'getVersion', []),
    rpc.read(REPUTATION_REGISTRY, reputationAbi, 'getVersion', []),
    rpc
      .read(REPUTATION_REGISTRY, reputationAbi, 'getIdentityRegistry', [])
      .catch((error: unknown) => {
        if (failedToExecute(error)) return 'unknown';
        throw error;
      }),
    rpc.read(USDC_ADDRESS, usdcAbi, 'DOMAIN_SEPARATOR', []),
  ]);
  const data = { ...USDC_DOMAIN, chainId: BigInt(CHAIN_ID) };
  const ourSeparator = hashStruct({ data, primaryType: 'EIP712Domain', types: DOMAIN_TYPES });
  const remedy = `upgrade Counterfoil, or ${USE_BASE_SEPOLIA}`;
  expectAll(remedy, [
    ["The Identity registry's version", identityVersion, REGISTRY_VERSION],
    ["The Reputation registry's version", reputationVersion, REGISTRY_VERSION],
    ["The Reputation registry's Identity registry", linked, IDENTITY_REGISTRY],
    ["USDC's domain separator", separator, ourSeparator],
  ]);
  return { network: localId ? 'local' : 'base-sepolia', localId };
}

export async function checkEscrow(rpc: Rpc, escrow: Address, operator: Address): Promise<void> {
  const remedy = 'use the node, or restore the data folder, that this ledger last ran with';
  await codeOf(rpc, 'escrow', escrow, remedy);
  expectAll(remedy, [
    ["The escrow's operator", await rpc.read(escrow, escrowAbi, 'operator', []), operator],
    ["The escrow's token", await rpc.read(escrow, escrowAbi, 'token', []), USDC_ADDRESS],
  ]);
}

async function codeOf(rpc: Rpc, name: string, address: Address, remedy = USE_BASE_SEPOLIA) {
  const code = await rpc.code(address);
  if (code === '0x') throw new StartupError(`The chain has no ${name} at ${address}: ${remedy}.`);
  return code;
}

function expectAll(remedy: string, facts: [what: string, found: string, wanted: string][]): void {
  for (const [what, found, wanted] of facts) {
    if (found !== wanted) throw new StartupError(`${what} is ${found}, not ${wanted}: ${remedy}.`);
  }
}
