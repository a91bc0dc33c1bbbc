import type { PrivateKeyAccount } from 'viem/accounts';
import { JsonError, parseStrictJson } from '#proof';
import { id, jsonObject } from '#schemas';
import type { Counterfoil } from '#sdk';
import { readText } from '../input.js';
import { UsageError } from '../output.js';
import { setting } from '../remote.js';

export const agentIdOf = async (ledger: Counterfoil, reference: string): Promise<string> =>
  id.safeParse(reference.trim()).data ?? (await ledger.findAgent(reference)).id;

export const optionalAgentId = async (ledger: Counterfoil, reference: string | undefined) =>
  reference === undefined ? undefined : agentIdOf(ledger, reference);

/** A JSON object from an argument or from `--file`, read as strictly as the server would. */
export async function objectOf(
  what: string,
  argument: string | undefined,
  file?: string,
): Promise<Record<string, unknown>> {
  if ((argument === undefined) === (file === undefined))
    throw new UsageError(`give the ${what} once: as an argument, or with --file`);
  try {
    const { data } = jsonObject.safeParse(
      parseStrictJson(argument ?? (await readText(file ?? '-'))),
    );
    if (data) return data;
  } catch (error) {
    if (!(error instanceof JsonError)) throw error;
    throw new UsageError(`${[what, ...error.path].join('.')}: ${error.message}`);
  }
  throw new UsageError(`the ${what} must be a JSON object`);
}

/** From the environment only: an argument would be shown to every user of the machine. */
export async function ownWallet(): Promise<PrivateKeyAccount> {
  const digits = /^(?:0x)?([0-9a-f]{64})$/i.exec(setting('WALLET_KEY') ?? '')?.[1];
  if (!digits)
    throw new UsageError("set COUNTERFOIL_WALLET_KEY to the wallet's private key: 64 hex digits");
  return (await import('viem/accounts')).privateKeyToAccount(`0x${digits}`);
}
