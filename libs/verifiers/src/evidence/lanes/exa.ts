import { z } from 'zod';
import type { ModelAccess } from '../../models/access.js';
import { variableOf, type ModelSettings } from '../../models/settings.js';
import type { Fetched } from './lane.js';
import { request } from './request.js';

const pages = z.array(
  z
    .object({
      url: z.string(),
      title: z.string().nullish(),
      text: z.string().nullish(),
      publishedDate: z.string().nullish(),
    })
    .transform(({ url, title, text, publishedDate }) => ({
      url,
      title: title ?? '',
      text: text ?? '',
      date: publishedDate ?? undefined,
    })),
);
const costDollars = z.object({ total: z.number().optional() }).nullish();
const answerReply = z.object({ answer: z.string(), citations: pages, costDollars });
const searchReply = z.object({ results: pages, costDollars });

export const missingExaKey = ({ exaApiKey }: ModelSettings) =>
  exaApiKey ? undefined : variableOf('exaApiKey');

function post<Reply>(path: string, body: object, reply: z.ZodType<Reply>, access: ModelAccess) {
  const { exaUrl, exaApiKey: apiKey } = access.settings;
  return request({ provider: 'Exa', url: exaUrl + path, apiKey, body, reply }, access);
}

export async function exaAnswer(query: string, access: ModelAccess): Promise<Fetched> {
  const reply = await post('/answer', { query, text: true }, answerReply, access);
  // A bare "No" means nothing without its question.
  const notes = reply.answer.trim() ? [`Asked: ${query}\nAnswered: ${reply.answer}`] : [];
  return { passages: reply.citations, notes, costDollars: reply.costDollars?.total };
}

export async function exaSearch(query: string, access: ModelAccess): Promise<Fetched> {
  const body = { query, numResults: 4, type: 'auto', contents: { text: { maxCharacters: 900 } } };
  const reply = await post('/search', body, searchReply, access);
  return { passages: reply.results, costDollars: reply.costDollars?.total };
}
