import type { CheckProgress, CheckStep, CitationCheck, Passage } from '#schemas';
import type { SourceExcerpt } from '../citation/excerpt.js';
import type { ModelSettings } from './settings.js';

/** Runs one step of a long check or, after a restart, gives what it gave the first time. */
export type Remember = <Outcome>(
  step: CheckStep,
  run: () => Promise<Outcome>,
  statusOf: (outcome: Outcome) => CheckProgress['status'],
) => Promise<Outcome>;

/** All that the methods which use models need from outside. Only the settings are required. */
export interface ModelAccess {
  settings: ModelSettings;
  /** Ends the check by rejecting, so that it is never mistaken for a provider's failure. */
  signal?: AbortSignal;
  /** Called once before anything is sent, and only if something will be. It refuses by rejecting. */
  admit?: () => Promise<void>;
  remember?: Remember;
  searchDocuments?: (claim: string, entities: string[]) => Promise<Passage[]>;
  /** Stands in for `excerptSource`, to run it where its time and memory are limited. */
  excerptSource?: (input: CitationCheck) => Promise<SourceExcerpt>;
}
