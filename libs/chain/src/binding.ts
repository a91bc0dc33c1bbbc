import type { DataSource } from 'typeorm';
import type { Address } from 'viem';
import { StartupError } from '#platform';
import type { Network } from './network.js';

/** The chain and keys that a database's records speak of. */
export interface Binding {
  network: Network;
  localId: string | null;
  operator: Address;
  relayer: Address;
}

/** Why a database bound to `stored` cannot run with `found`, and what to do; null if it can. */
function bindingConflict(stored: Binding, found: Binding): string | null {
  if (stored.network !== found.network) {
    return stored.network === 'local'
      ? 'This ledger belongs to a local chain, not Base Sepolia: unset COUNTERFOIL_RPC_URL, or start with a new data folder and database.'
      : 'This ledger belongs to Base Sepolia, not a local chain: set COUNTERFOIL_RPC_URL to a Base Sepolia node.';
  }
  if (stored.localId !== found.localId) {
    return 'This ledger belongs to another local chain: set COUNTERFOIL_DATA_DIR to the folder it was started with, or start with a new database.';
  }
  for (const role of ['operator', 'relayer'] as const) {
    if (stored[role] === found[role]) continue;
    return `This ledger's ${role} is ${stored[role]}, not ${found[role]}: set COUNTERFOIL_${role.toUpperCase()}_KEY to its key.`;
  }
  return null;
}

/** Binds the database, or refuses if it is bound otherwise. Gives its escrow, if one is deployed. */
export function bind(dataSource: DataSource, found: Binding): Promise<Address | null> {
  return dataSource.transaction(async (db) => {
    await db.query('LOCK TABLE chain_binding IN EXCLUSIVE MODE');
    const [stored] = await db.query<(Binding & { escrow: Address | null })[]>(
      'SELECT network, local_id AS "localId", operator, relayer, escrow FROM chain_binding',
    );
    if (stored) {
      const conflict = bindingConflict(stored, found);
      if (!conflict) return stored.escrow;
      if (stored.escrow) throw new StartupError(conflict);
      // That first start never got as far as an escrow, so nothing depends on what it chose.
      await db.query('DELETE FROM chain_transactions; DELETE FROM chain_binding');
    }
    await db.query(
      'INSERT INTO chain_binding (network, local_id, operator, relayer) VALUES ($1, $2, $3, $4)',
      [found.network, found.localId, found.operator, found.relayer],
    );
    return null;
  });
}

export async function bindEscrow(
  dataSource: DataSource,
  bound: Binding,
  escrow: Address,
): Promise<void> {
  const [, updated] = await dataSource.query<[unknown, number]>(
    `UPDATE chain_binding SET escrow = $1
     WHERE local_id IS NOT DISTINCT FROM $2 AND operator = $3 AND relayer = $4`,
    [escrow, bound.localId, bound.operator, bound.relayer],
  );
  if (updated === 0) {
    throw new StartupError(
      'Another process started on this database with another chain or other keys: give both the same settings.',
    );
  }
}
