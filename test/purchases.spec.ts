import { randomUUID } from 'node:crypto';
import { decodePaymentResponseHeader } from '@x402/fetch';
import { keccak256, parseAbi } from 'viem';
import { registerAgent } from './support/api.js';
import { useServer } from './support/deployment.js';
import { eventually } from './support/eventually.js';
import { bytesAt } from './support/log.js';
import {
  ALLOWANCE,
  chainOf,
  expectRecordsToFitTheirSchemas,
  openMarket,
  paymentClientOf,
  PRICE,
  toHeader,
} from './support/market.js';

const shared = useServer();

const registry = parseAbi([
  'function getLastIndex(uint256, address) view returns (uint64)',
  'function tokenURI(uint256) view returns (string)',
  'event NewFeedback(uint256 indexed agentId, address indexed clientAddress, uint64 feedbackIndex, int128 value, uint8 valueDecimals, string indexed indexedTag1, string tag1, string tag2, string endpoint, string feedbackURI, bytes32 feedbackHash)',
]);

/** A payment made by the stock client, for the quote as `alter` leaves it. */
async function signedPayment({ buyer, order }, alter = (accepted) => accepted, signer = buyer) {
  const { headers } = await buyer.post('/v1/purchases', order);
  const challenge = JSON.parse(Buffer.from(headers.get('payment-required'), 'base64').toString());
  return paymentClientOf(signer).createPaymentPayload({
    ...challenge,
    accepts: challenge.accepts.map(alter),
  });
}

const payWith = ({ buyer, order }, payment, headers = {}) =>
  buyer.post('/v1/purchases', order, { 'payment-signature': toHeader(payment), ...headers });

