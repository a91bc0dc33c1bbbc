import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { privateKeyToAddress } from 'viem/accounts';
import { RpcError } from '../../../libs/chain/src/errors.js';
import { startBareAnvil } from '../../../libs/chain/src/testing/bare-anvil.js';
import { newKeys, Outsider } from '../../../libs/chain/src/testing/outsider.js';

/** Answers a call by `pass`, or with an HTTP status, or with 'silence' not at all. */
export type Fault = (
  call: { caller: string; method: string; params: unknown[] },
  pass: () => Promise<object>,
) => Promise<object | number | 'silence'>;

const NO_FAULT: Fault = (_, pass) => pass();

/** A chain that passes for Base Sepolia, behind a provider that a test can make misbehave. */
export async function startNetwork({ finalAfterBlocks = 64 } = {}) {
  const anvil = await startBareAnvil([
    '--no-mining',
    `--slots-in-an-epoch=${finalAfterBlocks / 2}`,
  ]);
  const outsider = await Outsider.on(anvil);
  const keys = newKeys();
  const [operator, relayer] = [keys.operator, keys.relayer].map(privateKeyToAddress);

  const provider = createServer(async (request, response) => {
    const body = await json(request).catch(() => null);
    if (!body) return void response.writeHead(404).end();
    const { id, method, params = [] } = body;
    const pass = () =>
      anvil.request({ method, params }).then(
        (result) => ({ result }),
        (error) => ({
          error: error instanceof RpcError ? error.answer : { code: -32603, message: 'down' },
        }),
      );
    const answer = await network.fault({ caller: request.url.slice(1), method, params }, pass);
    if (typeof answer === 'number') response.writeHead(answer).end();
    else if (answer !== 'silence') response.end(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
  }).listen(0, '127.0.0.1');
  await once(provider, 'listening');

  // Blocks and reorgs take turns: anvil does not guard one against the other.
  let turn: Promise<unknown> = Promise.resolve();
  const inTurn = (method: string, ...params: unknown[]) =>
    (turn = turn.then(() => outsider.call(method, ...params)));
  let running = true;

  const network = {
    url: anvil.url,
    outsider,
    operator,
    relayer,
    fault: NO_FAULT,
    /** Zero stops the mining. */
    blockMs: 100,
    heal: () => void (network.fault = NO_FAULT),
    urlFor: (caller: string) => `http://127.0.0.1:${provider.address().port}/${caller}`,
    settingsFor: (caller: string) => ({
      RPC_URL: network.urlFor(caller),
      OPERATOR_KEY: keys.operator,
      RELAYER_KEY: keys.relayer,
    }),
    giveGas: () => Promise.all([operator, relayer].map((address) => outsider.giveGas(address))),
    mine: (blocks = 1) => inTurn('anvil_mine', blocks),
    async pause() {
      network.blockMs = 0;
      await turn;
    },
    /** Replaces the newest blocks with empty ones. Their transactions are lost. */
    reorg: (depth: number) => inTurn('anvil_reorg', depth, []),
    pooled: async () => Number((await outsider.call('txpool_status')).pending),
    async stop() {
      running = false;
      await miner;
      provider.closeAllConnections();
      provider.close();
      await anvil.kill();
    },
  };
  const miner = (async () => {
    while (running)
      await Promise.all([network.blockMs && network.mine(), sleep(network.blockMs || 20)]);
  })();
  return network;
}

export type Network = Awaited<ReturnType<typeof startNetwork>>;
