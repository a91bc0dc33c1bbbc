import * as api from '#schemas';
import { path, type CallOptions, type List } from '../transport.js';
import { demand } from '../verifier.js';
import type { Filter, Written } from './base.js';
import { WebhookMethods } from './webhooks.js';

/** What only the operator does. */
export abstract class OperatorMethods extends WebhookMethods {
  queues(options?: CallOptions): Promise<api.QueueStatus> {
    return this.http.data('/v1/queues', options);
  }

  chainStatus(options?: CallOptions): Promise<api.ChainStatus> {
    return this.http.data('/v1/chain', options);
  }

  chainTransactions(
    filter?: Filter<api.ChainTransactionsQuery>,
    options?: CallOptions,
  ): List<api.ChainTransaction> {
    return this.http.list('/v1/chain/transactions', filter, options);
  }

  reconciliation(options?: CallOptions): Promise<api.Reconciliation> {
    return this.http.data('/v1/reconciliation', options);
  }

  retryChainWork(body: api.RetryRequest, options?: CallOptions): Written<api.RetryRequest> {
    return this.write('/v1/chain/retry', api.retryRequest, body, options, (facts) => ({
      type: 'work.retried',
      facts,
    }));
  }

  startEpoch(options?: CallOptions): Written<api.RecordedEpoch> {
    return this.act('/v1/epochs', options, { type: 'repid.epoch' });
  }

  /** Clients that have pinned the old key follow it to the new one. */
  rotateLogKey(options?: CallOptions): Written<{ from: string; to: string }> {
    return this.act('/v1/log/rotate-key', options, { type: 'log.key_rotated' });
  }

  /** The server's word: a new log has a new key, to which no handover leads from the pinned one. */
  resumeLog(body: api.ResumeRequest, options?: CallOptions): Promise<{ from: string; to: string }> {
    return this.http.data('/v1/log/resume', { ...options, body });
  }

  /** It takes with it the whole purchase or check that the record is part of. */
  async eraseRecord(receiptId: string, options?: CallOptions): Written<api.Erasure> {
    const { id, stream, facts } = await this.record(receiptId, options);
    const subjects = [id, stream.replace('check/', ''), 'purchaseId' in facts && facts.purchaseId];
    const route = path`/v1/receipts/${id}/erase`;
    const erased = await this.act<api.Erasure>(route, options, { type: 'content.erased' });
    demand(subjects.includes(erased.data.subjectId), 'request', 'it erases something else');
    return erased;
  }

  views(options?: CallOptions): Promise<string[]> {
    return this.http.data('/v1/views', options);
  }

  /** Nothing is recorded, so there is no receipt. */
  rebuildViews(body: api.RebuildRequest, options?: CallOptions): Promise<api.RebuildRequest> {
    return this.http.data('/v1/views/rebuild', { ...options, body });
  }

  eraseAgent(subjectId: string, options?: CallOptions): Written<api.Erasure> {
    return this.act(path`/v1/agents/${subjectId}/erase`, options, {
      type: 'content.erased',
      facts: { of: 'agent', subjectId },
    });
  }

  addDocument(body: api.AddDocumentRequest, options?: CallOptions): Written<api.DocumentView> {
    return this.write(
      '/v1/documents',
      api.addDocumentRequest,
      body,
      options,
      ({ title, text, url }) => ({
        type: 'document.added',
        content: { title, text, url },
      }),
    );
  }

  removeDocument(documentId: string, options?: CallOptions): Written<{ id: string }> {
    return this.act(path`/v1/documents/${documentId}/remove`, options, {
      type: 'document.removed',
      facts: { documentId },
    });
  }

  documents(filter?: Filter<api.PageQuery>, options?: CallOptions): List<api.DocumentView> {
    return this.http.list('/v1/documents', filter, options);
  }

  agentDocuments(agentId: string, options?: CallOptions): Promise<api.DocumentsGrant> {
    return this.http.data(path`/v1/agents/${agentId}/documents`, options);
  }

  grantDocuments(
    agentId: string,
    body: api.DocumentsGrant,
    options?: CallOptions,
  ): Written<api.DocumentsGrant> {
    return this.write(
      path`/v1/agents/${agentId}/documents`,
      api.documentsGrant,
      body,
      options,
      ({ granted }) => ({
        type: 'documents.granted',
        facts: { agentId, granted },
      }),
    );
  }

  agentRepositories(agentId: string, options?: CallOptions): Promise<api.RepositoryGrant> {
    return this.http.data(path`/v1/agents/${agentId}/repositories`, options);
  }

  grantRepositories(
    agentId: string,
    body: api.RepositoryGrant,
    options?: CallOptions,
  ): Written<api.RepositoryGrant> {
    return this.write(
      path`/v1/agents/${agentId}/repositories`,
      api.repositoryGrant,
      body,
      options,
      (content) => ({
        type: 'repositories.granted',
        facts: { agentId },
        content,
      }),
    );
  }
}
