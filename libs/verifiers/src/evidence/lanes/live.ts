import { z } from 'zod';
import type { ModelAccess } from '../../models/access.js';
import { variableOf } from '../../models/settings.js';
import type { Fetched, Lane } from './lane.js';
import { request } from './request.js';

const words = z.string().optional();
const hit = z.object({ title: words, link: words, snippet: words, date: words });

const reply = z.union([
  z.object({
    search_metadata: z.object({ status: z.literal('Success') }),
    error: z.never().optional(),
    organic_results: z.array(hit).default([]),
    // It takes dozens of shapes, and one that is not known spoils nothing else.
    answer_box: hit.extend({ answer: words }).optional().catch(undefined),
  }),
  z
    .object({ error: z.string().includes("hasn't returned any results") })
    .transform(() => ({ organic_results: [], answer_box: undefined })),
]);

async function search(q: string, access: ModelAccess): Promise<Fetched> {
  const { serpapiUrl, serpapiApiKey = '' } = access.settings;
  const query = { engine: 'google', q, num: '8', api_key: serpapiApiKey };
  const url = `${serpapiUrl}/search.json`;
  const found = await request({ provider: 'SerpAPI', url, query, reply }, access);
  const box = found.answer_box;
  return {
    passages: [...(box ? [box] : []), ...found.organic_results].map(
      ({ title = '', link, snippet = '', date }) => ({ title, url: link, text: snippet, date }),
    ),
    notes: box?.answer ? [`Asked: ${q}\nAnswered: ${box.answer}`] : [],
  };
}

export const live: Lane = {
  source: 'web',
  fires: () => true,
  missing: ({ serpapiApiKey }) => (serpapiApiKey ? undefined : variableOf('serpapiApiKey')),
  fetch: ({ claim }, access) => [search(claim, access)],
};
