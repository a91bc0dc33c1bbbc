import type { ClaimType, EvidenceCheck, Passage, ProviderFailure } from '#schemas';
import type { ModelAccess } from '../../models/access.js';
import type { ModelSettings } from '../../models/settings.js';

/** What to look for. All of it has been scrubbed. */
export interface Inquiry {
  claim: string;
  entities: string[];
  subClaims: string[];
  /** The first of these hunts for a contradiction. */
  queries: string[];
}

export interface Fetched {
  passages: Passage[];
  notes?: string[];
  costDollars?: number;
}

/** One kind of source. To add one, write a file like its neighbours and list it in `index.ts`. */
export interface Lane {
  source: NonNullable<EvidenceCheck['sources']>[number];
  fires(claim: { type: ClaimType; deep: boolean }): boolean;
  /** The setting for want of which it sits the check out. */
  missing?(settings: ModelSettings): string | undefined;
  /** Starts its requests, each of which may reject with a `ProviderError`. */
  fetch(inquiry: Inquiry, access: ModelAccess): Promise<Fetched>[];
}

export class ProviderError extends Error {
  constructor(readonly failure: ProviderFailure) {
    super(`${failure.provider}: ${failure.fault}`);
  }
}

/** Indexes of titles and abstracts match words, so a whole sentence finds nothing in them. */
export const keywordsOf = ({ entities, claim }: Inquiry): string =>
  (entities.join(' ') || claim)
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, ' ')
    .trim()
    .toLowerCase();
