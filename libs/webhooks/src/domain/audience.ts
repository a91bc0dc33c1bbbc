import type { Entry } from '#ledger';
import { isOfTypes } from '#schemas';

const UUID_LENGTH = 36;

/** The record's author and every id among its facts. The agents that it concerns are among them. */
export function idsNamedIn({ actor, facts }: Entry): string[] {
  return [actor, ...Object.values<unknown>({ ...facts })].filter(
    (value): value is string => typeof value === 'string' && value.length === UUID_LENGTH,
  );
}

export function purchaseNamedIn({ facts }: Entry): string | undefined {
  return 'purchaseId' in facts && typeof facts.purchaseId === 'string'
    ? facts.purchaseId
    : undefined;
}

/** Whether an endpoint takes a record that it may be told of. A test is for one endpoint, whatever its types. */
export function takes(route: { id: string; types: string[] | null }, entry: Entry): boolean {
  return entry.type === 'webhook.tested'
    ? 'webhookId' in entry.facts && entry.facts.webhookId === route.id
    : isOfTypes(route.types, entry.type);
}
