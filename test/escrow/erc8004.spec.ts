import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { keccak256, parseEventLogs, zeroHash } from 'viem';
import { IDENTITY_REGISTRY, identityAbi, REPUTATION_REGISTRY, reputationAbi } from '#chain';
import { FeedbackLinks } from '../../apps/cli/src/chain/feedback-links.js';
import { newAccount } from '../../libs/chain/src/testing/outsider.js';
import { registerAgent } from '../support/api.js';
import { runCli } from '../support/cli.js';
import { useServer } from '../support/deployment.js';
import { eventually } from '../support/eventually.js';
import { bytesAt } from '../support/log.js';
import { chainOf, expectRecordsToFitTheirSchemas, openMarket, PRICE } from '../support/market.js';
import { outsiderOn } from './support/paying.js';

const shared = useServer();
let outsider;
beforeAll(async () => (outsider = await outsiderOn(shared.server)));
afterAll(() => outsider.stop());

const read = (address, abi, functionName, ...args) =>
  outsider.client.readContract({ address, abi, functionName, args });
const feedbackOf = (id) =>
  eventually(() => shared.server.stranger.read(`/v1/purchases/${id}/feedback`));
const identityOf = (agent, expected = {}) =>
  eventually(async () => {
    const { identity } = await agent.read(`/v1/agents/${agent.id}`);
    expect(identity).toMatchObject({ status: 'MINTED', ...expected });
    return identity;
  });

async function sign(signer, agent, query) {
  return signer.signMessage(
    await agent.read(`/v1/agents/${agent.id}/challenge?${new URLSearchParams(query)}`),
  );
}

async function cli(...args: string[]) {
  const { code, stdout } = await runCli([...args, '--url', shared.server.url, '--json']);
  return { code, ...JSON.parse(stdout) };
}

async function verifyFeedback(txHash) {
  const { verifierKey } = await shared.server.stranger.read('/v1/log');
  const result = await cli('verify-feedback', txHash, '--key', verifierKey);
  return { ...result, broken: result.findings.find(({ ok }) => !ok)?.name };
}

async function registerElsewhere(owner) {
  await outsider.giveGas(owner.address);
  const { logs } = await outsider.write(
    IDENTITY_REGISTRY,
    identityAbi,
    'register',
    ['ipfs://mine'],
    owner,
  );
  return String(
    parseEventLogs({ abi: identityAbi, eventName: 'Registered', logs })[0].args.agentId,
  );
}

const giveFeedback = (tokenId, value, { tag1 = '', tag2 = '', uri = '', hash = zeroHash } = {}) =>
  outsider.write(REPUTATION_REGISTRY, reputationAbi, 'giveFeedback', [
    BigInt(tokenId),
    value,
    0,
    tag1,
    tag2,
    '',
    uri,
    hash,
  ]);

