import { readFileSync } from 'node:fs';
import { type Address, encodeFunctionData, type Hex, parseAbi } from 'viem';
import { sharedPath } from '../../../../test/support/shared.js';
import { USDC_ADDRESS } from '../network.js';
import type { Outsider } from './outsider.js';

/** Circle's USDC and ERC-8004's registries, compiled from their source and set up behind their proxies. */
export const REAL_CONTRACTS = 'contracts/accounts.json';

interface Snapshot {
  /** Holds every role in the token. */
  admin: Address;
  accounts: Record<Address, { code: Hex; storage: Record<Hex, Hex> }>;
}

const abi = parseAbi([
  'function configureMinter(address minter, uint256 allowance)',
  'function updatePauser(address pauser)',
  'function updateBlacklister(address blacklister)',
]);

/** Puts them in the stand-ins' place, and lets `issuer` mint, pause and blacklist. */
export async function installRealContracts(issuer: Outsider): Promise<void> {
  const { admin, accounts } = JSON.parse(
    readFileSync(sharedPath(REAL_CONTRACTS), 'utf8'),
  ) as Snapshot;
  for (const [address, { code, storage }] of Object.entries(accounts)) {
    await issuer.call('anvil_setCode', address, code);
    for (const [slot, value] of Object.entries(storage))
      await issuer.call('anvil_setStorageAt', address, slot, value);
  }
  await issuer.giveGas(admin);
  await issuer.call('anvil_impersonateAccount', admin);
  const { address } = issuer.account;
  for (const data of [
    encodeFunctionData({ abi, functionName: 'configureMinter', args: [address, 10n ** 18n] }),
    encodeFunctionData({ abi, functionName: 'updatePauser', args: [address] }),
    encodeFunctionData({ abi, functionName: 'updateBlacklister', args: [address] }),
  ]) {
    const hash = await issuer.call('eth_sendTransaction', { from: admin, to: USDC_ADDRESS, data });
    await issuer.mined(hash as Hex);
  }
}
