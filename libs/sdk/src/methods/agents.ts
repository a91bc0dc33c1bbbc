import * as api from '#schemas';
import { ApiError, CounterfoilError } from '../errors.js';
import { path, type CallOptions, type List } from '../transport.js';
import { demand, type Expected } from '../verifier.js';
import type { Filter, Input, Written } from './base.js';
import { LogMethods } from './log.js';

const OWNING =
  /^(This wallet|ERC-8004 identity \d+, which this wallet owns,) belongs to the Counterfoil agent below\.$/;
const RECOVERING =
  /^Give whoever holds this signature a new API key for the Counterfoil agent below/;

/** An API key is shown once, so an answer without it is of no use. */
type Keyed<Data> = Data & { apiKey: string };

/** Agents, their wallets and their keys. */
export abstract class AgentMethods extends LogMethods {
  async registerAgent(
    body: api.RegisterAgentRequest,
    options?: CallOptions,
  ): Written<Keyed<api.RegisteredAgent>> {
    return keyed(
      await this.write(
        '/v1/agents',
        api.registerAgentRequest,
        body,
        options,
        ({ name, wallet }) => ({
          type: 'agent.registered',
          content: { name, wallet },
        }),
      ),
    );
  }

  agent(
    id: string,
    query?: Filter<api.AgentProfileQuery>,
    options?: CallOptions,
  ): Promise<api.AgentProfile> {
    return this.about(id, path`/v1/agents/${id}`, { ...options, query });
  }

  /** By its id or its whole name, with a score that covers the whole log. */
  async findAgent(reference: string, options?: CallOptions): Promise<api.AgentProfile> {
    const name = reference.trim();
    const id =
      api.id.safeParse(name).data ?? (await this.agents({ name }, options).page()).data[0]?.id;
    if (id) return this.agent(id, { fresh: true }, options);
    const detail = `No agent has the id or name ${JSON.stringify(name)}.`;
    throw new ApiError(this.http.url, 404, { code: 'not_found', detail });
  }

  agents(filter?: Filter<api.AgentsQuery>, options?: CallOptions): List<api.ListedAgent> {
    return this.http.list('/v1/agents', filter, options);
  }

  agentWallet(id: string, options?: CallOptions): Promise<api.AgentWallet> {
    return this.about(id, path`/v1/agents/${id}/wallet`, options);
  }

  walletChallenge(
    id: string,
    query: api.ChallengeQuery,
    options?: CallOptions,
  ): Promise<{ message: string }> {
    return this.challenge(OWNING, id, path`/v1/agents/${id}/challenge`, { ...options, query });
  }

  proveWallet(
    agentId: string,
    body: api.ProveWalletRequest,
    options?: CallOptions,
  ): Written<api.AgentWallet> {
    return this.write(
      path`/v1/agents/${agentId}/wallet`,
      api.proveWalletRequest,
      body,
      options,
      ({ wallet }) => ({
        type: 'wallet.proven',
        facts: { agentId, wallet },
        byAnyone: true,
      }),
    );
  }

  capSpending(
    agentId: string,
    body: api.CapsRequest,
    options?: CallOptions,
  ): Written<api.AgentWallet> {
    return this.write(path`/v1/agents/${agentId}/caps`, api.capsRequest, body, options, (caps) => ({
      type: 'agent.capped',
      facts: { agentId, ...caps },
    }));
  }

  requestIdentity(agentId: string, options?: CallOptions): Written<api.AgentIdentity> {
    return this.act(path`/v1/agents/${agentId}/identity`, options, {
      type: ['identity.requested', 'identity.minted'],
      facts: { agentId },
      byAnyone: true,
    });
  }

  linkIdentity(
    agentId: string,
    body: api.LinkIdentityRequest,
    options?: CallOptions,
  ): Written<api.AgentIdentity> {
    return this.write(
      path`/v1/agents/${agentId}/identity/link`,
      api.linkIdentityRequest,
      body,
      options,
      ({ tokenId }) => ({
        type: 'identity.linked',
        facts: { agentId, tokenId },
        byAnyone: true,
      }),
    );
  }

  vouchForAgent(agentId: string, options?: CallOptions): Written<api.VouchedAgent> {
    return this.act(path`/v1/agents/${agentId}/vouch`, options, {
      type: 'agent.vouched',
      facts: { agentId },
    });
  }

  withdrawVouch(agentId: string, options?: CallOptions): Written<api.VouchedAgent> {
    return this.act(path`/v1/agents/${agentId}/unvouch`, options, {
      type: 'agent.unvouched',
      facts: { agentId },
    });
  }

