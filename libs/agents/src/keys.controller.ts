import { Controller, Req } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { newId, receiptOf, writeOf, Writes } from '#ledger';
import {
  agentIdOf,
  apiKeyOf,
  ApiKeys,
  Endpoint,
  notFound,
  type ApiRequest,
  type Caller,
} from '#platform';
import {
  challenge,
  emptyRequest,
  issuedKey,
  issueKeyRequest,
  keysQuery,
  listedKey,
  pageAnswer,
  readAnswer,
  recoverKeyRequest,
  revokedKey,
  rotateKeyRequest,
  writeAnswer,
  type IssuedKey,
  type IssueKeyRequest,
  type KeysQuery,
  type ListedKey,
  type Page,
  type RecoverKeyRequest,
  type RevokedKey,
  type RotateKeyRequest,
  type Written,
} from '#schemas';
import { IssueKey } from './issue-key.js';
import { KeyIssuer } from './key-issuer.js';
import { ListKeys } from './list-keys.js';
import { RecoverKey, RecoveryChallenges } from './recover-key.js';
import { RevokeKey } from './revoke-key.js';
import { RotateKey } from './rotate-key.js';

const mayRotate = (caller: Caller, key: { id: string; agentId: string | null }) =>
  caller.role === 'admin' ||
  key.agentId === agentIdOf(caller) ||
  ('keyId' in caller && caller.keyId === key.id);

@Controller()
export class KeysController {
  constructor(
    private readonly writes: Writes,
    private readonly queries: QueryBus,
    private readonly issuer: KeyIssuer,
    private readonly keys: ApiKeys,
    private readonly challenges: RecoveryChallenges,
  ) {}

  @Endpoint({
    name: 'keys',
    route: 'GET /v1/keys',
    summary: 'API keys, newest first, without their secrets. An agent sees its own',
    access: ['admin', 'read-only', 'agent'],
    query: keysQuery,
    answer: pageAnswer(listedKey),
  })
  list(@Req() { caller, query }: ApiRequest<undefined, KeysQuery>): Promise<Page<ListedKey>> {
    return this.queries.execute(new ListKeys(caller, query));
  }

  @Endpoint({
    name: 'issueKey',
    route: 'POST /v1/keys',
    summary: 'Issue an API key',
    access: ['admin'],
    body: issueKeyRequest,
    answer: writeAnswer(issuedKey),
  })
  async issue(@Req() request: ApiRequest<IssueKeyRequest>): Promise<Written<IssuedKey>> {
    const command = new IssueKey(writeOf(request), { id: newId(), ...request.body });
    const { appended, apiKey } = await this.issuer.run(command, request.body, apiKeyOf(request));
    return {
      data: { id: appended.record.id, ...request.body, apiKey },
      receipt: receiptOf(appended),
    };
  }

  @Endpoint({
    name: 'revokeKey',
    route: 'POST /v1/keys/:id/revoke',
    summary: "Revoke an API key. An agent's first key has the agent's id",
    access: ['admin'],
    idOf: 'key',
    body: emptyRequest,
    answer: writeAnswer(revokedKey),
  })
  async revoke(@Req() request: ApiRequest): Promise<Written<RevokedKey>> {
    const { id } = request.params;
    const appended = await this.writes.run(new RevokeKey(writeOf(request), { keyId: id }));
    return { data: { id, revoked: true }, receipt: receiptOf(appended) };
  }

  @Endpoint({
    name: 'rotateKey',
    route: 'POST /v1/keys/:id/rotate',
    summary: "Replace one's own key, or as the admin any. The old one works through the overlap",
    access: ['admin', 'read-only', 'agent'],
    idOf: 'key',
    body: rotateKeyRequest,
    answer: writeAnswer(issuedKey),
  })
  async rotate(@Req() request: ApiRequest<RotateKeyRequest>): Promise<Written<IssuedKey>> {
    const { params, caller, body } = request;
    const old = await this.keys.holderOf(params.id);
    if (!old || !mayRotate(caller, old)) throw notFound('key', params.id);
    const key = { role: old.role, agentId: old.agentId ?? undefined };
    const command = new RotateKey(writeOf(request), { id: newId(), ...key, replaces: old.id });
    const { appended, apiKey } = await this.issuer.run(command, key, apiKeyOf(request));
    // Only now: a rotation that fails must leave its caller a key that works.
    await this.keys.endIn(old.id, body.overlapSeconds);
    return { data: { id: appended.record.id, ...key, apiKey }, receipt: receiptOf(appended) };
  }

  @Endpoint({
    name: 'recoveryChallenge',
    route: 'GET /v1/agents/:id/recovery',
    summary: "The message that an agent's proven wallet signs to replace a lost key",
    access: 'public',
    idOf: 'agent',
    answer: readAnswer(challenge),
  })
  async challenge(@Req() { params }: ApiRequest): Promise<{ data: { message: string } }> {
    const { message } = await this.challenges.of(params.id);
    return { data: { message } };
  }

  @Endpoint({
    name: 'recoverKey',
    route: 'POST /v1/agents/:id/recover',
    summary: "Get a new key by the proven wallet's signature. The agent's other keys are revoked",
    access: 'public',
    idOf: 'agent',
    body: recoverKeyRequest,
    answer: writeAnswer(issuedKey),
  })
  async recover(@Req() request: ApiRequest<RecoverKeyRequest>): Promise<Written<IssuedKey>> {
    const key = { role: 'agent', agentId: request.params.id } as const;
    const command = new RecoverKey(writeOf(request), { id: newId(), ...key, ...request.body });
    const { appended, apiKey } = await this.issuer.run(command, key, apiKeyOf(request));
    const { id } = appended.record;
    // An old request, sent again, must not end the keys that were issued since.
    if (!appended.repeated) await this.keys.revokeOthersOf(key.agentId, id);
    return { data: { id, ...key, apiKey }, receipt: receiptOf(appended) };
  }
}
