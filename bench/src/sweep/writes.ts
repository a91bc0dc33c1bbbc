// The writes. What one needs first, such as a purchase to dispute, is made afresh and is not timed.
import { randomUUID } from 'node:crypto';
import type { Operation } from './cases.js';
import type { Request } from './clients.js';
import { anyOf, type Ledger } from './ledger.js';
import {
  deliveryOf,
  orderOf,
  registerOwner,
  settlementOf,
  trade,
  until,
  type Owner,
} from './market.js';
import { BUNDLE, CHECKS, DOCUMENT, offerOf, ORDERED, PRICE, SUM, WEBHOOK } from './samples.js';
import { CLAIM } from './stand-ins.js';

type Requests = Record<string, Operation['request']>;

const UNTIL_JUDGED = { wait: 60 };

/** A check that reached no provider would be quick, and must not pass for one that did. */
const SUPPORTED = /"verdict":"SUPPORTED"/;

const operationsOf = (requests: Requests): Operation[] =>
  Object.entries(requests).map(([name, request]) => ({ name, request }));

/** A request about what another has just made. */
const after =
  ({ rest }: Ledger, operation: string, first: () => Request, then: Request = {}) =>
  async () => ({ id: (await rest.ask(operation, first())).id, ...then });

function agentWrites(ledger: Ledger): Operation[] {
  const { rest, agents, buyer } = ledger;
  const [busy, other] = agents;
  const named = () => ({ input: { name: randomUUID() } });
  const newAgent = (input?: object) => after(ledger, 'registerAgent', named, { input });
  const newAgentAfter = (operation: string, input?: object) => async () => {
    const { id } = await registerOwner(rest);
    await rest.ask(operation, { id, input });
    return { id };
  };
  const readOnly = () => ({ input: { role: 'read-only' } });
  const tools = { role: 'seller', tools: ['search'] };
  const rating = { agentId: busy?.id, fromAgentId: other?.id, rating: 70 };

  async function signed({ id, wallet }: Owner, challenge: string, query?: Request['query']) {
    const signature = await wallet.signMessage(
      await rest.ask<{ message: string }>(challenge, { id, query }),
    );
    return { id, input: { ...query, signature } };
  }
  const proofOf = (owner: Owner) =>
    signed(owner, 'walletChallenge', { wallet: owner.wallet.address });
  async function provenOwner() {
    const owner = await registerOwner(rest);
    await rest.ask('proveWallet', await proofOf(owner));
    return owner;
  }

  return operationsOf({
    registerAgent: named,
    trustshellRegister: () => ({ input: { agent_name: randomUUID() } }),
    trustshellRegisterHuman: () => ({}),
    rateAgent: () => ({ input: rating }),
    rateAgents: () => ({ input: { events: Array.from({ length: 100 }, () => rating) } }),
    vouchForAgent: newAgent(),
    withdrawVouch: newAgentAfter('vouchForAgent'),
    proveWallet: async () => proofOf(await registerOwner(rest)),
    recoveryChallenge: async () => ({ id: (await provenOwner()).id }),
    recoverKey: async () => signed(await provenOwner(), 'recoveryChallenge'),
    capSpending: newAgent({ perDay: PRICE }),
    grantTools: newAgent(tools),
    revokeTools: newAgentAfter('grantTools', tools),
    grantDocuments: newAgent({ granted: true }),
    grantRepositories: newAgent({ repositories: ['example-org/ledger'] }),
    reportOutcome: () => ({
      input: { kind: 'guard-log', entries: 1, head: '0'.repeat(64) },
      as: busy,
    }),
    issueKey: readOnly,
    rotateKey: after(ledger, 'issueKey', readOnly, { input: {} }),
    revokeKey: after(ledger, 'issueKey', readOnly),
    signIn: () => ({}),
    signOut: () => ({}),
    eraseRecord: after(ledger, 'runCheck', () => ({ input: SUM })),
    faucet: () => ({ input: { address: buyer.wallet.address, amount: PRICE } }),
    requestIdentity: newAgent(),
    trustshellMint: newAgent(),
  });
}

