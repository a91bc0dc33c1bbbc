// What the methods that use models have in common when no model decides.
import {
  checkLimits,
  OUTAGE_REASON,
  type Claim,
  type ProviderFailure,
  type ProviderFault,
  type Transcript,
} from '#schemas';
import type { Findings } from '../method.js';
import type { Outcome } from '../result.js';

export const undecided = (reason: string, detail: string): Outcome => ({
  verdict: 'NOT_CHECKED',
  reason,
  detail,
});

export const ADDRESSES_MODEL = undecided(
  'instructs_voters',
  'It addresses instructions to a model.',
);

/** Why a text cannot be put to a model, if it cannot. */
export function unfit(text: string): Outcome | undefined {
  const limit = checkLimits.claimLength.toLocaleString('en-US');
  if (text.length > checkLimits.claimLength)
    return undecided('too_long', `A claim for a model is limited to ${limit} characters.`);
  return /[\p{L}\p{N}]/u.test(text) ? undefined : undecided('no_claims', 'The text is blank.');
}

export const notConfigured = (missing = 'COUNTERFOIL_MODELS'): Outcome => ({
  ...undecided(OUTAGE_REASON, `No provider is configured for this method. Set ${missing}.`),
  evidence: { missing },
});

const FAULTS: Record<ProviderFault, string> = {
  unauthorized: 'refused its key',
  no_credit: 'has no credit left',
  rate_limited: 'is limiting requests',
  refused: 'refused the request',
  server_error: 'had a server error',
  timeout: 'did not answer in time',
  unreachable: 'could not be reached',
  empty: 'sent an empty reply',
  malformed: 'sent a malformed reply',
};

export function describeFailures(failures: ProviderFailure[]): string {
  const each = failures.map(({ provider, fault }) => `${provider} ${FAULTS[fault]}`);
  return `${[...new Set(each)].join('; ')}.`;
}

export const outage = (failures: ProviderFailure[]): Outcome => ({
  ...undecided(OUTAGE_REASON, `No verdict, since ${describeFailures(failures)}`),
  evidence: { failures },
});

/** What was scrubbed from a claim is text that nobody read, so the whole is never SUPPORTED. */
export function findingsOn(
  text: string,
  outcome: Outcome,
  { sent, withheld, scrubbed }: Pick<Transcript, 'sent' | 'withheld' | 'scrubbed'>,
): Findings {
  const detail = 'A secret or personal data was withheld from the providers, and so not checked.';
  const claims: Claim[] = withheld
    ? [
        { text: sent, ...outcome },
        { text: '', ...undecided('scrubbed', detail) },
      ]
    : [{ text, ...outcome }];
  return { claims, ...(scrubbed.length > 0 && { scrubbed }) };
}