describe('a purchase through the stock x402 client', () => {
  it('holds the money, then pays the seller for work that checks out', async () => {
    const market = await openMarket(shared.server);
    const { status, body, headers } = await market.buy();
    expect([status, body.data.status, body.data.sellerWalletProven]).toEqual([
      201,
      'escrowed',
      false,
    ]);
    expect(decodePaymentResponseHeader(headers.get('payment-response'))).toMatchObject({
      success: true,
      payer: market.buyer.wallet.address,
      transaction: body.data.hold.fundingTxHash,
    });
    const { balanceOf } = await chainOf(shared.server);
    expect(await balanceOf(body.data.escrow.vault)).toBe(PRICE);
    expect(await market.balances()).toEqual({ seller: 0n, buyer: ALLOWANCE - PRICE });

    const delivery = await market.deliver(body.data.id, '17 * 23 = 391');
    expect([delivery.status, delivery.body.data.check.verdict]).toEqual([201, 'SUPPORTED']);
    const settled = await market.reaches(body.data.id, 'settled');
    expect(settled.result).toEqual({ text: '17 * 23 = 391' });
    expect(await market.balances()).toEqual({ seller: PRICE, buyer: ALLOWANCE - PRICE });
    expect(await balanceOf(body.data.escrow.vault)).toBe(0n);
    expect(await market.sellerScore()).toBeGreaterThan(200);
  });

  it('is told that its money moves before the work is done', async () => {
    const { accepted } = await signedPayment(await openMarket(shared.server));
    expect(accepted.extra).toEqual({ name: 'USDC', version: '2', paymentFlow: 'upfront' });
  });

  it('refunds a false delivery, and takes no second try', async () => {
    const market = await openMarket(shared.server);
    const { id, outcome } = await market.trade('17 * 23 = 400', 'refunded');
    expect(outcome).toBe('contradicted');
    expect((await market.deliver(id, '17 * 23 = 391')).body.code).toBe('already_decided');
    expect(await market.balances()).toEqual({ seller: 0n, buyer: ALLOWANCE });
    expect(await market.sellerScore()).toBeLessThan(200);
  });

  it('pays for no true statement but the one ordered, and lets the seller try again', async () => {
    const market = await openMarket(shared.server);
    const { id } = (await market.buy()).body.data;
    for (const text of ['1 + 1 = 2', '17 * 23 = 17 * 23', 'Done!']) {
      expect((await market.deliver(id, text)).body.data).toMatchObject({
        status: 'escrowed',
        outcome: null,
        check: { verdict: 'NOT_CHECKED' },
      });
    }
    await market.deliver(id, '17 * 23 = 391');
    await market.reaches(id, 'settled');
  });

  it('refunds when nothing is decided by the deadline', async () => {
    const market = await openMarket(shared.server, { listing: { deliverySeconds: 1 } });
    const { id } = (await market.buy()).body.data;
    expect((await market.reaches(id, 'refunded')).outcome).toBe('expired');
    expect((await market.deliver(id, '17 * 23 = 391')).body.code).toBe('past_deadline');
    expect(await market.balances()).toEqual({ seller: 0n, buyer: ALLOWANCE });
  });

  it("checks a quote against the buyer's source, off the main thread when it is long", async () => {
    const market = await openMarket(shared.server, {
      listing: { acceptance: { method: 'quote' } },
    });
    const payload = {
      source: { text: `${'Filler line. '.repeat(1000)}The carrier loaded 130 pallets.` },
    };
    const { id } = (await market.buy({ payload })).body.data;
    await market.seller.write(`/v1/purchases/${id}/delivery`, {
      result: { quote: 'The carrier loaded 130 pallets' },
    });
    await market.reaches(id, 'settled');
  });

  it('decides once when a true and a false delivery race', async () => {
    const market = await openMarket(shared.server);
    const { id } = (await market.buy()).body.data;
    const answers = await Promise.all(
      ['17 * 23 = 391', '17 * 23 = 400'].map((text) => market.deliver(id, text)),
    );
    expect(answers.map(({ status }) => status).sort()).toEqual([201, 409]);
    const paid = answers[0].status === 201;
    await market.reaches(id, paid ? 'settled' : 'refunded');
    expect((await market.balances()).seller).toBe(paid ? PRICE : 0n);
  });

  it('charges once for one idempotency key, though each try signs afresh', async () => {
    const market = await openMarket(shared.server);
    const headers = { 'idempotency-key': randomUUID() };
    const [first, second] = await Promise.all([market.buy({}, headers), market.buy({}, headers)]);
    expect(second.body).toEqual(first.body);
    await market.deliver(first.body.data.id, '17 * 23 = 391');
    await market.reaches(first.body.data.id, 'settled');
    expect((await market.buy({}, headers)).body).toEqual(first.body);
    expect((await market.balances()).buyer).toBe(ALLOWANCE - PRICE);
  });

  it('takes a version 1 payment, quoted in the body', async () => {
    const { buyer, order } = await openMarket(shared.server);
    const payment = await paymentClientOf(buyer).createPaymentPayload(
      (await buyer.post('/v1/purchases', order)).body,
    );
    expect(payment.x402Version).toBe(1);
    const { body, headers } = await buyer.post('/v1/purchases', order, {
      'x-payment': toHeader(payment),
    });
    expect(body.data.status).toBe('escrowed');
    expect(decodePaymentResponseHeader(headers.get('x-payment-response')).network).toBe(
      'base-sepolia',
    );
  });
});

