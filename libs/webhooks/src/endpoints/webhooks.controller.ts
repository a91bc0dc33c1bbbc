import { Controller, Req } from '@nestjs/common';
import { newId, receiptOf, writeOf, Writes, type Appended } from '#ledger';
import { Endpoint, type ApiRequest, type EndpointSpec } from '#platform';
import {
  changeWebhookRequest,
  createWebhookRequest,
  emptyRequest,
  pageAnswer,
  readAnswer,
  replayWebhookRequest,
  rotateWebhookSecretRequest,
  webhook,
  webhookAttempt,
  webhookAttemptsQuery,
  webhookDeliveriesQuery,
  webhookDelivery,
  webhooksQuery,
  webhookWithBacklog,
  webhookWithSecret,
  writeAnswer,
  type ChangeWebhookRequest,
  type CreateWebhookRequest,
  type ReplayWebhookRequest,
  type RotateWebhookSecretRequest,
  type Webhook,
  type WebhookAttemptsQuery,
  type WebhookDeliveriesQuery,
  type WebhookEvent,
  type WebhooksQuery,
  type WebhookWithSecret,
  type Written,
} from '#schemas';
import type { Request } from '../domain/endpoint.js';
import { CreateWebhook } from './create-webhook.js';
import { ManageWebhook } from './manage-webhook.js';
import { WebhookReader } from './read-webhooks.js';
import { WebhookSecrets } from './secrets.js';

const READING = {
  access: ['admin', 'read-only', 'agent'],
  idOf: 'webhook',
} satisfies Partial<EndpointSpec>;

const MANAGING = {
  access: ['admin', 'agent'],
  idOf: 'webhook',
  body: emptyRequest,
  answer: writeAnswer(webhook),
} satisfies Partial<EndpointSpec>;

@Controller()
export class WebhooksController {
  constructor(
    private readonly writes: Writes,
    private readonly secrets: WebhookSecrets,
    private readonly reader: WebhookReader,
  ) {}

  @Endpoint({
    name: 'createWebhook',
    route: 'POST /v1/webhooks',
    summary: "Have records sent to a URL. An agent's endpoint gets those that concern the agent",
    access: MANAGING.access,
    body: createWebhookRequest,
    answer: writeAnswer(webhookWithSecret),
  })
  create(@Req() request: ApiRequest<CreateWebhookRequest>): Promise<Written<WebhookWithSecret>> {
    const id = newId();
    const { secret, ...body } = request.body;
    const command = new CreateWebhook(writeOf(request), { id, ...body });
    return this.withSecret({ id, webhookId: id, secret }, command);
  }

  @Endpoint({
    name: 'webhooks',
    route: 'GET /v1/webhooks',
    summary: 'List webhook endpoints, newest first. An agent sees its own',
    access: READING.access,
    query: webhooksQuery,
    answer: pageAnswer(webhook),
  })
  list(@Req() { caller, query }: ApiRequest<unknown, WebhooksQuery>) {
    return this.reader.list(caller, query);
  }

  @Endpoint({
    ...READING,
    name: 'webhook',
    route: 'GET /v1/webhooks/:id',
    summary: 'Read an endpoint, and how much is waiting for it',
    answer: readAnswer(webhookWithBacklog),
  })
  async one(@Req() { caller, params }: ApiRequest) {
    return { data: await this.reader.one(caller, params.id) };
  }

  @Endpoint({
    ...READING,
    name: 'webhookAttempts',
    route: 'GET /v1/webhooks/:id/attempts',
    summary: "List an endpoint's attempts, newest first",
    query: webhookAttemptsQuery,
    answer: pageAnswer(webhookAttempt),
  })
  attempts(@Req() { caller, params, query }: ApiRequest<unknown, WebhookAttemptsQuery>) {
    return this.reader.attempts(caller, params.id, query);
  }

