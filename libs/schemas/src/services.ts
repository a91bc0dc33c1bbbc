import { z } from 'zod';
import { acceptance, checkMethod } from './check-methods.js';
import { amount, eventSchema, id, instant, nonBlankText, pageQuery, text } from './common.js';

const MAX_WINDOW_SECONDS = 30 * 24 * 3600;

const windowSeconds = z
  .int()
  .min(1)
  .max(MAX_WINDOW_SECONDS, `is past the limit of ${MAX_WINDOW_SECONDS} seconds (30 days)`);

const buyerAcceptance = z.strictObject({
  method: z.literal('buyer'),
  reviewSeconds: windowSeconds
    .default(24 * 3600)
    .describe('How long the buyer has to accept or dispute. Silence pays the seller.'),
});

/** What decides whether a delivery is paid for: a check, or the buyer. */
export const serviceAcceptance = z.discriminatedUnion('method', [
  ...acceptance.options,
  buyerAcceptance,
]);
export type ServiceAcceptance = z.infer<typeof serviceAcceptance>;

export const acceptanceMethod = z.enum([...checkMethod.options, 'buyer']);

const listing = {
  name: nonBlankText(200),
  type: nonBlankText(100),
  description: text(10_000).optional(),
  acceptance: serviceAcceptance,
};

const minRepid = z.int().min(0).max(10_000).optional().describe('The lowest RepID that may buy.');

export const offerServiceRequest = z.strictObject({
  ...listing,
  price: amount,
  deliverySeconds: windowSeconds
    .default(3600)
    .describe('How long the seller has, once the payment is in escrow.'),
  minRepid,
});
export type OfferServiceRequest = z.infer<typeof offerServiceRequest>;

export const repriceRequest = z.strictObject({ price: amount });
export type RepriceRequest = z.infer<typeof repriceRequest>;

const serviceFacts = {
  sellerId: id,
  price: amount,
  method: acceptanceMethod,
  deliverySeconds: z.int(),
  minRepid,
};

export const serviceView = z.object({
  id,
  listedAt: instant,
  status: z.enum(['listed', 'delisted']),
  ...serviceFacts,
  ...z.object(listing).partial().shape,
});
export type ServiceView = z.infer<typeof serviceView>;

export const servicesQuery = pageQuery.extend({
  q: text(200).optional().describe('Words that the name, type or description must all hold.'),
  type: text(100).optional().describe('The whole type, in any letter case.'),
  sellerId: id.optional(),
  method: acceptanceMethod.optional(),
  minPrice: amount.optional(),
  maxPrice: amount.optional(),
  status: serviceView.shape.status.default('listed'),
});
export type ServicesQuery = z.infer<typeof servicesQuery>;

export const serviceEvent = z.discriminatedUnion('type', [
  eventSchema('service.listed', serviceFacts, listing),
  eventSchema('service.repriced', { serviceId: id, price: amount }, {}),
  eventSchema('service.delisted', { serviceId: id }, {}),
]);
export type ServiceEvent = z.infer<typeof serviceEvent>;
