import { Controller, Req } from '@nestjs/common';
import { newId, receiptOf, writeOf, Writes } from '#ledger';
import { apiKeyOf, Endpoint, type ApiRequest } from '#platform';
import {
  emptyRequest,
  issuedKey,
  issueKeyRequest,
  revokedKey,
  writeAnswer,
  type IssuedKey,
  type IssueKeyRequest,
  type RevokedKey,
  type Written,
} from '#schemas';
import { IssueKey } from './issue-key.js';
import { KeyIssuer } from './key-issuer.js';
import { RevokeKey } from './revoke-key.js';

@Controller()
export class KeysController {
  constructor(
    private readonly writes: Writes,
    private readonly issuer: KeyIssuer,
  ) {}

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
}
