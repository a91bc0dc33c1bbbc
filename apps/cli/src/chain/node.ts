import { CHAIN_ID, ChainUnavailableError, withNode, type Rpc } from '#chain';
import type { LogInfo } from '#schemas';
import { CommandError, UsageError } from '../output.js';
import { isOnThisMachine, type Remote } from '../remote.js';

/** The node that the user names. A server's word is taken only for a chain on this machine. */
export async function rpcUrlOf(options: { rpcUrl?: string }, server?: Remote): Promise<string> {
  const named = options.rpcUrl ?? process.env.COUNTERFOIL_RPC_URL?.trim();
  if (named) {
    if (!/^https?:\/\//i.test(named) || !URL.canParse(named))
      throw new UsageError('--rpc-url: must be an http or https URL');
    return named;
  }
  const offered =
    server && isOnThisMachine(server.url)
      ? (await server.get<LogInfo>('/v1/log')).chain.rpcUrl
      : undefined;
  if (offered && isOnThisMachine(offered)) return offered;
  throw new UsageError('name a node of the chain with --rpc-url or COUNTERFOIL_RPC_URL');
}

export async function onChain<Result>(
  rpcUrl: string,
  read: (rpc: Rpc) => Promise<Result>,
): Promise<Result> {
  try {
    return await withNode(rpcUrl, async (rpc) => {
      const chainId = Number(await rpc.request({ method: 'eth_chainId' }));
      if (chainId !== CHAIN_ID)
        throw new CommandError(`the node is on chain ${chainId}, not ${CHAIN_ID}`);
      return read(rpc);
    });
  } catch (error) {
    throw error instanceof ChainUnavailableError ? new CommandError(error.message) : error;
  }
}