describe('a payment that is not good', () => {
  let market;
  beforeAll(async () => (market = await openMarket(shared.server)));

  const elsewhere = `0x${'12'.repeat(20)}`;
  const faults = {
    invalid_exact_evm_payload_authorization_value_mismatch: () =>
      signedPayment(market, (terms) => ({ ...terms, amount: '9999' })),
    invalid_exact_evm_payload_recipient_mismatch: () =>
      signedPayment(market, (terms) => ({ ...terms, payTo: elsewhere })),
    invalid_exact_evm_payload_authorization_valid_before: () =>
      signedPayment(market, (terms) => ({ ...terms, maxTimeoutSeconds: 1 })),
    invalid_exact_evm_payload_signature: () =>
      signedPayment(market, (terms) => ({ ...terms, extra: { name: 'USD Coin', version: '2' } })),
    invalid_exact_evm_payload_payer_mismatch: () => signedPayment(market, undefined, market.seller),
    invalid_payment_requirements: async () => {
      const payment = await signedPayment(market);
      return { ...payment, accepted: { ...payment.accepted, asset: elsewhere } };
    },
    invalid_scheme: async () => {
      const payment = await signedPayment(market);
      return { ...payment, accepted: { ...payment.accepted, scheme: 'upto' } };
    },
    invalid_network: async () => {
      const payment = await signedPayment(market);
      return { ...payment, accepted: { ...payment.accepted, network: 'eip155:8453' } };
    },
  };

  it.each(Object.keys(faults))('is refused as %s, and nothing is recorded', async (code) => {
    const size = await shared.server.size();
    const { status, body, headers } = await payWith(market, await faults[code]());
    expect([status, body.code]).toEqual([402, code]);
    expect(decodePaymentResponseHeader(headers.get('payment-response'))).toMatchObject({
      success: false,
      errorReason: code,
    });
    expect(await shared.server.size()).toBe(size);
  });

  it('is refused when the wallet is empty', async () => {
    const broke = { ...market, buyer: await registerAgent(shared.server) };
    expect((await payWith(broke, await signedPayment(broke))).body.code).toBe('insufficient_funds');
  });

  it.each(['not base64!', toHeader({ x402Version: 2 }), toHeader({ x402Version: 9 })])(
    'is a 400 when malformed: %s',
    async (header) => {
      const { status, body } = await market.buyer.post('/v1/purchases', market.order, {
        'payment-signature': header,
      });
      expect(status).toBe(400);
      expect(body.field).toMatch(/^PAYMENT-SIGNATURE/);
    },
  );

  it('cannot be presented by another agent that names the same wallet', async () => {
    const thief = await registerAgent(shared.server);
    const order = { ...market.order, payer: market.buyer.wallet.address };
    const { body } = await payWith({ buyer: thief, order }, await signedPayment(market));
    expect(body.code).toBe('invalid_exact_evm_payload_recipient_mismatch');
  });

  it('funds one of five orders that share it, and answers a repeat of that one with the same purchase (x402#803)', async () => {
    const payment = await signedPayment(market);
    const pay = (n) =>
      payWith(
        { ...market, order: { ...market.order, payload: { expression: `${n} + 1` } } },
        payment,
      );
    const answers = await Promise.all([0, 1, 2, 3, 4].map(pay));
    expect(answers.map(({ status }) => status).sort()).toEqual([201, 402, 402, 402, 402]);
    const funded = answers.findIndex(({ status }) => status === 201);
    expect((await pay(funded)).body).toEqual(answers[funded].body);
    expect((await market.balances()).buyer).toBe(ALLOWANCE - PRICE);
  });

  it('funds only what the wallet covers when two are sent at once', async () => {
    const dear = await openMarket(shared.server, { listing: { price: String(ALLOWANCE) } });
    const payments = [await signedPayment(dear), await signedPayment(dear)];
    const keys = [randomUUID(), randomUUID()];
    const answers = await Promise.all(
      payments.map((payment, i) => payWith(dear, payment, { 'idempotency-key': keys[i] })),
    );
    expect(answers.map(({ status }) => status).sort()).toEqual([201, 402]);

    // The 402 was not remembered, so its key can be used again once there is money.
    await shared.server.admin.write('/v1/dev/faucet', {
      address: dear.buyer.wallet.address,
      amount: String(ALLOWANCE),
    });
    const key = keys[answers.findIndex(({ status }) => status === 402)];
    expect((await dear.buy({}, { 'idempotency-key': key })).status).toBe(201);
  });
});

