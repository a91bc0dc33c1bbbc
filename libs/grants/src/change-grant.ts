import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Agents } from '#agents';
import { Streams, WriteCommand, type Aggregate, type Appended } from '#ledger';
import { streamOf, type GrantToolsRequest, type ToolGrantEvent } from '#schemas';
import { decideRevoke } from './domain/grant.js';

const lastChange: Aggregate<ToolGrantEvent['type'] | null, ToolGrantEvent, never> = {
  kind: 'tools',
  initial: null,
  evolve: (_earlier, { type }) => type,
  refusals: {},
};

export class GrantTools extends WriteCommand<
  ToolGrantEvent,
  GrantToolsRequest & { agentId: string }
> {}

export class RevokeTools extends WriteCommand<ToolGrantEvent, { agentId: string }> {}

@CommandHandler(GrantTools)
export class GrantToolsHandler implements ICommandHandler<GrantTools> {
  constructor(
    private readonly streams: Streams,
    private readonly agents: Agents,
  ) {}

  async execute({ write, body }: GrantTools): Promise<Appended<ToolGrantEvent>> {
    const { agentId, copySeconds, ...content } = body;
    await this.agents.mustExist([agentId], () => 'id');
    return this.streams.record(write, lastChange, agentId, () => ({
      ok: true,
      events: [{ type: 'tools.granted', facts: { agentId, copySeconds }, content }],
    }));
  }
}

@CommandHandler(RevokeTools)
export class RevokeToolsHandler implements ICommandHandler<RevokeTools> {
  constructor(
    private readonly streams: Streams,
    private readonly agents: Agents,
  ) {}

  async execute({ write, body: { agentId } }: RevokeTools): Promise<Appended<ToolGrantEvent>> {
    await this.agents.mustExist([agentId], () => 'id');
    return (
      (await this.streams.decide(write, lastChange, agentId, (last) =>
        decideRevoke(last, agentId),
      )) ?? this.streams.earlier(streamOf.tools(agentId), 'tools.revoked')
    );
  }
}