describe('an identity', () => {
  it('stays with the operator until the agent proves a wallet, and then goes there', async () => {
    const [agent, other] = [await registerAgent(shared.server), await registerAgent(shared.server)];
    const path = `/v1/agents/${agent.id}`;
    const wallet = agent.wallet.address;
    await shared.server.admin.write(`${path}/identity`);
    const { tokenId } = await identityOf(agent, { owner: (await chainOf(shared.server)).operator });
    expect((await other.read(`${path}/wallet`)).wallet).toBeNull();

    for (const signature of [
      await sign(other.wallet, agent, { wallet }),
      await sign(agent.wallet, other, { wallet }),
    ])
      expect((await agent.post(`${path}/wallet`, { wallet, signature })).body.code).toBe(
        'invalid_signature',
      );
    const proof = {
      wallet: wallet.toLowerCase(),
      signature: await sign(agent.wallet, agent, { wallet }),
    };
    expect((await other.post(`${path}/wallet`, proof)).status).toBe(403);
    expect((await agent.write(`${path}/wallet`, proof)).data.wallet).toBe(wallet);
    await identityOf(agent, { owner: wallet, tokenId });
    expect(await read(IDENTITY_REGISTRY, identityAbi, 'ownerOf', BigInt(tokenId))).toBe(wallet);

    const signature = await sign(agent.wallet, other, { wallet, tokenId });
    expect(
      (await other.post(`/v1/agents/${other.id}/identity/link`, { tokenId, signature })).body.code,
    ).toBe('token_taken');
  });

  it('is paid at a contract wallet that it has proven', async () => {
    const market = await openMarket(shared.server);
    const { seller } = market;
    const wallet = await outsider.deploy('OwnedWallet', [seller.wallet.address]);
    await seller.write(`/v1/agents/${seller.id}/wallet`, {
      wallet,
      signature: await sign(seller.wallet, seller, { wallet }),
    });
    await market.trade('17 * 23 = 391', 'settled');
    expect(await outsider.balanceOf(wallet)).toBe(PRICE);
  });

  it("goes, with its earnings, to no wallet that a stolen key names, unless the agent's wallet or the operator agrees", async () => {
    const [market, thief] = [await openMarket(shared.server, { minted: true }), newAccount()];
    const { seller } = market;
    const [path, wallet] = [`/v1/agents/${seller.id}`, thief.address];
    const { owner } = await identityOf(seller);
    const proofFor = async (agent) => ({ wallet, signature: await sign(thief, agent, { wallet }) });
    const proof = await proofFor(seller);
    const forItself = await sign(seller.wallet, seller, { wallet: seller.wallet.address });
    for (const countersignature of [undefined, proof.signature, forItself])
      expect(
        (await seller.post(`${path}/wallet`, { ...proof, countersignature })).body,
      ).toMatchObject({ status: 403, code: 'wallet_has_not_agreed' });
    await market.trade('17 * 23 = 391', 'settled');
    expect((await market.balances()).seller).toBe(PRICE);
    await identityOf(seller, { owner });

    const countersignature = await sign(seller.wallet, seller, { wallet });
    await seller.write(`${path}/wallet`, { ...proof, countersignature });
    await identityOf(seller, { owner: wallet });
  });

  it("is linked on its owner's and the agent's wallet's word, to one agent, and then gets feedback", async () => {
    const [market, owner] = [await openMarket(shared.server), newAccount()];
    const [tokenId, spare] = [await registerElsewhere(owner), await registerElsewhere(owner)];
    const link = async (agent, signer, tokenId, signed = { tokenId }) =>
      agent.post(`/v1/agents/${agent.id}/identity/link`, {
        tokenId,
        signature: await sign(signer, agent, { wallet: owner.address, ...signed }),
        countersignature: await sign(agent.wallet, agent, { wallet: owner.address, tokenId }),
      });
    const { seller, buyer } = market;
    const signature = await sign(owner, seller, { wallet: owner.address, tokenId });
    expect(
      (await seller.post(`/v1/agents/${seller.id}/identity/link`, { tokenId, signature })).body
        .code,
    ).toBe('wallet_has_not_agreed');
    expect((await link(seller, seller.wallet, tokenId)).body.code).toBe('invalid_signature');
    expect((await link(seller, owner, tokenId, {})).body.code).toBe('invalid_signature');
    expect((await link(seller, owner, '999999')).body.code).toBe('no_such_token');
    expect((await link(seller, owner, tokenId)).body.data.identity).toMatchObject({
      status: 'MINTED',
      tokenId,
      owner: owner.address,
    });
    expect((await link(seller, owner, spare)).body.code).toBe('has_identity');
    const rivals = [buyer, await registerAgent(shared.server)];
    const answers = await Promise.all(rivals.map((agent) => link(agent, owner, spare)));
    expect(answers.map(({ status }) => status).sort()).toEqual([201, 409]);

    const { id } = await market.trade('17 * 23 = 400', 'refunded');
    const feedback = await feedbackOf(id);
    expect(feedback).toMatchObject({ tokenId, value: 0 });
    expect((await verifyFeedback(feedback.txHash)).code).toBe(0);
  });
});