describe('an order that cannot be sold', () => {
  it('is refused before any payment is asked for', async () => {
    const { buyer, seller, order } = await openMarket(shared.server);
    const walletless = await registerAgent(shared.server, { withWallet: false });
    const refusalOf = async (agent, changes) =>
      (await agent.post('/v1/purchases', { ...order, ...changes })).body;
    expect(await refusalOf(buyer, { payload: { expression: 'a poem' } })).toMatchObject({
      status: 422,
      field: 'payload.expression',
    });
    expect(await refusalOf(buyer, { serviceId: randomUUID() })).toMatchObject({
      status: 404,
      field: 'serviceId',
    });
    expect(await refusalOf(seller, {})).toMatchObject({ status: 422, code: 'own_service' });
    expect(await refusalOf(walletless, {})).toMatchObject({ status: 422, field: 'payer' });
    const offer = { name: 'a', type: 'b', price: '1', acceptance: { method: 'quote' } };
    expect((await walletless.post('/v1/services', offer)).body.code).toBe('seller_has_no_wallet');
  });
});

describe('who sees a purchase', () => {
  it('shows the order to both sides, and the work to the buyer only once it is paid for', async () => {
    const market = await openMarket(shared.server);
    const { buyer, seller } = market;
    const outsider = await registerAgent(shared.server);
    const { id } = (await market.buy()).body.data;
    const unpaid = (await market.deliver(id, 'The answer is probably 391')).body;
    const paths = [
      `/v1/purchases/${id}`,
      `/v1/receipts/${unpaid.receipt.id}`,
      `/v1/receipts/${unpaid.data.check.id}`,
      `/v1/checks/${unpaid.data.check.id}`,
    ];
    const sees = async (api) =>
      Promise.all(paths.map(async (path) => (await api.get(path)).text.includes('probably')));

    expect(await sees(seller)).toEqual([true, true, true, true]);
    expect(await sees(buyer)).toEqual([false, false, false, false]);
    expect((await seller.read(paths[0])).payload).toEqual(market.order.payload);
    expect((await outsider.read(paths[0])).payload).toBeUndefined();
    expect(
      (await buyer.post(`/v1/purchases/${id}/delivery`, { result: { text: '17 * 23 = 1' } }))
        .status,
    ).toBe(403);

    await market.deliver(id, '17 * 23 = 391');
    await market.reaches(id, 'settled');
    expect(await sees(buyer)).toEqual([false, true, true, true]);
    expect((await outsider.get(paths[0])).text).not.toContain('17 * 23');
    expect(await sees(outsider)).toEqual([false, false, false, false]);
  });

  it('lists what a seller has to deliver', async () => {
    const market = await openMarket(shared.server);
    await market.trade('17 * 23 = 391', 'settled');
    const open = (await market.buy()).body.data;
    expect(
      await market.seller.read(`/v1/purchases?sellerId=${market.seller.id}&status=escrowed`),
    ).toEqual([open]);
    expect(await market.buyer.read(`/v1/services?sellerId=${market.seller.id}`)).toEqual([
      market.service,
    ]);
  });
});

