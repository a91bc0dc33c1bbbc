import type { z } from 'zod';
import * as api from '#schemas';
import { readCheck, runCheck } from './checks.js';
import { ApiError, CounterfoilError } from './errors.js';
import { readCheckpoint, type SignedCheckpoint } from './log.js';
import type { Payment } from './payment-guard.js';
import { buy, proveListing, provePurchase } from './purchases.js';
import { expectRating, rateInBatch } from './ratings.js';
import { Session, type ClientOptions } from './session.js';
import { path, type CallOptions, type List, type Transport } from './transport.js';
import { demand, demandAgreement, type Expected, type Proven } from './verifier.js';
import { waitUntil, type WaitOptions } from './wait.js';

type Input<Schema extends z.ZodType> = z.input<Schema> & object;
type Filter<Query> = Partial<Query>;
type Written<Data> = Promise<api.Written<Data>>;

/** An API key is shown once, so an answer without it is of no use. */
type Keyed<Data> = Data & { apiKey: string };

const ENDED: api.PurchaseStatus[] = ['settled', 'refunded', 'cancelled'];

/**
 * A client of one ledger. Its methods have the names of the API's operations. Every receipt is
 * verified against the pinned key and against what was sent, or the call throws.
 *
 * @example
 * const ledger = new Counterfoil({ url, verifierKey, apiKey });
 * const { data, receipt } = await ledger.runCheck({ method: 'arithmetic', text: '17 * 23 = 391' });
 */
export class Counterfoil {
  /** For a route that has no method here. Nothing that it gives is verified. */
  readonly http: Transport;
  readonly agentId: string | undefined;
  readonly #session: Session;
  readonly #options: ClientOptions;

  constructor(options: ClientOptions) {
    this.#options = options;
    this.#session = new Session(options);
    this.http = this.#session.http;
    this.agentId = this.#session.agentId;
  }

