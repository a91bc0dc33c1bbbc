import { Controller, Req } from '@nestjs/common';
import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { checkedWallet } from '#agents';
import { askChain, Chain } from '#chain';
import { Ledger, receiptOf, WriteCommand, writeOf, Writes, type Appended } from '#ledger';
import { Endpoint, Problem, type ApiRequest } from '#platform';
import {
  faucetPayout,
  faucetRequest,
  streamOf,
  writeAnswer,
  type FaucetEvent,
  type FaucetPayout,
  type FaucetRequest,
  type Written,
} from '#schemas';

export class PayFromFaucet extends WriteCommand<FaucetEvent, FaucetRequest> {}

@CommandHandler(PayFromFaucet)
export class PayFromFaucetHandler implements ICommandHandler<PayFromFaucet> {
  constructor(
    private readonly ledger: Ledger,
    private readonly chain: Chain,
  ) {}

  async execute({ write, body }: PayFromFaucet): Promise<Appended<FaucetEvent>> {
    const { network } = this.chain.info;
    if (network !== 'local')
      throw new Problem(404, 'no_faucet', 'The faucet exists on the local chain only.');
    const { amount } = body;
    const address = checkedWallet(body.address, 'address');
    // Keyed like the write, so that a repeat finds the first transaction and mints nothing.
    const { txHash } = await askChain(
      this.chain.faucet(address, BigInt(amount), write.idempotency?.key),
    );
    return this.ledger.append<FaucetEvent>(write, [
      {
        type: 'faucet.paid',
        stream: streamOf.faucet(),
        facts: { address, amount, txHash, network },
        content: {},
      },
    ]);
  }
}

@Controller()
export class FaucetController {
  constructor(private readonly writes: Writes) {}

  @Endpoint({
    name: 'faucet',
    route: 'POST /v1/dev/faucet',
    summary: 'Give a wallet test USDC, on the local chain only',
    access: ['admin'],
    body: faucetRequest,
    answer: writeAnswer(faucetPayout),
  })
  async pay(@Req() request: ApiRequest<FaucetRequest>): Promise<Written<FaucetPayout>> {
    const appended = await this.writes.run(new PayFromFaucet(writeOf(request), request.body));
    const { address, amount, txHash } = appended.record.facts;
    return { data: { address, amount, txHash }, receipt: receiptOf(appended) };
  }
}
