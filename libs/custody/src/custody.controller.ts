import { Readable } from 'node:stream';
import { Controller, Req, Res } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import type { FastifyReply } from 'fastify';
import { Projections, receiptOf, writeOf, Writes, type LogEvent, type WriteCommand } from '#ledger';
import { Endpoint, fieldProblem, type ApiRequest } from '#platform';
import {
  anchoredReceipt,
  emptyRequest,
  erasure,
  exportQuery,
  keyChange,
  readAnswer,
  rebuildRequest,
  resumeRequest,
  viewNames,
  writeAnswer,
  type AnchoredReceipt,
  type ExportQuery,
  type RebuildRequest,
  type ResumeRequest,
  type Written,
} from '#schemas';
import { EraseContent } from './erase-content.js';
import { ExportRecords } from './export-records.js';
import { GetAnchoredReceipt } from './get-anchored-receipt.js';
import { ResumeLog, RotateKey } from './key-changes.js';

const MEDIA_TYPES = { jsonl: 'application/jsonl; charset=utf-8', csv: 'text/csv; charset=utf-8' };

@Controller()
export class CustodyController {
  constructor(
    private readonly writes: Writes,
    private readonly queries: QueryBus,
    private readonly projections: Projections,
  ) {}

  @Endpoint({
    name: 'rotateLogKey',
    route: 'POST /v1/log/rotate-key',
    summary: 'Change to a new signing key',
    access: ['admin'],
    body: emptyRequest,
    answer: writeAnswer(keyChange),
  })
  rotateKey(@Req() request: ApiRequest): Promise<Written<object>> {
    return this.answerWithFacts(new RotateKey(writeOf(request), undefined));
  }

  @Endpoint({
    name: 'resumeLog',
    route: 'POST /v1/log/resume',
    summary: 'Take writes again after a restore',
    access: ['admin'],
    body: resumeRequest,
    answer: writeAnswer(keyChange),
  })
  resume(@Req() request: ApiRequest<ResumeRequest>): Promise<Written<object>> {
    return this.answerWithFacts(new ResumeLog(writeOf(request), request.body));
  }

  @Endpoint({
    name: 'eraseRecord',
    route: 'POST /v1/receipts/:id/erase',
    summary: "Erase a record's content, or that of the whole purchase that it is part of",
    access: ['admin'],
    idOf: 'receipt',
    body: emptyRequest,
    answer: writeAnswer(erasure),
  })
  eraseRecord(@Req() request: ApiRequest): Promise<Written<object>> {
    return this.answerWithFacts(
      new EraseContent(writeOf(request), { receiptId: request.params.id }),
    );
  }

  @Endpoint({
    name: 'eraseAgent',
    route: 'POST /v1/agents/:id/erase',
    summary: 'Erase the content of every record that an agent wrote or is named in',
    access: ['admin'],
    idOf: 'agent',
    body: emptyRequest,
    answer: writeAnswer(erasure),
  })
  eraseAgent(@Req() request: ApiRequest): Promise<Written<object>> {
    return this.answerWithFacts(new EraseContent(writeOf(request), { agentId: request.params.id }));
  }

  @Endpoint({
    name: 'anchoredReceipt',
    route: 'GET /v1/receipts/:id/anchored',
    summary: 'A receipt, proven under a checkpoint that is on chain',
    access: 'public',
    answer: readAnswer(anchoredReceipt),
  })
  async anchored(@Req() { caller, params }: ApiRequest): Promise<{ data: AnchoredReceipt }> {
    return { data: await this.queries.execute(new GetAnchoredReceipt(caller, params.id)) };
  }

  @Endpoint({
    name: 'exportRecords',
    route: 'GET /v1/export',
    summary: 'Stream records as JSON Lines of receipts, or as CSV',
    access: 'public',
    query: exportQuery,
    answer: MEDIA_TYPES.jsonl,
  })
  async export(
    @Req() { caller, query }: ApiRequest<undefined, ExportQuery>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const pieces = await this.queries.execute(new ExportRecords(caller, query));
    await reply
      .type(MEDIA_TYPES[query.format])
      .header('content-disposition', `attachment; filename="counterfoil.${query.format}"`)
      .send(Readable.from(pieces, { highWaterMark: 1 }));
  }

  @Endpoint({
    name: 'views',
    route: 'GET /v1/views',
    summary: 'The views that can be rebuilt',
    access: ['admin', 'read-only'],
    answer: readAnswer(viewNames),
  })
  views(): { data: string[] } {
    return { data: this.projections.names };
  }

  @Endpoint({
    name: 'rebuildViews',
    route: 'POST /v1/views/rebuild',
    summary: 'Rebuild a view from the log, serving the old one meanwhile. Nothing is recorded',
    access: ['admin'],
    body: rebuildRequest,
    answer: readAnswer(rebuildRequest),
  })
  async rebuild(@Req() { body }: ApiRequest<RebuildRequest>): Promise<{ data: RebuildRequest }> {
    const { names } = this.projections;
    if (!names.includes(body.view))
      throw fieldProblem(404, 'view_not_found', 'view', `must be one of ${names.join(', ')}`);
    await this.projections.rebuild(body.view);
    return { data: body };
  }

  private async answerWithFacts(
    command: WriteCommand<LogEvent, unknown>,
  ): Promise<Written<object>> {
    const appended = await this.writes.run(command);
    return { data: appended.record.facts, receipt: receiptOf(appended) };
  }
}