describe("other people's feedback", () => {
  it('is shown as unbound, from before a link too, and moves no score', async () => {
    const [agent, owner] = [await registerAgent(shared.server), newAccount()];
    const tokenId = await registerElsewhere(owner);
    await giveFeedback(tokenId, 100n, { tag1: 'early\u0000' });
    const signature = await sign(owner, agent, { wallet: owner.address, tokenId });
    await shared.server.admin.write(`/v1/agents/${agent.id}/identity/link`, { tokenId, signature });
    const shows = (entries) =>
      eventually(async () =>
        expect(await agent.read(`/v1/agents/${agent.id}/outside-feedback`)).toMatchObject(entries),
      );
    const early = {
      bound: false,
      client: outsider.account.address,
      value: '100',
      tag1: 'early\u0000',
    };
    await shows([early]);

    await giveFeedback(tokenId, -(10n ** 38n));
    await outsider.write(REPUTATION_REGISTRY, reputationAbi, 'revokeFeedback', [
      BigInt(tokenId),
      1n,
    ]);
    await shows([
      { ...early, revoked: true },
      { value: String(-(10n ** 38n)), revoked: false },
    ]);
    expect((await agent.read(`/v1/agents/${agent.id}?fresh=true`)).repid.score).toBe(200);
    expect(await agent.read(`/v1/feedback?agentId=${agent.id}`)).toEqual([]);
  });
});

describe('feedback for a purchase', () => {
  let market, purchase, feedback;
  beforeAll(async () => {
    market = await openMarket(shared.server, { minted: true });
    purchase = await market.trade('17 * 23 = 391', 'settled');
    feedback = await feedbackOf(purchase.id);
  });

  it('is counted at the addresses that the server publishes (keeperhub#2024)', async () => {
    const { reputationRegistry, relayer } = await chainOf(shared.server);
    expect(
      await read(
        reputationRegistry,
        reputationAbi,
        'getSummary',
        BigInt(feedback.tokenId),
        [relayer],
        'checkedWork',
        '',
      ),
    ).toEqual([1n, 100n, 0]);
  });

  it('is verified link by link, from the chain', async () => {
    const { code, findings, feedback: found } = await verifyFeedback(feedback.txHash);
    expect([code, found.signer]).toEqual([0, (await chainOf(shared.server)).relayer]);
    expect(findings.map(({ name }) => name).join(' ')).toBe(
      'file signer receipt identity payment payout work check standing',
    );
  });

  describe('with one link forged by its ledger', () => {
    const flipped = (hex) => hex.slice(0, -1) + (hex.endsWith('0') ? '1' : '0');
    const forgeries = {
      signer: ({ given }) => (given.txHash = purchase.hold.txHash),
      receipt: ({ file, given }) => (file.value = given.value = 99),
      identity: ({ file, given }) => (given.tokenId = String(++file.agentId)),
      payment: ({ file }) => (file.proofOfPayment.txHash = purchase.payout.txHash),
      payout: ({ file }) => (file.counterfoil.payoutTxHash = purchase.hold.txHash),
      work: ({ file: { counterfoil } }) =>
        (counterfoil.workCommitment = flipped(counterfoil.workCommitment)),
      check: ({ file }) => (file.counterfoil.checkId = null),
    };

    it.each(Object.keys(forgeries))('fails at the %s', async (link) => {
      const { stranger } = shared.server;
      const file = (await stranger.get(`/v1/purchases/${purchase.id}/feedback/file`)).body;
      const given = {
        ...file,
        ...feedback,
        signer: (await chainOf(shared.server)).relayer,
        revoked: false,
      };
      forgeries[link]({ file, given });
      const bytes = Buffer.from(JSON.stringify(file));
      const findings = await new FeedbackLinks(
        { ...given, feedbackHash: keccak256(bytes) },
        {
          file: async () => bytes,
          relayId: async () => feedback.receiptId,
          record: (id) =>
            stranger
              .read(`/v1/receipts/${id}`)
              .then(({ leaf, leafHash }) => ({ ...JSON.parse(leaf), leafHash })),
          logs: async (txHash) => (await outsider.call('eth_getTransactionReceipt', txHash)).logs,
        },
      ).follow();
      expect(findings.at(-1)).toMatchObject({ name: link, ok: false });
    });
  });

  it('is not verified when a stranger posts a copy of it', async () => {
    const uri = `${shared.server.url}/v1/purchases/${purchase.id}/feedback/file`;
    const copy = await giveFeedback(feedback.tokenId, 100n, {
      tag1: 'checkedWork',
      tag2: 'arithmetic',
      uri,
      hash: feedback.feedbackHash,
    });
    expect(await verifyFeedback(copy.transactionHash)).toMatchObject({
      code: 1,
      broken: 'file',
      feedback: { signer: outsider.account.address },
    });
  });

  it('is revoked when its outcome is overturned, and no money moves', async () => {
    const path = `/v1/purchases/${purchase.id}/overturn`;
    expect((await market.buyer.post(path)).status).toBe(403);
    await shared.server.admin.write(path, { reason: 'The buyer and seller colluded' });
    expect((await shared.server.admin.post(path)).body.code).toBe('already_overturned');
    await eventually(async () => expect((await feedbackOf(purchase.id)).revokedIn).not.toBeNull());
    expect(await verifyFeedback(feedback.txHash)).toMatchObject({ code: 1, broken: 'standing' });
    expect((await market.balances()).seller).toBe(PRICE);
  });

  it('is never given for an outcome that was overturned before its seller had an identity', async () => {
    const market = await openMarket(shared.server);
    const [overturned, standing] = [
      await market.trade('17 * 23 = 400', 'refunded'),
      await market.trade('17 * 23 = 391', 'settled'),
    ];
    await shared.server.admin.write(`/v1/purchases/${overturned.id}/overturn`);
    await shared.server.admin.write(`/v1/agents/${market.seller.id}/identity`);
    await feedbackOf(standing.id);
    expect(await market.seller.read(`/v1/feedback?agentId=${market.seller.id}`)).toMatchObject([
      { purchaseId: standing.id, feedbackIndex: 1 },
    ]);
  });
});

