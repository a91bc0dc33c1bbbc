import { randomBytes } from 'node:crypto';
import { createPublicClient, erc20Abi, formatUnits, http, type LocalAccount } from 'viem';
import { generatePrivateKey, privateKeyToAccount } from 'viem/accounts';
import { reputationAbi } from '#chain';
import type { FeedbackView, LogInfo, PurchaseView, Receipt } from '#schemas';
import { ApiError, waitUntil, type Counterfoil } from '#sdk';

const EXPRESSION = '17 * 23';
const PRICE = '10000';
const ALLOWANCE = '1000000';

export interface Narrator {
  heading(title: string): void;
  step(text: string, receiptId?: string): void;
}

interface Party {
  id: string;
  api: Counterfoil;
  wallet: LocalAccount;
}

const usdc = (amount: bigint | string) => `${formatUnits(BigInt(amount), 6)} USDC`;

/** The main job, played through the SDK. Every figure told is read back from the server or the chain. */
export class Play {
  private readonly node;

  constructor(
    private readonly admin: Counterfoil,
    private readonly chain: LogInfo['chain'],
    private readonly tell: Narrator,
  ) {
    this.node = createPublicClient({ transport: http(chain.rpcUrl) });
  }

  /** Returns the receipt of the honest sale's payout. */
  async run(): Promise<Receipt> {
    this.tell.heading('Setting up');
    const [seller, buyer] = [await this.register('seller'), await this.register('buyer')];
    const serviceId = await this.setUp(seller, buyer);

    this.tell.heading('An honest sale');
    const payout = await this.trade(seller, buyer, serviceId, `${EXPRESSION} = 391`, 'settled');
    this.tell.heading('A false delivery');
    await this.trade(seller, buyer, serviceId, `${EXPRESSION} = 400`, 'refunded');
    return buyer.api.receipt(payout);
  }

  private async register(role: string): Promise<Party> {
    const wallet = privateKeyToAccount(generatePrivateKey());
    const name = `demo-${role}-${randomBytes(4).toString('hex')}`;
    const { data, receipt } = await this.admin.registerAgent({
      name,
      wallet: wallet.address,
    });
    this.tell.step(`Registered ${name}.`, receipt.id);
    return { id: data.id, api: this.admin.as(data), wallet };
  }

  private async setUp(seller: Party, buyer: Party): Promise<string> {
    const { admin, tell } = this;
    const vouch = await admin.vouchForAgent(buyer.id);
    tell.step(
      'The operator vouched for the buyer, so its purchases carry weight.',
      vouch.receipt.id,
    );
    const faucet = await admin.faucet({
      address: buyer.wallet.address,
      amount: ALLOWANCE,
    });
    tell.step(`The buyer got ${usdc(ALLOWANCE)} of test money.`, faucet.receipt.id);

    const mint = await admin.requestIdentity(seller.id);
    const { tokenId } = await waitUntil("the seller's identity", async () => {
      const { identity } = await admin.agent(seller.id);
      return identity.status === 'MINTED' && identity;
    });
    tell.step(`The seller's ERC-8004 identity is token ${tokenId}.`, mint.receipt.id);

    const service = await seller.api.offerService({
      name: 'Exact sums',
      type: 'arithmetic',
      price: PRICE,
      acceptance: { method: 'arithmetic' },
    });
    tell.step(
      `The seller offers sums at ${usdc(service.data.price)}, paid if they check out.`,
      service.receipt.id,
    );
    return service.data.id;
  }

  /** Returns the id of the purchase's last receipt. */
  private async trade(
    seller: Party,
    buyer: Party,
    serviceId: string,
    text: string,
    expected: PurchaseView['status'],
  ): Promise<string> {
    const { admin, tell } = this;
    const before = await this.repidOf(seller);
    const order = await buyer.api.orderPurchase(
      { serviceId, payload: { expression: EXPRESSION } },
      {
        wallet: buyer.wallet,
        origin: 'program',
        cap: PRICE,
        policy: ({ sellerId }) => sellerId === seller.id,
      },
    );
    const { id } = order.data;
    const held = await admin.waitForPurchase(id, ({ status }) => status !== 'pending');
    tell.step(`The buyer ordered "${EXPRESSION}" and paid by x402.`, order.receipt.id);
    tell.step(`${usdc(held.amount)} is ${held.status}.`, held.receipts.at(-1)?.id);

    const delivery = await seller.api.deliverResult(id, { result: { text } });
    tell.step(`The seller delivered "${text}".`, delivery.receipt.id);
    const check = await admin.check(String(delivery.data.check?.id));
    tell.step(`The check says ${check.verdict}.`, check.id);

    const { status, receipts } = await admin.waitForSettlement(id);
    if (status !== expected)
      throw new Error(`the purchase should be ${expected}, and is ${status}`);
    const last = String(receipts.at(-1)?.id);
    const balances = `the seller holds ${await this.balanceOf(seller)} and the buyer ${await this.balanceOf(buyer)}`;
    tell.step(`The purchase is ${status}. On chain, ${balances}.`, last);
    tell.step(`The seller's RepID went from ${before} to ${await this.repidOf(seller)}.`);
    await this.tellFeedback(await this.feedbackOn(id));
    return last;
  }

  private feedbackOn(purchaseId: string): Promise<FeedbackView> {
    return waitUntil('the feedback', () =>
      this.admin.purchaseFeedback(purchaseId).catch((error: unknown) => {
        if (error instanceof ApiError && error.status === 404) return null;
        throw error;
      }),
    );
  }

  private async tellFeedback({ tokenId, feedbackIndex, receiptId }: FeedbackView): Promise<void> {
    const [value] = await this.node.readContract({
      address: this.chain.reputationRegistry,
      abi: reputationAbi,
      functionName: 'readFeedback',
      args: [BigInt(tokenId), this.chain.relayer, BigInt(feedbackIndex)],
    });
    this.tell.step(
      `On chain, the seller's ERC-8004 feedback ${feedbackIndex} has the value ${String(value)}.`,
      receiptId,
    );
  }

  private async repidOf({ id }: Party): Promise<number> {
    return (await this.admin.agent(id, { fresh: true })).repid.score;
  }

  private async balanceOf({ wallet }: Party): Promise<string> {
    return usdc(
      await this.node.readContract({
        address: this.chain.usdc,
        abi: erc20Abi,
        functionName: 'balanceOf',
        args: [wallet.address],
      }),
    );
  }
}
