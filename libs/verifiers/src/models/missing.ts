import type { EvidenceCheck, ModelMethod } from '#schemas';
import { unrelatedPair } from './families.js';
import type { ModelSettings } from './settings.js';

/** The setting for want of which a method cannot run at all. */
export function missingFor(
  { method, sources = ['web'] }: { method: ModelMethod } & Pick<EvidenceCheck, 'sources'>,
  { models, exaApiKey, serpapiApiKey }: ModelSettings,
): string | undefined {
  if (method === 'quorum')
    return unrelatedPair(models) ? undefined : 'COUNTERFOIL_MODELS to models of two families';
  const canSearch =
    method === 'citation' || sources.includes('documents') || (exaApiKey ?? serpapiApiKey);
  const missing = [
    ...(models.length > 0 ? [] : ['COUNTERFOIL_MODELS']),
    ...(canSearch ? [] : ['COUNTERFOIL_EXA_API_KEY or COUNTERFOIL_SERPAPI_API_KEY']),
  ];
  return missing.join(', and ') || undefined;
}
