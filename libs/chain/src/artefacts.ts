import { readFileSync } from 'node:fs';
import type { Abi, Hex } from 'viem';
import { builtFile } from '#version';

export interface Artefact {
  abi: Abi;
  creationCode: Hex;
  /** What stays at the address, before any constructor has filled in immutables. */
  code: Hex;
}

type ContractName =
  | 'Escrow'
  | 'Vault'
  | 'StandInUsdc'
  | 'StandInIdentityRegistry'
  | 'StandInReputationRegistry'
  | 'OwnedWallet'
  | 'Batcher';

interface Build {
  contracts: Record<ContractName, Artefact>;
}

let build: Build | undefined;

/** A contract as `npm run build` compiled it. */
export function artefact(name: ContractName): Artefact {
  build ??= JSON.parse(readFileSync(builtFile('contracts/artefacts.json'), 'utf8')) as Build;
  return build.contracts[name];
}