describe('ERC-8004', () => {
  const feedbackOf = (id) =>
    eventually(() => shared.server.stranger.read(`/v1/purchases/${id}/feedback`));

  it('relays each ended purchase, with a file whose hash is on chain', async () => {
    const market = await openMarket(shared.server, { minted: true });
    const good = await market.trade('17 * 23 = 391', 'settled');
    const { tokenId } = await feedbackOf(good.id);
    await feedbackOf((await market.trade('17 * 23 = 400', 'refunded')).id);

    const { client, reputationRegistry, identityRegistry, relayer } = await chainOf(shared.server);
    const events = await client.getContractEvents({
      address: reputationRegistry,
      abi: registry,
      eventName: 'NewFeedback',
      args: { agentId: BigInt(tokenId) },
      fromBlock: 0n,
    });
    expect(events.map(({ args }) => [args.value, args.clientAddress])).toEqual([
      [100n, relayer],
      [0n, relayer],
    ]);
    const file = await bytesAt(market.buyer, new URL(events[0].args.feedbackURI).pathname);
    expect(keccak256(file)).toBe(events[0].args.feedbackHash);
    expect(JSON.parse(file.toString())).toMatchObject({
      proofOfPayment: {
        fromAddress: market.buyer.wallet.address,
        toAddress: good.escrow.vault,
        txHash: good.hold.fundingTxHash,
      },
      counterfoil: { checkId: good.check.id, payoutTxHash: good.payout.txHash },
    });

    const uri = await client.readContract({
      address: identityRegistry,
      abi: registry,
      functionName: 'tokenURI',
      args: [BigInt(tokenId)],
    });
    expect(await (await fetch(uri)).json()).toMatchObject({
      name: market.seller.name,
      image: expect.stringMatching(/^data:image\/svg\+xml,/),
      registrations: [{ agentId: Number(tokenId) }],
    });
  });

  it('holds feedback until the seller is minted, and gives none for a buyer without weight', async () => {
    const market = await openMarket(shared.server, { vouched: false });
    const washed = await market.trade('17 * 23 = 391', 'settled');
    expect(await market.sellerScore()).toBe(200);
    await shared.server.admin.write(`/v1/agents/${market.buyer.id}/vouch`);
    const real = await market.trade('17 * 23 = 391', 'settled');

    await shared.server.admin.write(`/v1/agents/${market.seller.id}/identity`);
    const { tokenId } = await feedbackOf(real.id);
    const { client, reputationRegistry, relayer } = await chainOf(shared.server);
    expect(
      await client.readContract({
        address: reputationRegistry,
        abi: registry,
        functionName: 'getLastIndex',
        args: [BigInt(tokenId), relayer],
      }),
    ).toBe(1n);
    expect((await market.buyer.get(`/v1/purchases/${washed.id}/feedback`)).status).toBe(404);
  });

  it('mints once, and at its own request only for a vouched agent', async () => {
    const agent = await registerAgent(shared.server);
    const path = `/v1/agents/${agent.id}`;
    expect((await agent.post(`${path}/identity`)).body.code).toBe('not_vouched');
    expect((await agent.read(path)).identity).toEqual({ status: 'NOT_MINTED' });
    await shared.server.admin.write(`${path}/vouch`);
    const [first, second] = await Promise.all([
      agent.write(`${path}/identity`),
      agent.write(`${path}/identity`),
    ]);
    expect(second.receipt.id).toBe(first.receipt.id);
    await eventually(async () =>
      expect((await agent.read(path)).identity).toMatchObject({
        status: 'MINTED',
        network: 'local',
      }),
    );
  });
});

describe('rating a purchase', () => {
  it('is for its two parties, once each', async () => {
    const market = await openMarket(shared.server);
    const { buyer, seller } = market;
    const purchaseId = (await market.buy()).body.data.id;
    const rate = async (from, to) =>
      (await from.post('/v1/reputation-events', { agentId: to.id, rating: 90, purchaseId })).status;
    expect(await rate(await registerAgent(shared.server), seller)).toBe(422);
    expect([
      await rate(buyer, seller),
      await rate(buyer, seller),
      await rate(seller, buyer),
    ]).toEqual([201, 409, 201]);
  });
});

describe('the faucet', () => {
  it('pays once for one idempotency key', async () => {
    const { address } = (await registerAgent(shared.server)).wallet;
    const ask = (amount) =>
      shared.server.admin.post(
        '/v1/dev/faucet',
        { address, amount },
        { 'idempotency-key': address },
      );
    const [first, second, other] = [await ask('5'), await ask('5'), await ask('6')];
    expect([second.body, other.status]).toEqual([first.body, 422]);
    expect(await (await chainOf(shared.server)).balanceOf(address)).toBe(5n);
  });
});

describe('the records that all of this left', () => {
  it('follow their schemas, and their leaves hold no free text', () =>
    expectRecordsToFitTheirSchemas(shared.server));
});
