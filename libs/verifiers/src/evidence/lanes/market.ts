import { z } from 'zod';
import type { ModelAccess } from '../../models/access.js';
import { mostRelevant } from '../../text/words.js';
import { keywordsOf, type Fetched, type Inquiry, type Lane } from './lane.js';
import { request } from './request.js';

const MAX_MARKETS = 3;

/** A JSON array of strings, inside a string. */
const packed = z
  .string()
  .transform((json): unknown => JSON.parse(json))
  .pipe(z.array(z.string()))
  .nullish();

const offer = z.object({
  question: z.string().nullish(),
  outcomes: packed,
  outcomePrices: packed,
  volume24hr: z.number().nullish(),
  closed: z.boolean().nullish(),
});
const event = z.object({ slug: z.string(), markets: z.array(offer).nullish() });

// With no match there is no `events`, so `pagination` is what tells that from any other object.
const reply = z
  .object({ events: z.array(event).nullish(), pagination: z.unknown().optional() })
  .refine(({ events, pagination }) => events !== undefined || pagination !== undefined);

async function search(inquiry: Inquiry, access: ModelAccess): Promise<Fetched> {
  const url = `${access.settings.polymarketUrl}/public-search`;
  const query = { q: keywordsOf(inquiry), limit_per_type: '6', events_status: 'active' };
  const { events } = await request({ provider: 'Polymarket', url, query, reply }, access);
  const open = (events ?? []).flatMap(({ slug, markets }) =>
    (markets ?? []).flatMap(({ question, outcomes, outcomePrices, volume24hr, closed }) => {
      if (closed || !question || !outcomes?.length || outcomePrices?.length !== outcomes.length)
        return [];
      const prices = outcomes.map((outcome, at) => `${outcome} ${outcomePrices[at] ?? ''}`);
      const volume = `Traded in the last day: $${Math.round(volume24hr ?? 0)}.`;
      return {
        title: question,
        url: `https://polymarket.com/event/${encodeURIComponent(slug)}`,
        text: `${question} Prices, as probabilities: ${prices.join(', ')}. ${volume}`,
      };
    }),
  );
  const questions = open.map(({ title }) => title);
  const best = mostRelevant(questions, inquiry.claim, MAX_MARKETS);
  return { passages: best.flatMap((at) => open[at] ?? []) };
}

export const market: Lane = {
  source: 'web',
  fires: ({ type }) => type === 'predictive',
  fetch: (inquiry, access) => [search(inquiry, access)],
};
