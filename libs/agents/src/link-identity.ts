import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { askChain, Chain, IDENTITY_REGISTRY } from '#chain';
import {
  AlreadyReserved,
  Ledger,
  problemOf,
  Projections,
  reservationOf,
  Streams,
  VersionConflict,
  WriteCommand,
  type Appended,
  type Write,
} from '#ledger';
import { Database, fieldProblem, speakingFor, unavailable } from '#platform';
import { streamOf, type AgentEvent, type EventOf, type LinkIdentityRequest } from '#schemas';
import { agentAggregate, Agents } from './agents.js';
import { decideLink } from './domain/agent.js';
import { identitiesView } from './identities.view.js';
import { WalletProofs } from './wallet-proofs.js';

export class LinkIdentity extends WriteCommand<
  AgentEvent,
  LinkIdentityRequest & { agentId: string }
> {}

const tokenTaken = () => fieldProblem(409, 'token_taken', 'tokenId', "is another agent's identity");

/** Ties an agent to a token that it already has, on the word of the token's owner. */
@CommandHandler(LinkIdentity)
export class LinkIdentityHandler implements ICommandHandler<LinkIdentity> {
  constructor(
    private readonly ledger: Ledger,
    private readonly streams: Streams,
    private readonly projections: Projections,
    private readonly database: Database,
    private readonly agents: Agents,
    private readonly proofs: WalletProofs,
    private readonly chain: Chain,
  ) {}

  async execute({ write, body }: LinkIdentity): Promise<Appended<AgentEvent>> {
    const { agentId, tokenId, signature } = body;
    speakingFor(write.caller, agentId, 'id');
    const owner = await askChain(this.chain.registries.ownerOf(BigInt(tokenId)));
    if (!owner)
      throw fieldProblem(422, 'no_such_token', 'tokenId', 'is not in the Identity registry');
    const about = { wallet: owner, tokenId };
    await this.proofs.mustBeSigned(agentId, about, signature);

    // A token that we minted is in the view before its agent's wallet can own it.
    await this.projections.catchUp(identitiesView);
    const others = await this.database.query(
      'SELECT FROM identities WHERE token_id = $1 AND agent_id <> $2',
      [tokenId, agentId],
    );
    if (others.length > 0) throw tokenTaken();
    const agent = { ...(await this.agents.get(agentId)), id: agentId };
    await this.proofs.mustBeAgreed(write.caller, agent, about, body);
    const { network } = this.chain.info;
    return this.record(write, { agentId, network, registry: IDENTITY_REGISTRY, tokenId, owner });
  }

  private async record(
    write: Write,
    facts: EventOf<'identity.linked'>['facts'],
  ): Promise<Appended<AgentEvent>> {
    const { agentId, tokenId } = facts;
    const stream = streamOf.agent(agentId);
    const { state, records } = await this.streams.load(agentAggregate, agentId);
    const decision = decideLink(state, facts);
    if (!decision.ok) throw problemOf(agentAggregate, decision.refusal, agentId);
    if (decision.events.length === 0) return this.streams.earlier(stream, 'identity.linked');

    const once = reservationOf(`identity ${tokenId}`);
    const draft = {
      type: 'identity.linked',
      facts,
      content: {},
      stream,
      expectedVersion: records.length,
    } as const;
    try {
      return await this.ledger.append<AgentEvent>(write, [draft], [once]);
    } catch (error) {
      if (error instanceof AlreadyReserved && error.key === once.key) throw tokenTaken();
      if (!(error instanceof VersionConflict)) throw error;
      throw unavailable('contended', 'The agent changed meanwhile. Nothing was recorded.');
    }
  }
}
