import type { Decision, Recorded } from '#ledger';
import {
  foldText,
  hasWords,
  type ServiceEvent,
  type ServicesQuery,
  type ServiceView,
} from '#schemas';

export type ServiceRefusal = 'not_the_seller' | 'service_withdrawn';

/** The listing's text is absent where it was not read, or has been erased. */
export function evolve(
  service: ServiceView | null,
  record: Recorded<ServiceEvent>,
): ServiceView | null {
  switch (record.type) {
    case 'service.listed':
      return {
        id: record.id,
        listedAt: record.at,
        status: 'listed',
        ...record.facts,
        ...record.content?.value,
      };
    case 'service.repriced':
      return service && { ...service, price: record.facts.price };
    case 'service.delisted':
      return service && { ...service, status: 'delisted' };
  }
}

/** For a service read with its listing: one whose terms have been erased cannot be bought. */
export const asOffered = (service: ServiceView): ServiceView =>
  service.acceptance ? service : { ...service, status: 'delisted' };

/** Reprices the service or, with no price, delists it. Purchases already made keep their terms. */
export function decideChange(
  service: ServiceView | null,
  { agentId, price }: { agentId: string | undefined; price?: string },
): Decision<ServiceEvent, ServiceRefusal> {
  if (!service) return { ok: false, refusal: 'not_found' };
  const operatorDelists = agentId === undefined && price === undefined;
  if (agentId !== service.sellerId && !operatorDelists)
    return { ok: false, refusal: 'not_the_seller' };
  if (service.status === 'delisted') return { ok: false, refusal: 'service_withdrawn' };
  const serviceId = service.id;
  const event: ServiceEvent = price
    ? { type: 'service.repriced', facts: { serviceId, price }, content: {} }
    : { type: 'service.delisted', facts: { serviceId }, content: {} };
  return { ok: true, events: [event] };
}

export function matchesText(
  { name, type = '', description }: ServiceView,
  wanted: Pick<ServicesQuery, 'q' | 'type'>,
): boolean {
  const wantedType = foldText(wanted.type ?? '');
  if (wantedType && foldText(type) !== wantedType) return false;
  return !wanted.q || hasWords(wanted.q)([name, type, description].join(' '));
}