function checkWrites(ledger: Ledger): Operation[] {
  // Left to run, its check would slow whatever is timed next.
  async function trackUntilRead(client = ledger.rest) {
    const { id } = await client.ask('trackClaim', { input: { text: CLAIM } });
    const readings = () => client.ask<unknown[]>('trackedClaimHistory', { id });
    await until('a reading', async () => (await readings()).length);
    return { id };
  }
  const document = () => ({ input: DOCUMENT });
  const judged = (name: string, label: string, request: Request, shows = SUPPORTED) => ({
    name,
    label,
    request: () => request,
    shows,
  });
  return [
    ...CHECKS.map((input) => judged('runCheck', input.method, { input, query: UNTIL_JUDGED })),
    judged('compareClaims', '', {
      input: { first: CLAIM, second: `${CLAIM} Yes.` },
      query: UNTIL_JUDGED,
    }),
    ...['cite', 'verify'].map((method) =>
      judged('stampBundle', method, { input: { method, files: BUNDLE } }, /"stamped":true/),
    ),
    judged('trustshellEvaluate', 'arithmetic', { input: { text: SUM.text } }, /"clean"/),
    judged('trustshellEvaluate', 'quorum', { input: { text: CLAIM } }, /"clean"/),
    judged('trustshellClassify', 'quorum', { input: { text: CLAIM } }, /"label":"pass"/),
    ...operationsOf({
      addDocument: document,
      removeDocument: after(ledger, 'addDocument', document),
      untrackClaim: trackUntilRead,
    }),
    { name: 'trackClaim', label: 'until its first reading', run: trackUntilRead },
  ];
}

function webhookWrites(ledger: Ledger): Operation[] {
  const { rest, agents, size } = ledger;
  // An owner may have only so many, and no later case should be slowed by deliveries.
  const quiet = () => ({
    input: { ...WEBHOOK, types: ['log.key_rotated'], agentId: anyOf(agents).id },
  });
  const newWebhook = (input?: object) => after(ledger, 'createWebhook', quiet, { input });
  return operationsOf({
    createWebhook: quiet,
    changeWebhook: newWebhook({ description: 'Changed' }),
    rotateWebhookSecret: newWebhook({}),
    testWebhook: newWebhook(),
    replayWebhook: newWebhook({ from: size }),
    pauseWebhook: newWebhook(),
    async resumeWebhook() {
      const request = await newWebhook()();
      await rest.ask('pauseWebhook', request);
      return request;
    },
    deleteWebhook: newWebhook(),
  });
}

async function marketWrites(ledger: Ledger): Promise<Operation[]> {
  const { rest, buyer, service } = ledger;
  const { seller } = service;
  const offer = (method?: string) => ({ input: offerOf('Sums', method), as: seller });
  const order = () => orderOf(buyer, service);
  const reviewed = { id: (await rest.ask('offerService', offer('buyer'))).id, seller };
  const underReview = async () => ({ id: await trade(rest, buyer, reviewed), as: buyer });
  const contract = () => ({ input: { service_id: service.id, payload: ORDERED }, as: buyer });
  const paying = { as: buyer, payer: buyer.wallet };

  return [
    ...operationsOf({
      offerService: offer,
      repriceService: after(ledger, 'offerService', offer, { input: { price: '1' }, as: seller }),
      delistService: after(ledger, 'offerService', offer),
      orderPurchase: order,
      trustshellCreateContract: contract,
      trustshellEscrow: after(ledger, 'trustshellCreateContract', contract, paying),
      deliverResult: async () => deliveryOf((await rest.ask('orderPurchase', order())).id, service),
      declinePurchase: after(ledger, 'orderPurchase', order, { input: {}, as: seller }),
      cancelPurchase: after(ledger, 'orderPurchase', order, { input: {} }),
      acceptDelivery: underReview,
      disputePurchase: async () => ({ ...(await underReview()), input: {} }),
      async resolveDispute() {
        const { id } = await rest.ask('disputePurchase', await underReview());
        return { id, input: { toSeller: '5000' } };
      },
      async overturnPurchase() {
        const id = await trade(rest, buyer, service);
        await settlementOf(id, rest);
        return { id, input: {} };
      },
    }),
    {
      name: 'orderPurchase',
      label: 'delivered and settled',
      run: async (client) => settlementOf(await trade(client, buyer, service), client),
    },
    {
      name: 'trustshellCreateContract',
      label: 'paid, delivered and settled',
      async run() {
        const { id } = await rest.ask('trustshellCreateContract', contract());
        await rest.ask('trustshellEscrow', { id, ...paying });
        await rest.ask('deliverResult', deliveryOf(id, service));
        await settlementOf(id, rest, 'trustshellContract');
      },
    },
  ];
}

export const writesOf = async (ledger: Ledger): Promise<Operation[]> => [
  ...agentWrites(ledger),
  ...webhookWrites(ledger),
  ...checkWrites(ledger),
  ...(await marketWrites(ledger)),
  { name: 'startEpoch' },
];
