import { setTimeout as sleep } from 'node:timers/promises';
import { Controller, Req, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Checks, viewOf } from '#checks';
import { receiptOf, writeOf } from '#ledger';
import { Endpoint, Problem, type ApiRequest } from '#platform';
import { isOutage } from '#schemas';
import { classificationOf, evaluationOf, reasonOf } from './domain/verdicts.js';
import {
  classification,
  evaluation,
  textRequest,
  type Classification,
  type Evaluation,
  type TextRequest,
} from './shapes.js';

/** The client waits six seconds. */
const CLASSIFY_DEADLINE_MS = 5000;

@Controller()
export class VerdictsController {
  constructor(private readonly checks: Checks) {}

  @Endpoint({
    name: 'trustshellEvaluate',
    route: 'POST /api/v1/hal/evaluate',
    summary: 'TrustShell: put a text to the quorum',
    access: 'public',
    body: textRequest,
    answer: evaluation,
    otherAnswers: {
      422: 'NOT_CHECKED. The problem holds the receipt.',
      503: 'NOT_CHECKED, because the voters are missing or down.',
    },
  })
  async evaluate(
    @Req() request: ApiRequest<TextRequest>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Evaluation> {
    const appended = await this.ask(request);
    const [check, receipt] = [viewOf(appended.record), receiptOf(appended)];
    const decided = evaluationOf(check, receipt);
    if (decided) return decided;
    // The client shows only the status and this phrase.
    reply.raw.statusMessage = 'Not Checked';
    const status = isOutage({ verdict: 'NOT_CHECKED', claims: check.claims ?? [] }) ? 503 : 422;
    throw new Problem(status, 'not_checked', reasonOf(check), { members: { receipt } });
  }

  @Endpoint({
    name: 'trustshellClassify',
    route: 'POST /api/v1/classify',
    summary: 'TrustShell: label a sentence pass, veto or not-checked',
    access: 'public',
    body: textRequest,
    answer: classification,
    otherAnswers: { 200: 'Recorded. The client accepts no other status.' },
  })
  async classify(
    @Req() request: ApiRequest<TextRequest>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Classification> {
    const began = performance.now();
    // A check that misses the deadline goes on, and is recorded.
    const appended = await Promise.race([
      this.ask(request),
      sleep(CLASSIFY_DEADLINE_MS, null, { ref: false }),
    ]);
    const latency_ms = Math.round(performance.now() - began);
    reply.code(200);
    if (!appended) return { label: 'not-checked', by: 'deadline', latency_ms };
    return { ...classificationOf(viewOf(appended.record)), latency_ms };
  }

  private ask(request: ApiRequest<TextRequest>) {
    if (request.caller.role === 'read-only') {
      throw new Problem(
        403,
        'wrong_role',
        'A check is a write, which a read-only key cannot make.',
      );
    }
    const input = { method: 'quorum', text: request.body.text } as const;
    return this.checks.runToEnd(writeOf(request), input, { address: request.ip });
  }
}
