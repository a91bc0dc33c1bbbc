import { Inject, Injectable } from '@nestjs/common';
import { LogStore } from '#ledger';
import { assertPublicUrl, OutboundError, PrivateAddressError } from '#outbound';
import { CONFIG, fieldProblem, type Config } from '#platform';
import { assertKnownTypes } from '../record-types.js';

export interface Asked {
  url?: string;
  types?: string[] | null;
  from?: number;
  to?: number;
}

/** What a schema cannot tell about a request. */
@Injectable()
export class RequestChecks {
  constructor(
    private readonly store: LogStore,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  async check({ url, types, from, to }: Asked): Promise<void> {
    assertKnownTypes(types);
    if (url !== undefined) await this.checkUrl(url);
    if (from === undefined) return;
    const { size } = await this.store.head();
    if (from > size)
      throw fieldProblem(400, 'invalid_field', 'from', `is past the log's ${size} records`);
    if (to !== undefined && to < from)
      throw fieldProblem(400, 'invalid_field', 'to', 'must not be less than from');
  }

  private async checkUrl(url: string): Promise<void> {
    try {
      await assertPublicUrl(url, { allowPrivate: this.config.allowPrivateUrls });
    } catch (error) {
      if (error instanceof PrivateAddressError) {
        const remedy = 'the operator can allow that with COUNTERFOIL_ALLOW_PRIVATE_URLS=true';
        throw fieldProblem(400, 'private_address', 'url', `${error.message}; ${remedy}`);
      }
      if (error instanceof OutboundError)
        throw fieldProblem(400, 'invalid_field', 'url', error.message);
      throw error;
    }
  }
}
