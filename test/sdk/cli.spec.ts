import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runCli } from '../support/cli.js';
import { ADMIN_KEY, useServer } from '../support/deployment.js';
import { newKey } from '../support/receipts.js';
import { gather, PAYLOAD, SUM, type Parties } from './support/parties.js';

const shared = useServer();
let world: Parties;

beforeAll(async () => {
  world = await gather(shared.server);
});

const settingsOf = ({ id, apiKey, privateKey }) => ({
  AGENT_ID: id,
  API_KEY: apiKey,
  WALLET_KEY: privateKey,
});
const run = (args: string[], settings = {}, input?: string) =>
  runCli(
    args,
    { URL: shared.server.url, VERIFIER_KEY: world.pins.verifierKey, ...settings },
    input,
  );
const json = async (args: string[], settings = {}) => {
  const { stdout, code } = await run([...args, '--json'], settings);
  return { ...JSON.parse(stdout), code, stdout };
};

describe('the everyday commands', () => {
  it('go from nothing to a receipt that verifies offline', async () => {
    const { stdout } = await run(['agent', 'register', 'Zoë & Co'], { VERIFIER_KEY: '' });
    expect(stdout).toContain('verified only against the key that the server gave');
    const API_KEY = /export COUNTERFOIL_API_KEY=(\S+)/.exec(stdout)[1];
    const rated = await json(['rate', world.seller.name.toUpperCase(), '90'], { API_KEY });
    expect(rated).toMatchObject({ code: 0, data: { agentId: world.seller.id, rating: 90 } });
    const fetched = await json(['receipt', rated.receipt.leafHash]);
    const verified = await run(
      ['verify', '-', '--key', world.pins.verifierKey],
      {},
      fetched.stdout,
    );
    expect(verified.code).toBe(0);
  });

  it('sell, buy and deliver, with exit codes that a script can trust', async () => {
    const [buyer, seller] = [settingsOf(world.buyer), settingsOf(world.seller)];
    const offer = ['service', 'offer', 'Sums', '--price', '12345', '--acceptance', 'Arithmetic'];
    const service = await json(offer, seller);
    const file = join(shared.deployment.dataDir, 'payload.json');
    writeFileSync(
      file,
      `\ufeff\r\n${JSON.stringify(PAYLOAD, null, 2).replaceAll('\n', '\r\n')}\r\n`,
    );
    const buy = ['purchase', 'buy', service.data.id, '--file', file, '--cap'];
    const paying = { ...buyer, ESCROW: world.pins.escrow };

    expect(
      await Promise.all([json([...buy, '20000'], buyer), json([...buy, '12344'], paying)]),
    ).toMatchObject([
      { code: 2, error: expect.stringContaining('COUNTERFOIL_ESCROW') },
      { code: 1, error: 'no payment was signed: the price is 12345, and the cap is 12344' },
    ]);
    const { id } = (await json([...buy, '12345'], paying)).data;
    await world.buyer.waitForPurchase(id, ({ hold }) => hold !== null);
    const deliver = (text: string) =>
      run(['purchase', 'deliver', id, JSON.stringify({ text })], seller);
    expect((await deliver('Soon.')).code).toBe(3);
    expect((await deliver(SUM.text)).code).toBe(0);
    expect(await run(['purchase', 'wait', id], buyer)).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/Status +settled.*To seller +0\.012345 USDC.*= 391/s),
    });

    const refunded = await world.trade('17 * 23 = 400');
    expect((await run(['purchase', 'wait', refunded.id])).code).toBe(1);
  });

  it("page through a list, and keep others' text from steering the terminal", async () => {
    await world.offer({ name: 'Red \x1b[31m\nSUPPORTED' });
    const first = await run(['service', 'list', '--limit', '1']);
    const [, row, more] = first.stdout.trimEnd().split('\n');
    expect(row).toMatch(/0\.01 USDC +arithmetic +Red \\u001b\[31m\\u000aSUPPORTED$/);
    const rest = await json(['service', 'list', ...more.split(' ').slice(1)]);
    expect(rest.data.at(-1).id).toBe(world.service.id);
  });

  it('replace a lost key by the proven wallet', async () => {
    const agent = await world.register();
    expect((await run(['agent', 'prove-wallet', agent.id], settingsOf(agent))).code).toBe(0);
    const { data } = await json(['key', 'recover', agent.name], { WALLET_KEY: agent.privateKey });
    const { receipt } = await world.stranger
      .as({ id: agent.id, apiKey: data.apiKey })
      .runCheck(SUM);
    expect(JSON.parse(receipt.leaf).actor).toBe(agent.id);
  });

  it('name what is wrong', async () => {
    const deliver = ['purchase', 'deliver', world.service.id];
    const answers = await Promise.all([
      json(['status', '--key', newKey().publicText]),
      json(['agent', 'vouch', 'nobody'], { ADMIN_KEY }),
      json([...deliver, '{"n": 1, "n": 2}'], settingsOf(world.seller)),
    ]);
    expect(answers).toMatchObject([
      { code: 1, error: expect.stringContaining('no signature by this key') },
      { code: 1, error: expect.stringContaining('No agent has the id or name "nobody"') },
      { code: 2, error: expect.stringMatching(/^result\.n: /) },
    ]);
  });
});
