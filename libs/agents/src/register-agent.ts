import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { AlreadyReserved, Ledger, WriteCommand, type Appended } from '#ledger';
import { fieldProblem } from '#platform';
import { foldText, streamOf, type EventOf, type RegisterAgentRequest } from '#schemas';
import { nameReservationOf } from './roster.js';
import { checkedWallet } from './wallet.js';

type Registered = EventOf<'agent.registered'>;

export class RegisterAgent extends WriteCommand<
  Registered,
  RegisterAgentRequest & { id: string }
> {}

@CommandHandler(RegisterAgent)
export class RegisterAgentHandler implements ICommandHandler<RegisterAgent> {
  constructor(private readonly ledger: Ledger) {}

  async execute({ write, body: { id, ...content } }: RegisterAgent): Promise<Appended<Registered>> {
    if (content.wallet) checkedWallet(content.wallet, 'wallet');
    if (!foldText(content.name))
      throw fieldProblem(400, 'invalid_field', 'name', 'must hold a visible character');
    const name = nameReservationOf(content.name);
    try {
      return await this.ledger.append<Registered>(
        write,
        [
          {
            id,
            type: 'agent.registered',
            stream: streamOf.agent(id),
            expectedVersion: 0,
            facts: { agentId: id },
            content,
          },
        ],
        [name],
      );
    } catch (error) {
      if (!(error instanceof AlreadyReserved && error.key === name.key)) throw error;
      throw fieldProblem(409, 'name_taken', 'name', 'is taken: names are unique, ignoring case');
    }
  }
}
