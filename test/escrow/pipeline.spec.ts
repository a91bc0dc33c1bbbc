import { escrowAbi } from '#chain';
import { createDeployment } from '../support/deployment.js';
import { eventually } from '../support/eventually.js';
import { openMarket } from '../support/market.js';
import { startNetwork } from './support/network.js';
import { buySigned } from './support/paying.js';

const PURCHASES = 200;
const BLOCK_MS = 2000;

// It races the clock, so it is a benchmark, and runs only when asked for.
(process.env.BENCH_SETTLEMENT ? it : it.skip)(
  'settles 200 purchases within 10 blocks of 2 s (skipped unless BENCH_SETTLEMENT is set)',
  async () => {
    const network = await startNetwork();
    await network.giveGas();
    const deployment = await createDeployment({
      ...network.settingsFor('server'),
      PUBLIC_URL: 'https://ledger.example',
    });
    try {
      const server = await deployment.start();
      const { client } = network.outsider;
      const market = await openMarket(server, {
        minted: true,
        outsider: network.outsider,
        listing: { price: '1000' },
      });
      const purchases = await Promise.all(
        Array.from({ length: PURCHASES }, () => buySigned(market)),
      );
      for (const { id } of purchases) await market.reaches(id, 'escrowed');

      network.blockMs = BLOCK_MS;
      const start = await client.getBlockNumber();
      await Promise.all(purchases.map(({ id }) => market.deliver(id, '17 * 23 = 391')));
      await eventually(
        async () =>
          expect(await server.admin.read('/v1/purchases?status=escrowed&limit=1')).toEqual([]),
        120_000,
      );
      const recorded = Number((await client.getBlockNumber()) - start);

      const payouts = await client.getContractEvents({
        abi: escrowAbi,
        eventName: 'Settled',
        fromBlock: start,
      });
      const mined = Number(payouts.at(-1).blockNumber - start);
      process.stdout.write(
        `From the first delivery: all mined in ${mined} blocks, and recorded in ${recorded}.\n`,
      );
      expect(payouts).toHaveLength(PURCHASES);
      expect(mined).toBeLessThanOrEqual(10);
    } finally {
      await deployment.remove();
      await network.stop();
    }
  },
  600_000,
);