describe('the default single process', () => {
  it('heals when kill -9 leaves its chain behind its ledger, and serves the same file (8004-solana#3)', async () => {
    const market = await openMarket(shared.server, { minted: true });
    await identityOf(market.seller);
    const journal = join(shared.deployment.dataDir, 'chain', 'journal.jsonl');
    const older = readFileSync(journal);
    const [settled, open] = [
      await market.trade('17 * 23 = 391', 'settled'),
      (await market.buy()).body.data,
    ];
    const { feedbackHash } = await feedbackOf(settled.id);
    const before = await market.balances();

    await shared.server.stop('SIGKILL');
    writeFileSync(journal, older);
    await shared.server.start();
    await eventually(async () => expect(await market.balances()).toEqual(before));
    await market.deliver(open.id, '17 * 23 = 391');
    await feedbackOf(open.id);
    expect((await market.balances()).seller).toBe(2n * PRICE);
    expect(
      keccak256(await bytesAt(market.buyer, `/v1/purchases/${settled.id}/feedback/file`)),
    ).toBe(feedbackHash);
    expect(await cli('reconcile')).toMatchObject({
      code: 0,
      differences: [],
      totals: { held: '0', inVaults: '0' },
    });
    expect((await shared.server.admin.read('/v1/chain')).stuck).toEqual([]);
  }, 120_000);

  it('left records that follow their schemas', () => expectRecordsToFitTheirSchemas(shared.server));
});

// Last, since an erased record has no content to hold against its schema.
describe('an agent with no known wallet', () => {
  it('proves one by its key if it registered none, and by the operator if that was erased', async () => {
    const { admin } = shared.server;
    const [erased, walletless] = [
      await registerAgent(shared.server),
      await registerAgent(shared.server, { withWallet: false }),
    ];
    const signer = newAccount();
    const wallet = signer.address;
    const prove = async (caller, agent) =>
      caller.post(`/v1/agents/${agent.id}/wallet`, {
        wallet,
        signature: await sign(signer, agent, { wallet }),
      });
    await admin.write(`/v1/agents/${erased.id}/erase`);
    await eventually(async () =>
      expect((await admin.read(`/v1/agents/${erased.id}`)).name).toBeNull(),
    );
    expect((await prove(erased, erased)).body.code).toBe('wallet_unknown');
    expect((await prove(admin, erased)).status).toBe(201);
    expect((await prove(walletless, walletless)).status).toBe(201);
  });
});
