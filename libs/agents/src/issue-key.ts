import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Ledger, WriteCommand, type Appended, type Draft } from '#ledger';
import { streamOf, type EventOf, type IssueKeyRequest } from '#schemas';
import { Agents } from './agents.js';

export type Issued = EventOf<'key.issued'>;

export const issuedDraft = (id: string, facts: Issued['facts']): Draft<Issued> => ({
  id,
  type: 'key.issued',
  stream: streamOf.key(id),
  expectedVersion: 0,
  facts,
  content: {},
});

export class IssueKey extends WriteCommand<Issued, IssueKeyRequest & { id: string }> {}

@CommandHandler(IssueKey)
export class IssueKeyHandler implements ICommandHandler<IssueKey> {
  constructor(
    private readonly ledger: Ledger,
    private readonly agents: Agents,
  ) {}

  async execute({ write, body: { id, ...facts } }: IssueKey): Promise<Appended<Issued>> {
    if (facts.role === 'agent') await this.agents.mustExist([facts.agentId], () => 'agentId');
    return this.ledger.append(write, [issuedDraft(id, facts)]);
  }
}
