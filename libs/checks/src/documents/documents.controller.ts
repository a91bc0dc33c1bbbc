import { Controller, Req } from '@nestjs/common';
import { Agents } from '#agents';
import { receiptOf, writeOf, Writes } from '#ledger';
import { Endpoint, type ApiRequest } from '#platform';
import {
  addDocumentRequest,
  documentsGrant,
  documentView,
  emptyRequest,
  pageAnswer,
  pageQuery,
  readAnswer,
  writeAnswer,
  type AddDocumentRequest,
  type DocumentsGrant,
  type DocumentView,
  type Page,
  type PageQuery,
  type Written,
} from '#schemas';
import { AddDocument, GrantDocuments, RemoveDocument } from './commands.js';
import { Documents } from './documents.js';
import { listingOf } from './documents.view.js';

@Controller()
export class DocumentsController {
  constructor(
    private readonly writes: Writes,
    private readonly agents: Agents,
    private readonly documents: Documents,
  ) {}

  @Endpoint({
    name: 'addDocument',
    route: 'POST /v1/documents',
    summary: 'Add a document that evidence checks may search',
    access: ['admin'],
    body: addDocumentRequest,
    answer: writeAnswer(documentView),
  })
  async add(@Req() request: ApiRequest<AddDocumentRequest>): Promise<Written<DocumentView>> {
    const appended = await this.writes.run(new AddDocument(writeOf(request), request.body));
    return { data: listingOf(appended.record, request.body), receipt: receiptOf(appended) };
  }

  @Endpoint({
    name: 'documents',
    route: 'GET /v1/documents',
    summary: 'List the documents, newest first. The receipt with the same id holds the text',
    access: ['admin', 'read-only'],
    query: pageQuery,
    answer: pageAnswer(documentView),
  })
  list(@Req() { query }: ApiRequest<undefined, PageQuery>): Promise<Page<DocumentView>> {
    return this.documents.list(query);
  }

  @Endpoint({
    name: 'removeDocument',
    route: 'POST /v1/documents/:id/remove',
    summary: 'Leave a document out of later searches',
    access: ['admin'],
    idOf: 'document',
    body: emptyRequest,
    answer: writeAnswer(documentView.pick({ id: true })),
  })
  async remove(@Req() request: ApiRequest): Promise<Written<{ id: string }>> {
    const { id } = request.params;
    const appended = await this.writes.run(
      new RemoveDocument(writeOf(request), { documentId: id }),
    );
    return { data: { id }, receipt: receiptOf(appended) };
  }

  @Endpoint({
    name: 'grantDocuments',
    route: 'POST /v1/agents/:id/documents',
    summary: "Set whether an agent's checks may search, and so quote, the documents",
    access: ['admin'],
    idOf: 'agent',
    body: documentsGrant,
    answer: writeAnswer(documentsGrant),
  })
  async grant(@Req() request: ApiRequest<DocumentsGrant>): Promise<Written<DocumentsGrant>> {
    const { body, params } = request;
    const command = new GrantDocuments(writeOf(request), { ...body, agentId: params.id });
    return { data: body, receipt: receiptOf(await this.writes.run(command)) };
  }

  @Endpoint({
    name: 'agentDocuments',
    route: 'GET /v1/agents/:id/documents',
    summary: "Whether an agent's checks may search the documents",
    access: ['admin', 'read-only'],
    idOf: 'agent',
    answer: readAnswer(documentsGrant),
  })
  async granted(@Req() { params }: ApiRequest): Promise<{ data: DocumentsGrant }> {
    await this.agents.mustExist([params.id], () => 'id');
    return { data: { granted: await this.documents.isGranted(params.id) } };
  }
}