  /** A client of the same ledger for another agent, such as the one that `registerAgent` gave. */
  as({ id, apiKey }: { id?: string; apiKey: string }): Counterfoil {
    return new Counterfoil({ ...this.#options, ...this.#session.pinnedSoFar, agentId: id, apiKey });
  }

  // The log

  /** The key that is pinned. */
  async verifierKey(): Promise<string> {
    return (await this.#session.pins()).verifierKey;
  }

  health(options?: CallOptions): Promise<api.Health> {
    return this.http.data('/health', options);
  }

  log(options?: CallOptions): Promise<api.LogInfo> {
    return this.http.data('/v1/log', options);
  }

  /** With `since`, the note of an earlier checkpoint, it also proves that the log has only grown. */
  checkpoint(options: CallOptions & { since?: string } = {}): Promise<SignedCheckpoint> {
    return readCheckpoint(this.#session, options);
  }

  /** By its id or its leaf hash. */
  async receipt(reference: string, options?: CallOptions): Promise<api.Receipt> {
    return (await this.record(reference, options)).receipt;
  }

  /** What a receipt records, typed by its `type`. */
  record(reference: string, options?: CallOptions): Promise<Proven> {
    return this.#session.record(reference, options);
  }

  /** Opens a receipt that came by another way, such as a file. With a pinned key it needs no server. */
  verify(receipt: unknown): Promise<Proven> {
    return this.#session.open(receipt);
  }

  /** The receipt is verified. Its anchor is not: that takes a chain node. */
  async anchoredReceipt(reference: string, options?: CallOptions): Promise<api.AnchoredReceipt> {
    const route = path`/v1/receipts/${reference}/anchored`;
    const receipt = await this.http.data<api.AnchoredReceipt>(route, options);
    await this.#session.open(receipt, reference);
    return receipt;
  }

  records(filter?: Filter<api.RecordsQuery>, options?: CallOptions): List<api.RecordSummary> {
    return this.http.list('/v1/records', filter, options);
  }

  checkpoints(
    filter?: Filter<api.CheckpointsQuery>,
    options?: CallOptions,
  ): List<api.ListedCheckpoint> {
    return this.http.list('/v1/checkpoints', filter, options);
  }

  search(q: string, options?: CallOptions): Promise<api.SearchHit[]> {
    return this.http.data('/v1/search', { ...options, query: { q } });
  }

  stats(query?: Filter<api.StatsQuery>, options?: CallOptions): Promise<api.Stats> {
    return this.http.data('/v1/stats', { ...options, query });
  }

  // Agents

  async registerAgent(
    body: api.RegisterAgentRequest,
    options?: CallOptions,
  ): Written<Keyed<api.RegisteredAgent>> {
    return keyed(
      await this.#write(
        '/v1/agents',
        api.registerAgentRequest,
        body,
        options,
        ({ name, wallet }) => ({
          type: 'agent.registered',
          content: { name, wallet },
        }),
      ),
    );
  }

  agent(
    id: string,
    query?: Filter<api.AgentProfileQuery>,
    options?: CallOptions,
  ): Promise<api.AgentProfile> {
    return this.#about(id, path`/v1/agents/${id}`, { ...options, query });
  }

  /** By its id or its whole name, with a score that covers the whole log. */
  async findAgent(reference: string, options?: CallOptions): Promise<api.AgentProfile> {
    const name = reference.trim();
    const id =
      api.id.safeParse(name).data ?? (await this.agents({ name }, options).page()).data[0]?.id;
    if (id) return this.agent(id, { fresh: true }, options);
    const detail = `No agent has the id or name ${JSON.stringify(name)}.`;
    throw new ApiError(this.http.url, 404, { code: 'not_found', detail });
  }

  agents(filter?: Filter<api.AgentsQuery>, options?: CallOptions): List<api.ListedAgent> {
    return this.http.list('/v1/agents', filter, options);
  }

  agentWallet(id: string, options?: CallOptions): Promise<api.AgentWallet> {
    return this.#about(id, path`/v1/agents/${id}/wallet`, options);
  }

  async walletChallenge(
    id: string,
    query: api.ChallengeQuery,
    options?: CallOptions,
  ): Promise<{ message: string }> {
    return this.http.data(path`/v1/agents/${id}/challenge`, { ...options, query });
  }

  proveWallet(
    agentId: string,
    body: api.ProveWalletRequest,
    options?: CallOptions,
  ): Written<api.AgentWallet> {
    return this.#write(
      path`/v1/agents/${agentId}/wallet`,
      api.proveWalletRequest,
      body,
      options,
      ({ wallet }) => ({
        type: 'wallet.proven',
        facts: { agentId, wallet },
        mayBeEarlier: true,
      }),
    );
  }

  capSpending(
    agentId: string,
    body: api.CapsRequest,
    options?: CallOptions,
  ): Written<api.AgentWallet> {
    return this.#write(
      path`/v1/agents/${agentId}/caps`,
      api.capsRequest,
      body,
      options,
      (caps) => ({
        type: 'agent.capped',
        facts: { agentId, ...caps },
      }),
    );
  }

  requestIdentity(agentId: string, options?: CallOptions): Written<api.AgentIdentity> {
    return this.#act(path`/v1/agents/${agentId}/identity`, options, {
      type: ['identity.requested', 'identity.minted'],
      facts: { agentId },
      mayBeEarlier: true,
    });
  }

  linkIdentity(
    agentId: string,
    body: api.LinkIdentityRequest,
    options?: CallOptions,
  ): Written<api.AgentIdentity> {
    return this.#write(
      path`/v1/agents/${agentId}/identity/link`,
      api.linkIdentityRequest,
      body,
      options,
      ({ tokenId }) => ({
        type: 'identity.linked',
        facts: { agentId, tokenId },
        mayBeEarlier: true,
      }),
    );
  }

  vouchForAgent(agentId: string, options?: CallOptions): Written<api.VouchedAgent> {
    return this.#act(path`/v1/agents/${agentId}/vouch`, options, {
      type: 'agent.vouched',
      facts: { agentId },
    });
  }

  withdrawVouch(agentId: string, options?: CallOptions): Written<api.VouchedAgent> {
    return this.#act(path`/v1/agents/${agentId}/unvouch`, options, {
      type: 'agent.unvouched',
      facts: { agentId },
    });
  }

  // Keys

  keys(filter?: Filter<api.KeysQuery>, options?: CallOptions): List<api.ListedKey> {
    return this.http.list('/v1/keys', filter, options);
  }

  async issueKey(body: api.IssueKeyRequest, options?: CallOptions): Written<Keyed<api.IssuedKey>> {
    return keyed(
      await this.#write('/v1/keys', api.issueKeyRequest, body, options, (facts) => ({
        type: 'key.issued',
        facts,
      })),
    );
  }

  revokeKey(keyId: string, options?: CallOptions): Written<api.RevokedKey> {
    return this.#act(path`/v1/keys/${keyId}/revoke`, options, {
      type: 'key.revoked',
      facts: { keyId },
    });
  }

  // Checks

  runCheck(body: api.CheckRequest, options: CallOptions = {}): Written<api.CheckView> {
    return runCheck(this.#session, body, options);
  }

  check(id: string, options: CallOptions = {}): Promise<api.CheckView> {
    return readCheck(this.#session, id, options);
  }

  checks(filter?: Filter<api.ChecksQuery>, options?: CallOptions): List<api.CheckSummary> {
    return this.http.list('/v1/checks', filter, options);
  }

  // Reputation

  rateAgent(body: api.RatingRequest, options?: CallOptions): Written<api.RecordedRating> {
    return this.#write('/v1/reputation-events', api.ratingRequest, body, options, expectRating);
  }

  rateAgents(
    body: api.RatingBatchRequest,
    options: CallOptions = {},
  ): Promise<api.RecordedBatch & { receipts: api.Receipt[] }> {
    return rateInBatch(this.#session, body, options);
  }

  ratings(filter?: Filter<api.RatingsQuery>, options?: CallOptions): List<api.ListedRating> {
    return this.http.list('/v1/reputation-events', filter, options);
  }

  leaderboard(filter?: Filter<api.LeaderboardQuery>, options?: CallOptions): List<api.Leader> {
    return this.http.list('/v1/leaderboard', filter, options);
  }

  scores(filter?: Filter<api.ScoresQuery>, options?: CallOptions): List<api.AgentScore> {
    return this.http.list('/v1/scores', filter, options);
  }

  pastScore(id: string, query?: api.PastScoreQuery, options?: CallOptions): Promise<api.PastScore> {
    return this.#about(id, path`/v1/agents/${id}/score`, { ...options, query });
  }

  scoreHistory(
    id: string,
    filter?: Filter<api.PageQuery>,
    options?: CallOptions,
  ): List<api.ScoreMove> {
    return this.http.list(path`/v1/agents/${id}/history`, filter, options);
  }

  scoreExplanation(id: string, options?: CallOptions): Promise<api.Explanation> {
    return this.#about(id, path`/v1/agents/${id}/explanation`, options);
  }

  /** A score that the log's key has signed. It is verified, with its agent and its expiry. */
  async agentAttestation(
    agentId: string,
    query: Filter<api.AttestationQuery> = {},
    options?: CallOptions,
  ): Promise<api.Attestation> {
    const route = path`/v1/agents/${agentId}/attestation`;
    const stated = await this.http.data<api.Attestation>(route, { ...options, query });
    const { key } = (await this.#session.pins()).verifier;
    const { verifyAttestation } = await import('#repid');
    demand(typeof stated.note === 'string', 'answer', 'it is no attestation');
    const opened = verifyAttestation(stated, {
      key,
      now: new Date(),
      agentId,
      atLeast: query.atLeast,
    });
    demand(opened.ok, 'attestation', opened.ok ? '' : opened.reason);
    return { ...stated, claim: opened.claim };
  }

  feedback(filter?: Filter<api.FeedbackQuery>, options?: CallOptions): List<api.FeedbackView> {
    return this.http.list('/v1/feedback', filter, options);
  }

  purchaseFeedback(id: string, options?: CallOptions): Promise<api.FeedbackView> {
    return this.http.data(path`/v1/purchases/${id}/feedback`, options);
  }

  // Services

  offerService(
    body: Input<typeof api.offerServiceRequest>,
    options?: CallOptions,
  ): Written<api.ServiceView> {
    return this.#write(
      '/v1/services',
      api.offerServiceRequest,
      body,
      options,
      ({ price, deliverySeconds, minRepid, description, ...listing }) => ({
        type: 'service.listed',
        facts: { price, deliverySeconds, minRepid },
        content: { ...listing, description },
      }),
    );
  }

  repriceService(
    serviceId: string,
    body: api.RepriceRequest,
    options?: CallOptions,
  ): Written<api.ServiceView> {
    return this.#write(
      path`/v1/services/${serviceId}/price`,
      api.repriceRequest,
      body,
      options,
      ({ price }) => ({
        type: 'service.repriced',
        facts: { serviceId, price },
      }),
    );
  }

  delistService(serviceId: string, options?: CallOptions): Written<api.ServiceView> {
    return this.#act(path`/v1/services/${serviceId}/delist`, options, {
      type: 'service.delisted',
      facts: { serviceId },
    });
  }

  /** Its seller, text and terms are verified. Its price and status may have changed since, and are not. */
  async service(id: string, options: CallOptions = {}): Promise<api.ServiceView> {
    const stated = await this.#about<api.ServiceView>(id, path`/v1/services/${id}`, options);
    const { facts, content } = await proveListing(this.#session, id, options);
    const { name, type, description, acceptance } = content ?? {};
    demandAgreement(stated, { ...facts, name, type, description, acceptance, price: stated.price });
    return stated;
  }

  services(filter?: Filter<api.ServicesQuery>, options?: CallOptions): List<api.ServiceView> {
    return this.http.list('/v1/services', filter, options);
  }

  // Purchases

  /**
   * Orders a service and pays into escrow by x402, if the payment guard allows it. It signs once.
   *
   * @example
   * await ledger.orderPurchase(
   *   { serviceId, payload: { expression: '17 * 23' } },
   *   { wallet, origin: 'program', cap: 10_000n, policy: ({ sellerId }) => trusted.has(sellerId) },
   * );
   */
  orderPurchase(
    order: Omit<api.PurchaseRequest, 'payer'>,
    payment: Payment,
    options: CallOptions = {},
  ): Written<api.PurchaseView> {
    return buy(this.#session, order, payment, options);
  }

  /** Worked out again from its receipts, each of which is verified. */
  async purchase(id: string, options?: CallOptions): Promise<api.PurchaseView> {
    const stated = await this.http.data<api.PurchaseView>(path`/v1/purchases/${id}`, options);
    return provePurchase(this.#session, id, stated, options);
  }

  purchases(filter?: Filter<api.PurchasesQuery>, options?: CallOptions): List<api.PurchaseView> {
    return this.http.list('/v1/purchases', filter, options);
  }

  /** Waits until the purchase is as wanted or has ended, and then verifies it. */
  waitForPurchase(
    id: string,
    isReady: (purchase: api.PurchaseView) => boolean,
    options?: WaitOptions,
  ): Promise<api.PurchaseView> {
    const isOver = (purchase: api.PurchaseView) =>
      ENDED.includes(purchase.status) || isReady(purchase);
    const look = async (signal: AbortSignal) => {
      const stated = await this.http.data<api.PurchaseView>(path`/v1/purchases/${id}`, { signal });
      return isOver(stated) && provePurchase(this.#session, id, stated, { signal });
    };
    return waitUntil(`purchase ${id}`, look, options);
  }

  /** Waits until the purchase is `settled`, `refunded` or `cancelled`. Look at which. */
  waitForSettlement(id: string, options?: WaitOptions): Promise<api.PurchaseView> {
    return this.waitForPurchase(id, () => false, options);
  }

  deliverResult(
    id: string,
    body: api.DeliveryRequest,
    options?: CallOptions,
  ): Written<api.PurchaseView> {
    return this.#move(
      id,
      'delivery',
      ['purchase.delivered', 'purchase.submitted'],
      api.deliveryRequest,
      body,
      options,
    );
  }

  declinePurchase(
    id: string,
    body: api.ExplainedRequest = {},
    options?: CallOptions,
  ): Written<api.PurchaseView> {
    return this.#move(id, 'decline', 'purchase.declined', api.explainedRequest, body, options);
  }

  acceptDelivery(id: string, options?: CallOptions): Written<api.PurchaseView> {
    return this.#move(id, 'accept', 'purchase.accepted', api.emptyRequest, {}, options);
  }

  disputePurchase(
    id: string,
    body: api.ExplainedRequest = {},
    options?: CallOptions,
  ): Written<api.PurchaseView> {
    return this.#move(id, 'dispute', 'purchase.disputed', api.explainedRequest, body, options);
  }

  resolveDispute(
    id: string,
    body: api.ResolutionRequest,
    options?: CallOptions,
  ): Written<api.PurchaseView> {
    return this.#move(id, 'resolve', 'purchase.resolved', api.resolutionRequest, body, options);
  }

  cancelPurchase(
    id: string,
    body: api.ExplainedRequest = {},
    options?: CallOptions,
  ): Written<api.PurchaseView> {
    return this.#move(id, 'cancel', 'purchase.withdrawn', api.explainedRequest, body, options);
  }

  overturnPurchase(
    id: string,
    body: api.ExplainedRequest = {},
    options?: CallOptions,
  ): Written<api.PurchaseView> {
    return this.#move(id, 'overturn', 'purchase.overturned', api.explainedRequest, body, options);
  }

  /** Test USDC, on the local chain only. */
  faucet(body: api.FaucetRequest, options?: CallOptions): Written<api.FaucetPayout> {
    return this.#write('/v1/dev/faucet', api.faucetRequest, body, options, (facts) => ({
      type: 'faucet.paid',
      facts,
    }));
  }

  #write<Data, Sent>(
    route: string,
    schema: z.ZodType<Sent>,
    body: object,
    options: CallOptions | undefined,
    expect: (sent: Sent) => Expected,
  ): Written<Data> {
    return this.#session.write({ ...options, route, schema, body, expect });
  }

  #act<Data>(route: string, options: CallOptions | undefined, expected: Expected): Written<Data> {
    return this.#write(route, api.emptyRequest, {}, options, () => expected);
  }

  async #move<Sent extends { toSeller?: string; reason?: string; result?: object }>(
    purchaseId: string,
    move: string,
    type: Expected['type'],
    schema: z.ZodType<Sent>,
    body: object,
    options: CallOptions = {},
  ): Written<api.PurchaseView> {
    const { written, record: atHand } = await this.#session.append<api.PurchaseView, Sent>({
      ...options,
      route: path`/v1/purchases/${purchaseId}/${move}`,
      schema,
      body,
      expect: ({ toSeller, reason, result }) => ({
        type,
        facts: { purchaseId, ...(toSeller && { toSeller }) },
        content: { reason, result },
      }),
    });
    const data = await provePurchase(this.#session, purchaseId, written.data, {
      ...options,
      atHand,
    });
    return { ...written, data };
  }

  /** A read that must at least be about what was asked for. */
  async #about<Data extends { id?: string; agentId?: string }>(
    id: string,
    route: string,
    call?: CallOptions & { query?: object },
  ): Promise<Data> {
    const data = await this.http.data<Data>(route, call);
    demand((data.id ?? data.agentId) === id.toLowerCase(), 'answer', `it is not about ${id}`);
    return data;
  }
}

function keyed<Data extends { id: string; apiKey: string | null }>(
  written: api.Written<Data>,
): api.Written<Keyed<Data>> {
  const { id, apiKey } = written.data;
  if (apiKey) return { ...written, data: { ...written.data, apiKey } };
  throw new CounterfoilError(
    `${id} was recorded by an earlier attempt, and its API key was shown only to that one. The operator can issue another.`,
  );
}
