import { OperatorMethods } from './methods/operator.js';
import type { ClientOptions } from './session.js';

/**
 * A client of one ledger. Its methods have the names of the API's operations. Every receipt is
 * verified against the pinned key and against what was sent, or the call throws.
 *
 * @example
 * const ledger = new Counterfoil({ url, verifierKey, apiKey });
 * const { data, receipt } = await ledger.runCheck({ method: 'arithmetic', text: '17 * 23 = 391' });
 */
export class Counterfoil extends OperatorMethods {
  readonly #options: ClientOptions;

  constructor(options: ClientOptions) {
    super(options);
    this.#options = options;
  }

  /** A client of the same ledger for another key, such as the one that `registerAgent` gave. */
  as({ id, apiKey }: { id?: string; apiKey: string }): Counterfoil {
    return new Counterfoil({ ...this.#options, ...this.session.pinnedSoFar, agentId: id, apiKey });
  }
}
