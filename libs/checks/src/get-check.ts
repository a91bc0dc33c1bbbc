import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import type { Caller } from '#platform';
import type { CheckView } from '#schemas';
import { afterSeconds, Checks } from './checks.js';

export class GetCheck extends Query<CheckView> {
  constructor(
    readonly caller: Caller,
    readonly id: string,
    readonly waitSeconds?: number,
  ) {
    super();
  }
}

@QueryHandler(GetCheck)
export class GetCheckHandler implements IQueryHandler<GetCheck> {
  constructor(private readonly checks: Checks) {}

  async execute({ caller, id, waitSeconds }: GetCheck): Promise<CheckView> {
    return this.checks.viewFor(caller, await this.checks.recordsOf(id, afterSeconds(waitSeconds)));
  }
}
