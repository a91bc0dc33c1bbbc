import { Controller, Req } from '@nestjs/common';
import { receiptOf, writeOf, Writes } from '#ledger';
import { Endpoint, type ApiRequest } from '#platform';
import {
  emptyRequest,
  recordedEpoch,
  writeAnswer,
  type RecordedEpoch,
  type Written,
} from '#schemas';
import { StartEpoch } from './start-epoch.js';

@Controller()
export class EpochsController {
  constructor(private readonly writes: Writes) {}

  @Endpoint({
    name: 'startEpoch',
    route: 'POST /v1/epochs',
    summary: 'Start a trust epoch now, ahead of the schedule',
    access: ['admin'],
    body: emptyRequest,
    answer: writeAnswer(recordedEpoch),
  })
  async start(@Req() request: ApiRequest): Promise<Written<RecordedEpoch>> {
    const appended = await this.writes.run(new StartEpoch(writeOf(request), undefined));
    const { id, at, facts } = appended.record;
    return { data: { id, at, ...facts }, receipt: receiptOf(appended) };
  }
}
