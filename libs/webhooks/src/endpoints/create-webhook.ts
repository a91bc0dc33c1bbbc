import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Agents, withinQuota } from '#agents';
import { Ledger, Projections, WriteCommand, type Appended, type Draft } from '#ledger';
import { Database, Problem, speakingFor } from '#platform';
import { streamOf, type CreateWebhookRequest, type WebhookEvent } from '#schemas';
import { revocableKeyOf } from '../revocable-key.js';
import { RequestChecks } from './request-checks.js';
import { webhooksView } from './webhook.aggregate.js';

const MAX_PER_AGENT = 20;
const MAX_FOR_OPERATOR = 200;

export class CreateWebhook extends WriteCommand<
  WebhookEvent,
  Omit<CreateWebhookRequest, 'secret'> & { id: string }
> {}

@CommandHandler(CreateWebhook)
export class CreateWebhookHandler implements ICommandHandler<CreateWebhook> {
  constructor(
    private readonly ledger: Ledger,
    private readonly projections: Projections,
    private readonly database: Database,
    private readonly agents: Agents,
    private readonly checks: RequestChecks,
  ) {}

  async execute({ write, body }: CreateWebhook): Promise<Appended<WebhookEvent>> {
    const { id, url, description = '', types = null, from = null } = body;
    const agentId = speakingFor(write.caller, body.agentId, 'agentId') ?? null;
    if (agentId) await this.agents.mustExist([agentId], () => 'agentId');
    await this.checks.check(body);
    const draft: Draft<WebhookEvent> = {
      id,
      type: 'webhook.created',
      stream: streamOf.webhook(id),
      expectedVersion: 0,
      facts: { webhookId: id, agentId, types, keyId: revocableKeyOf(write.caller), from },
      content: { url, description },
    };
    return withinQuota(
      () => this.nextPlace(agentId),
      (place) => this.ledger.append(write, [draft], [place]),
    );
  }

  private async nextPlace(agentId: string | null): Promise<unknown[]> {
    await this.projections.catchUp(webhooksView);
    const [counts] = await this.database.query<{ ever: number; live: number }>(
      `SELECT count(*) AS ever, count(*) FILTER (WHERE NOT deleted) AS live FROM webhooks
       WHERE agent_id = $1 OR ($1::uuid IS NULL AND agent_id IS NULL)`,
      [agentId],
    );
    const { ever = 0, live = 0 } = counts ?? {};
    const limit = agentId ? MAX_PER_AGENT : MAX_FOR_OPERATOR;
    if (live < limit) return ['webhook', agentId, ever];
    const detail = `The limit of ${limit} endpoints for one owner is used up. Delete one first.`;
    throw new Problem(409, 'too_many_webhooks', detail);
  }
}