  @Endpoint({
    ...READING,
    name: 'webhookDeliveries',
    route: 'GET /v1/webhooks/:id/deliveries',
    summary: 'List the deliveries that have not arrived at an endpoint, newest first',
    query: webhookDeliveriesQuery,
    answer: pageAnswer(webhookDelivery),
  })
  deliveries(@Req() { caller, params, query }: ApiRequest<unknown, WebhookDeliveriesQuery>) {
    return this.reader.deliveries(caller, params.id, query);
  }

  @Endpoint({
    ...MANAGING,
    name: 'changeWebhook',
    route: 'POST /v1/webhooks/:id/change',
    summary: "Change an endpoint's URL, types or description",
    body: changeWebhookRequest,
  })
  change(@Req() request: ApiRequest<ChangeWebhookRequest>) {
    return this.manage(request, { to: 'change', ...request.body });
  }

  @Endpoint({
    ...MANAGING,
    name: 'pauseWebhook',
    route: 'POST /v1/webhooks/:id/pause',
    summary: 'Send nothing to an endpoint until it is resumed',
  })
  pause(@Req() request: ApiRequest) {
    return this.manage(request, { to: 'pause', reason: 'requested' });
  }

  @Endpoint({
    ...MANAGING,
    name: 'resumeWebhook',
    route: 'POST /v1/webhooks/:id/resume',
    summary: 'Resume an endpoint, and send it all that it missed or that failed',
  })
  resume(@Req() request: ApiRequest) {
    return this.manage(request, { to: 'resume' });
  }

  @Endpoint({
    ...MANAGING,
    name: 'deleteWebhook',
    route: 'POST /v1/webhooks/:id/delete',
    summary: 'Delete an endpoint, with its secrets and attempts',
  })
  delete(@Req() request: ApiRequest) {
    return this.manage(request, { to: 'delete' });
  }

  @Endpoint({
    ...MANAGING,
    name: 'testWebhook',
    route: 'POST /v1/webhooks/:id/test',
    summary: "Send an endpoint a test event, which is this write's own record",
  })
  test(@Req() request: ApiRequest) {
    return this.manage(request, { to: 'test' });
  }

  @Endpoint({
    ...MANAGING,
    name: 'replayWebhook',
    route: 'POST /v1/webhooks/:id/replay',
    summary: 'Send an endpoint a range of the log again, or only what failed in it',
    body: replayWebhookRequest,
  })
  replay(@Req() request: ApiRequest<ReplayWebhookRequest>) {
    return this.manage(request, { to: 'replay', range: request.body });
  }

  @Endpoint({
    ...MANAGING,
    name: 'rotateWebhookSecret',
    route: 'POST /v1/webhooks/:id/rotate-secret',
    summary: 'Give an endpoint a new signing secret. The old one signs too, for a while',
    body: rotateWebhookSecretRequest,
    answer: writeAnswer(webhookWithSecret),
  })
  rotate(@Req() request: ApiRequest<RotateWebhookSecretRequest>) {
    const { secret, overlapSeconds } = request.body;
    const command = commandFor(request, { to: 'rotate', overlapSeconds });
    return this.withSecret({ ...command.body, secret }, command);
  }

  private async manage(sent: ApiRequest, request: Request): Promise<Written<Webhook>> {
    return this.answer(await this.writes.run(commandFor(sent, request)));
  }

  private async withSecret(
    introduced: { id: string; webhookId: string; secret?: string },
    command: CreateWebhook | ManageWebhook,
  ): Promise<Written<WebhookWithSecret>> {
    const { appended, secret } = await this.secrets.introduce(introduced, () =>
      this.writes.run<WebhookEvent>(command),
    );
    const { data, receipt } = await this.answer(appended);
    return { data: { ...data, secret }, receipt };
  }

  private async answer(appended: Appended<WebhookEvent>): Promise<Written<Webhook>> {
    return { data: await this.reader.after(appended), receipt: receiptOf(appended) };
  }
}

const commandFor = (sent: ApiRequest, request: Request) =>
  new ManageWebhook(writeOf(sent), { id: newId(), webhookId: sent.params.id, request });
