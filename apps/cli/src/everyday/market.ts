import {
  ApiError,
  ConnectionError,
  VerificationError,
  type CounterfoilError,
  type PurchaseStatus,
  type PurchaseView,
  type ServiceAcceptance,
  type ServiceView,
  type Written,
} from '#sdk';
import { CommandError, UsageError, VERDICT_EXIT_CODES } from '../output.js';
import { setting } from '../remote.js';
import { objectOf, optionalAgentId, ownWallet } from './given.js';
import {
  fields,
  listed,
  pagingOf,
  usdc,
  written,
  type Context,
  type Paging,
  type Shown,
} from './shown.js';

type Explained = Context<{ reason?: string }>;

const json = (value: object | undefined) => value && JSON.stringify(value);

const serviceLines = (service: ServiceView) =>
  fields({
    Service: service.id,
    Name: service.name,
    Type: service.type,
    Status: service.status,
    Price: `${usdc(service.price)} (${service.price})`,
    Seller: service.sellerId,
    'Judged by': json(service.acceptance),
    'Due in': `${service.deliverySeconds} s`,
    Description: service.description,
  });

const purchaseLines = (purchase: PurchaseView) =>
  fields({
    Purchase: purchase.id,
    Status: purchase.status,
    Outcome: purchase.outcome ?? purchase.cancelledBecause,
    Amount: usdc(purchase.amount),
    'To seller': purchase.payout && usdc(purchase.payout.toSeller),
    Buyer: purchase.buyerId,
    Seller: purchase.sellerId,
    'Due by': purchase.outcome
      ? null
      : (purchase.resolveBy ?? purchase.reviewBy ?? purchase.hold?.deliverBy),
    Check: purchase.check && `${purchase.check.verdict} (${purchase.check.id})`,
    Payload: json(purchase.payload),
    Result: json(purchase.result),
  });

const changed = (service: Written<ServiceView>) => written(service, ...serviceLines(service.data));
const moved = (purchase: Written<PurchaseView>) =>
  written(purchase, ...purchaseLines(purchase.data));
const shown = (data: PurchaseView): Shown => ({
  value: { data },
  lines: purchaseLines(data),
  verified: true,
});

export async function listServices(
  { ledger, options }: Context<Paging & { seller?: string; maxPrice?: string }>,
  words: string[],
): Promise<Shown> {
  const filter = {
    ...pagingOf(options),
    q: words.join(' ') || undefined,
    sellerId: await optionalAgentId(ledger, options.seller),
    maxPrice: options.maxPrice,
  };
  return listed(ledger.services(filter), {
    ID: ({ id }) => id,
    PRICE: ({ price }) => usdc(price),
    'JUDGED BY': ({ method }) => method,
    NAME: ({ name }) => name,
  });
}

export async function showService({ ledger }: Context, id: string): Promise<Shown> {
  const data = await ledger.service(id);
  return { value: { data }, lines: serviceLines(data), verified: true };
}

interface Offer {
  price: string;
  acceptance: string;
  type?: string;
  description?: string;
  deliverySeconds?: number;
}

export async function offerService(
  { ledger, options }: Context<Offer>,
  name: string,
): Promise<Shown> {
  const { price, type, description, deliverySeconds } = options;
  const terms = options.acceptance.trim();
  const acceptance = (
    terms.startsWith('{') ? await objectOf('acceptance', terms) : { method: terms.toLowerCase() }
  ) as ServiceAcceptance;
  const offer = { name, type: type ?? acceptance.method, price, description, deliverySeconds };
  return changed(await ledger.offerService({ ...offer, acceptance }));
}

export const repriceService = async ({ ledger }: Context, id: string, price: string) =>
  changed(await ledger.repriceService(id, { price }));

export const delistService = async ({ ledger }: Context, id: string) =>
  changed(await ledger.delistService(id));

const mayHavePaid = (error: unknown): error is CounterfoilError =>
  error instanceof ConnectionError ||
  error instanceof VerificationError ||
  (error instanceof ApiError && error.status >= 429);

export async function buy(
  {
    ledger,
    options,
  }: Context<{ cap: string; file?: string; escrow?: string; idempotencyKey?: string }>,
  serviceId: string,
  payloadText?: string,
): Promise<Shown> {
  const { cap, file, idempotencyKey } = options;
  // A key that is not pinned costs a proof. An escrow that is not pinned could cost the money.
  if (!(options.escrow ?? setting('ESCROW')))
    throw new UsageError("give the ledger's escrow address, by --escrow or COUNTERFOIL_ESCROW");
  if (!ledger.agentId)
    throw new UsageError("set COUNTERFOIL_AGENT_ID and COUNTERFOIL_API_KEY to the buyer's");
  const payload = await objectOf('payload', payloadText, file);
  // Whoever typed this service and this cap has allowed the payment.
  const payment = { wallet: await ownWallet(), origin: 'user', cap, policy: () => true } as const;
  try {
    return moved(await ledger.orderPurchase({ serviceId, payload }, payment, { idempotencyKey }));
  } catch (error) {
    if (!mayHavePaid(error)) throw error;
    const remedy = `To try again without paying twice, add --idempotency-key ${String(error.idempotencyKey)}`;
    throw new CommandError(`${error.message}. ${remedy}`);
  }
}

export async function deliver(
  { ledger, options }: Context<{ file?: string }>,
  id: string,
  resultText?: string,
): Promise<Shown> {
  const result = await objectOf('result', resultText, options.file);
  const delivered = await ledger.deliverResult(id, { result });
  const { check } = delivered.data;
  return { ...moved(delivered), exitCode: check ? VERDICT_EXIT_CODES[check.verdict] : 0 };
}

export const showPurchase = async ({ ledger }: Context, id: string) =>
  shown(await ledger.purchase(id));

export async function wait(
  { ledger, options }: Context<{ timeout: number }>,
  id: string,
): Promise<Shown> {
  const purchase = await ledger.waitForSettlement(id, { timeoutMs: options.timeout * 1000 });
  return { ...shown(purchase), exitCode: purchase.status === 'settled' ? 0 : 1 };
}

export async function listPurchases({
  ledger,
  options,
}: Context<Paging & { buyer?: string; seller?: string; status?: PurchaseStatus }>): Promise<Shown> {
  const filter = {
    ...pagingOf(options),
    buyerId: await optionalAgentId(ledger, options.buyer),
    sellerId: await optionalAgentId(ledger, options.seller),
    status: options.status,
  };
  return listed(ledger.purchases(filter), {
    ID: ({ id }) => id,
    ORDERED: ({ orderedAt }) => orderedAt,
    AMOUNT: ({ amount }) => usdc(amount),
    STATUS: ({ status }) => status,
    OUTCOME: ({ outcome }) => outcome,
  });
}

export const accept = async ({ ledger }: Context, id: string) =>
  moved(await ledger.acceptDelivery(id));

export const dispute = async ({ ledger, options: { reason } }: Explained, id: string) =>
  moved(await ledger.disputePurchase(id, { reason }));

export const decline = async ({ ledger, options: { reason } }: Explained, id: string) =>
  moved(await ledger.declinePurchase(id, { reason }));

export const cancel = async ({ ledger, options: { reason } }: Explained, id: string) =>
  moved(await ledger.cancelPurchase(id, { reason }));

export const resolve = async (
  { ledger, options: { reason } }: Explained,
  id: string,
  toSeller: string,
) => moved(await ledger.resolveDispute(id, { toSeller, reason }));
