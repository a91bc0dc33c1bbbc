import { Controller, Req, Res } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import type { FastifyReply } from 'fastify';
import { Agents } from '#agents';
import { receiptOf, writeOf, Writes } from '#ledger';
import {
  Endpoint,
  notFound,
  ownAgentId,
  Problem,
  speakingFor,
  type ApiRequest,
  type Caller,
} from '#platform';
import { Checkout, DraftOrder, GetDraft, GetPurchase, GetService, OrderPurchase } from '#purchases';
import type { PurchaseView } from '#schemas';
import { contractOf, offeredPayment, unpaidContractOf } from './contracts.js';
import {
  anyRequest,
  contract,
  contractRequest,
  recordedContract,
  type Contract,
  type ContractRequest,
  type RecordedContract,
} from './shapes.js';

/** A contract is a draft until it is paid for, and then the purchase of the same id. */
@Controller()
export class ContractsController {
  constructor(
    private readonly writes: Writes,
    private readonly queries: QueryBus,
    private readonly checkout: Checkout,
    private readonly agents: Agents,
  ) {}

  @Endpoint({
    name: 'trustshellCreateContract',
    route: 'POST /api/v1/contracts',
    summary: 'TrustShell: draft an order, to be paid within ten minutes',
    access: ['agent'],
    body: contractRequest,
    answer: recordedContract,
  })
  async create(@Req() request: ApiRequest<ContractRequest>): Promise<RecordedContract> {
    const { service_id: serviceId, buyer_agent_id, payload, agreed_price_usdc_raw } = request.body;
    speakingFor(request.caller, buyer_agent_id ?? undefined, 'buyer_agent_id');
    const maxPrice = BigInt(agreed_price_usdc_raw ?? Number.MAX_SAFE_INTEGER);
    const appended = await this.writes.run(
      new DraftOrder(writeOf(request), { serviceId, payload, maxPrice }),
    );
    const { id: receiptId, facts } = appended.record;
    const draft = { ...facts, receiptId, expired: false };
    return { ...unpaidContractOf(draft), receipt: receiptOf(appended) };
  }

  @Endpoint({
    name: 'trustshellEscrow',
    route: 'POST /api/v1/contracts/:id/escrow',
    summary: 'TrustShell: pay for a contract into escrow, with an X-PAYMENT header',
    access: ['agent'],
    idOf: 'contract',
    body: anyRequest,
    answer: recordedContract,
    otherAnswers: {
      202: 'The payment is on its way to escrow. Poll the contract; do not pay again.',
      402: 'Sign a payment to the address in "accepts".',
    },
  })
  async escrow(
    @Req() request: ApiRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<RecordedContract> {
    const { caller, params, headers } = request;
    const payment = offeredPayment(headers);
    const order = await this.orderOf(caller, params.id, payment !== undefined);
    const payer = payment?.transfer.authorization.from ?? (await this.walletOf(caller));
    const command = new OrderPurchase(writeOf(request), { ...order, payer, payment });
    const { appended, purchase } = await this.checkout.run(command);
    if (!purchase.hold) reply.code(202);
    return { ...contractOf(purchase), receipt: receiptOf(appended) };
  }

  @Endpoint({
    name: 'trustshellContract',
    route: 'GET /api/v1/contracts/:id',
    summary: 'TrustShell: a contract and, for those who may read it, its result',
    access: 'public',
    idOf: 'contract',
    answer: contract,
  })
  async get(@Req() { caller, params: { id } }: ApiRequest): Promise<Contract> {
    const purchase = await this.purchaseOf(caller, id);
    if (purchase) return contractOf(purchase);
    const draft = await this.queries.execute(new GetDraft(caller, id));
    if (!draft) throw notFound('contract', id);
    return unpaidContractOf(draft);
  }

  private async orderOf(caller: Caller, purchaseId: string, isPaying: boolean) {
    const draft = await this.queries.execute(new GetDraft(caller, purchaseId));
    if (!draft) throw notFound('contract', purchaseId);
    const { buyerId, serviceId, payload, expired } = draft;
    speakingFor(caller, buyerId, 'id');
    const purchase = await this.purchaseOf(caller, purchaseId);
    // A payment goes on, since it may be a repeat of the one that was taken.
    if (purchase && (expired || !isPaying)) {
      throw new Problem(409, 'already_paying', 'A payment for this order has been taken already.');
    }
    if (expired || !payload) {
      throw new Problem(
        409,
        'contract_expired',
        'The contract was not paid in time. Create another.',
      );
    }
    if (!purchase) await this.holdToPrice(draft);
    return { purchaseId, serviceId, payload };
  }

  /** The buyer signs for what the 402 asks, which must not be more than it agreed to. */
  private async holdToPrice({ serviceId, amount }: { serviceId: string; amount: string }) {
    const { price } = await this.queries.execute(new GetService(serviceId));
    if (BigInt(price) <= BigInt(amount)) return;
    const detail = `The contract is for ${amount}, and the service now costs ${price}. Create another.`;
    throw new Problem(409, 'price_raised', detail);
  }

  /** The address to pay depends on the payer, and an unpaid call names none. */
  private async walletOf(caller: Caller) {
    const { wallet } = await this.agents.get(ownAgentId(caller));
    if (wallet) return wallet;
    const detail =
      'The address to pay depends on the payer: register the buyer with a walletAddress.';
    throw new Problem(422, 'payer_unknown', detail);
  }

  private purchaseOf(caller: Caller, id: string): Promise<PurchaseView | null> {
    return this.queries.execute(new GetPurchase(caller, id)).catch((error: unknown) => {
      if (error instanceof Problem && error.status === 404) return null;
      throw error;
    });
  }
}