  grantTools(
    agentId: string,
    body: Input<typeof api.grantToolsRequest>,
    options?: CallOptions,
  ): Written<api.ToolGrant> {
    return this.write(
      path`/v1/agents/${agentId}/tools`,
      api.grantToolsRequest,
      body,
      options,
      ({ copySeconds, ...content }) => ({
        type: 'tools.granted',
        facts: { agentId, copySeconds },
        content,
      }),
    );
  }

  revokeTools(
    agentId: string,
    options?: CallOptions,
  ): Written<Pick<api.ToolGrant, 'agentId' | 'status'>> {
    return this.act(path`/v1/agents/${agentId}/tools/revoke`, options, {
      type: 'tools.revoked',
      facts: { agentId },
      byAnyone: true,
    });
  }

  agentTools(id: string, options?: CallOptions): Promise<api.ToolGrant> {
    return this.about(id, path`/v1/agents/${id}/tools`, options);
  }

  /** For a guard, which verifies it offline. This client does not. */
  signedAgentTools(id: string, options?: CallOptions): Promise<api.SignedToolGrant> {
    return this.http.data(path`/v1/agents/${id}/tools/signed`, options);
  }

  reportOutcome(body: api.SelfReportRequest, options?: CallOptions): Written<api.SelfReport> {
    return this.write('/v1/self-reports', api.selfReportRequest, body, options, (report) => ({
      type: 'outcome.reported',
      content: { report },
    }));
  }

  keys(filter?: Filter<api.KeysQuery>, options?: CallOptions): List<api.ListedKey> {
    return this.http.list('/v1/keys', filter, options);
  }

  async issueKey(body: api.IssueKeyRequest, options?: CallOptions): Written<Keyed<api.IssuedKey>> {
    return keyed(
      await this.write('/v1/keys', api.issueKeyRequest, body, options, (facts) => ({
        type: 'key.issued',
        facts,
      })),
    );
  }

  async rotateKey(
    id: string,
    body: Input<typeof api.rotateKeyRequest> = {},
    options?: CallOptions,
  ): Written<Keyed<api.IssuedKey>> {
    const expect = (): Expected => ({ type: 'key.issued', facts: { replaces: id } });
    return keyed(
      await this.write(path`/v1/keys/${id}/rotate`, api.rotateKeyRequest, body, options, expect),
    );
  }

  recoveryChallenge(id: string, options?: CallOptions): Promise<{ message: string }> {
    return this.challenge(RECOVERING, id, path`/v1/agents/${id}/recovery`, options);
  }

  async recoverKey(
    agentId: string,
    body: api.RecoverKeyRequest,
    options?: CallOptions,
  ): Written<Keyed<api.IssuedKey>> {
    const expect = (): Expected => ({ type: 'key.issued', facts: { agentId, role: 'agent' } });
    return keyed(
      await this.write(
        path`/v1/agents/${agentId}/recover`,
        api.recoverKeyRequest,
        body,
        options,
        expect,
      ),
    );
  }

  revokeKey(keyId: string, options?: CallOptions): Written<api.RevokedKey> {
    return this.act(path`/v1/keys/${keyId}/revoke`, options, {
      type: 'key.revoked',
      facts: { keyId },
    });
  }

  /** A wallet will sign it, so it must be this ledger's text for this purpose, and no other site's. */
  private async challenge(
    purpose: RegExp,
    id: string,
    route: string,
    call?: CallOptions & { query?: object },
  ) {
    const { key } = (await this.session.pins(call?.signal)).verifier;
    const { message } = await this.http.data<{ message: string }>(route, call);
    const [first = '', ledger, agent] = typeof message === 'string' ? message.split('\n', 3) : [];
    const isOurs = ledger === `Ledger: ${key.name}` && agent === `Agent: ${id.toLowerCase()}`;
    demand(isOurs && purpose.test(first), 'answer', `it is no challenge for ${id}`);
    return { message };
  }
}

function keyed<Data extends { id: string; apiKey: string | null }>(
  written: api.Written<Data>,
): api.Written<Keyed<Data>> {
  const { id, apiKey } = written.data;
  // It is not signed, and people paste it into shells.
  demand(/^[\w-]*$/.test(apiKey ?? ''), 'answer', 'its apiKey is not a key');
  if (apiKey) return { ...written, data: { ...written.data, apiKey } };
  throw new CounterfoilError(
    `${id} was recorded by an earlier attempt, and its API key was shown only to that one. The operator can issue another.`,
  );
}
