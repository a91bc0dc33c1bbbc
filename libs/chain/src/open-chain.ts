import assert from 'node:assert';
import type { Logger } from 'pino';
import type { DataSource } from 'typeorm';
import type { Address, Hex } from 'viem';
import { encodeDeployData, getAddress } from 'viem/utils';
import { StartupError } from '#platform';
import { escrowAbi } from './abi.js';
import { artefact } from './artefacts.js';
import { bind, bindEscrow } from './binding.js';
import { Chain } from './chain.js';
import { ChainUnavailableError, OutOfGasMoneyError } from './errors.js';
import { type ChainKeys, USDC_ADDRESS } from './network.js';
import { provideGas } from './node/stand-ins.js';
import type { ChainNode } from './node/start-node.js';
import { Rpc } from './rpc.js';
import { type Pace, PACES } from './sender/pace.js';
import { Sender } from './sender/sender.js';
import { type ChainIdentity, checkEscrow, identifyChain } from './startup-checks.js';

export interface OpenChainOptions {
  node: ChainNode;
  keys: ChainKeys;
  dataSource: DataSource;
  logger: Logger;
  /** Without a public URL, links name this machine, which serves for a local chain alone. */
  lacksPublicUrl?: boolean;
  /** Overrides the network's own timings. */
  pace?: Partial<Omit<Pace, 'depth' | 'tip'>>;
}

const DEPLOY_GAS = 3_000_000;

/** Checks the chain, binds the database to it and deploys the escrow if this is the first start. */
export async function openChain(options: OpenChainOptions): Promise<Chain> {
  let rpc = new Rpc(options.node);
  try {
    const identity = await identifyChain(rpc);
    rpc = new Rpc(options.node, PACES[identity.network].tip);
    return await connect(rpc, identity, options);
  } catch (error) {
    rpc.close();
    if (!(error instanceof ChainUnavailableError)) throw error;
    const advice =
      error instanceof OutOfGasMoneyError ? '' : ' Check COUNTERFOIL_RPC_URL and start again.';
    throw new StartupError(`${error.message}${advice}`.replace(/\s+/g, ' '));
  }
}

async function connect(
  rpc: Rpc,
  { network, localId }: ChainIdentity,
  options: OpenChainOptions,
): Promise<Chain> {
  const { node, keys, dataSource, logger } = options;
  const pace = { ...PACES[network], ...options.pace };
  const senderFor = (key: Hex) => new Sender({ key, rpc, dataSource, pace, logger });
  const operator = senderFor(keys.operator);
  const relayer = senderFor(keys.relayer);
  if (operator.address === relayer.address) {
    throw new StartupError(
      'COUNTERFOIL_OPERATOR_KEY and COUNTERFOIL_RELAYER_KEY must differ: the registry refuses feedback from the key that minted.',
    );
  }

  const binding = { network, localId, operator: operator.address, relayer: relayer.address };
  let escrowAddress = await bind(dataSource, binding);
  if (network === 'local') await provideGas(node, [operator.address, relayer.address]);
  if (!escrowAddress) {
    escrowAddress = await deployEscrow(operator);
    await bindEscrow(dataSource, binding, escrowAddress);
    logger.info({ network, escrow: escrowAddress }, 'Deployed the escrow.');
  }
  await checkEscrow(rpc, escrowAddress, operator.address);
  const firstBlock = Number(await rpc.read(escrowAddress, escrowAbi, 'deployedBlock', []));
  const parts = { network, escrowAddress, node, rpc, pace, operator, relayer };
  const linksWork = network === 'local' || !options.lacksPublicUrl;
  return new Chain({ ...parts, firstBlock, linksWork, dataSource, logger });
}

async function deployEscrow(operator: Sender): Promise<Address> {
  const bytecode = artefact('Escrow').creationCode;
  const data = encodeDeployData({
    abi: escrowAbi,
    bytecode,
    args: [USDC_ADDRESS, operator.address],
  });
  const call = { data, gas: DEPLOY_GAS };
  const { contractAddress } = await operator.sendOrThrow({ intent: 'deploy escrow', call });
  assert(contractAddress, 'a deployment names its contract');
  return getAddress(contractAddress);
}
