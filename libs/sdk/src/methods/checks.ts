import type * as api from '#schemas';
import { readCheck, runCheck } from '../checks.js';
import type { CallOptions, List } from '../transport.js';
import type { Filter, Written } from './base.js';
import { AgentMethods } from './agents.js';

/** Checks of claims. */
export abstract class CheckMethods extends AgentMethods {
  runCheck(body: api.CheckRequest, options: CallOptions = {}): Written<api.CheckView> {
    return runCheck(this.session, body, options);
  }

  check(id: string, options: CallOptions = {}): Promise<api.CheckView> {
    return readCheck(this.session, id, options);
  }

  checks(filter?: Filter<api.ChecksQuery>, options?: CallOptions): List<api.CheckSummary> {
    return this.http.list('/v1/checks', filter, options);
  }
}
