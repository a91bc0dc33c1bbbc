import { z } from 'zod';
import type { Passage } from '#schemas';
import type { ModelAccess } from '../../models/access.js';
import { textOfHtml } from '../../quote/html.js';
import { keywordsOf, type Fetched, type Lane } from './lane.js';
import { request } from './request.js';

const words = z.string().nullish();

const openAlexReply = z.object({
  results: z.array(
    z.object({
      id: z.string(),
      doi: words,
      title: words,
      publication_year: z.number().nullish(),
      is_retracted: z.boolean().nullish(),
      abstract_inverted_index: z.record(z.string(), z.array(z.number())).nullish(),
    }),
  ),
});

// An error can come as a 200 with `errCode`, which this refuses.
const europePmcReply = z.object({
  resultList: z.object({
    result: z.array(
      z.object({
        id: z.string(),
        source: z.string(),
        doi: words,
        title: words,
        pubYear: words,
        abstractText: words,
        pubTypeList: z.object({ pubType: z.array(z.string()).nullish() }).nullish(),
      }),
    ),
  }),
});

/** The DOI, where there is one, makes one source of a paper that both indexes hold. */
function placeOf(doi: string | null | undefined, page: string): Pick<Passage, 'url' | 'work'> {
  const url = doi ? `https://doi.org/${doi.replace(/^https?:\/\/doi\.org\//, '')}` : page;
  return { url, work: url.toLowerCase() };
}

const abstractOf = (index: Record<string, number[]>) =>
  Object.entries(index)
    .flatMap(([word, places]) => places.map((place) => ({ word, place })))
    .sort((a, b) => a.place - b.place)
    .map(({ word }) => word)
    .join(' ');

/** A "<" that opens no tag is part of the text, as in "p<0.05". */
function withoutTags(html: string): string {
  const shown = textOfHtml(html);
  return typeof shown === 'string' ? '' : shown.text;
}

async function openAlex(search: string, apiKey: string, access: ModelAccess): Promise<Fetched> {
  const { results } = await request(
    {
      provider: 'OpenAlex',
      url: `${access.settings.openalexUrl}/works`,
      query: { search, 'per-page': '5', api_key: apiKey },
      reply: openAlexReply,
      faults: { 403: 'rate_limited' },
    },
    access,
  );
  return {
    passages: results
      .filter((work) => !work.is_retracted)
      .map((work) => ({
        ...placeOf(work.doi, work.id),
        title: work.title ?? '',
        date: work.publication_year?.toString(),
        text: abstractOf(work.abstract_inverted_index ?? {}),
      })),
  };
}

async function europePmc(search: string, access: ModelAccess): Promise<Fetched> {
  const { resultList } = await request(
    {
      provider: 'Europe PMC',
      url: `${access.settings.europepmcUrl}/search`,
      query: { query: search, format: 'json', pageSize: '4', resultType: 'core' },
      reply: europePmcReply,
    },
    access,
  );
  return {
    passages: resultList.result
      .filter(({ pubTypeList }) => !pubTypeList?.pubType?.some((type) => /^retracted/i.test(type)))
      .map((work) => ({
        ...placeOf(work.doi, `https://europepmc.org/article/${work.source}/${work.id}`),
        title: withoutTags(work.title ?? ''),
        date: work.pubYear ?? undefined,
        text: withoutTags(work.abstractText ?? ''),
      })),
  };
}

export const literature: Lane = {
  source: 'web',
  fires: ({ type }) => type === 'causal' || type === 'statistical',
  fetch(inquiry, access) {
    const [search, apiKey] = [keywordsOf(inquiry), access.settings.openalexApiKey];
    // Without a key OpenAlex soon answers 429 for the rest of the day, which would void each verdict.
    return [europePmc(search, access), ...(apiKey ? [openAlex(search, apiKey, access)] : [])];
  },
};
