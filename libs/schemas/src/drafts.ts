import type { z } from 'zod';
import { amount, eventSchema, id, instant, jsonObject } from './common.js';

/** An order that is not paid for yet. It binds nobody, and lapses by itself. */
export const draftEvent = eventSchema(
  'order.drafted',
  {
    purchaseId: id.describe('The id that the purchase will have, if it is paid for.'),
    serviceId: id,
    buyerId: id,
    sellerId: id,
    amount,
    expiresAt: instant,
  },
  { payload: jsonObject },
);
export type DraftEvent = z.infer<typeof draftEvent>;
