// Stand-ins for every provider that a check can ask, shaped by their documentation.
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readAll } from 'node:stream/consumers';
import { reply } from './github.js';

export const KEY = 'a-key-that-the-providers-accept';
export const [LLAMA, QWEN] = ['llama-3.3-70b', 'qwen3-32b'];

export const CLAIM = 'The Marrow Bridge opened to traffic in 1932.';
export const PAGES = [
  {
    url: 'https://archive.example.org/bridges',
    title: 'Bridges of the estuary',
    text: 'Traffic first crossed the Marrow Bridge in March 1932. Work had taken six years.',
  },
  {
    url: 'https://news.example.com/anniversary',
    title: 'An anniversary',
    text: 'Crowds gathered in 1932 to see the new crossing at Marrow opened. Tolls ended later.',
  },
];

export interface Call {
  /** A model's name, or exa-answer, exa-search, serpapi, parallel, parallel-result, polymarket, openalex or europepmc. */
  to: string;
  /** For a model: vote, structure, lane, challenge, sub-claims, calibration, citation or attribution. */
  task?: string;
  /** For a model, what it was asked about. */
  data?;
  body?;
  url: URL;
}

const firstSentence = (text: string) => text.trim().split(/(?<=[.!?])\s/)[0];
const quoteAll = (passages) =>
  passages.map(({ passage, text }) => ({ passage, quote: firstSentence(text) }));

/** A ruling that quotes the first sentence of each passage. */
export const ruling =
  (stance: string, p: number, strength = 0.9) =>
  ({ passages }) => ({
    stance,
    p,
    strength,
    reason: 'The passages bear on it.',
    quotes: quoteAll(passages),
  });

/** What the models say unless a test says otherwise: yes to everything, with real quotes. */
const agreeable = (): Record<string, (data, model: string) => unknown> => ({
  vote: () => 'TRUE',
  structure: ({ claim }) => structureOf(claim),
  lane: ruling('support', 0.95),
  challenge: () => ({ broken: false, reason: 'It holds.' }),
  'sub-claims': ({ subClaims, passages }) => ({
    ratings: subClaims.map(() => ({ rating: 'supported', evidence: quoteAll(passages)[0] })),
  }),
  calibration: () => ({ confidence: 1, reason: 'It is sound.' }),
  citation: ({ source }) => ({
    stance: 'support',
    strength: 0.9,
    reason: 'The source says so.',
    quote: firstSentence(source),
  }),
  attribution: () => ({ states: 'yes' }),
});

export const structureOf = (claim: string, changes = {}) => ({
  claim,
  type: 'factual',
  checkable: true,
  entities: claim.split(' ').slice(1, 3),
  subClaims: [],
  queries: [`evidence against: ${claim}`, claim, `history: ${claim}`],
  ...changes,
});

export const completion = (content: unknown, model: string, finish_reason = 'stop') => ({
  id: 'chatcmpl-1',
  object: 'chat.completion',
  created: 1_800_000_000,
  model,
  choices: [{ index: 0, message: { role: 'assistant', content }, finish_reason }],
  usage: { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 },
});

type Page = (typeof PAGES)[number];
const doiOf = (at: number) => `10.5555/example.${at}`;
const inverted = (text: string) =>
  text
    .split(' ')
    .reduce((index, word, at) => ({ ...index, [word]: [...(index[word] ?? []), at] }), {});

const searches: Record<string, [path: RegExp, answer: (pages: Page[]) => object]> = {
  'exa-answer': [
    /^\/exa\/answer$/,
    (pages) => ({ answer: 'Yes.', citations: pages, costDollars: { total: 0.005 } }),
  ],
  'exa-search': [/^\/exa\/search$/, (pages) => ({ requestId: 'r1', results: pages })],
  serpapi: [
    /^\/serpapi\/search\.json$/,
    (pages) =>
      pages.length > 0
        ? {
            search_metadata: { status: 'Success' },
            organic_results: pages.map(({ url, title, text }) => ({
              link: url,
              title,
              snippet: text,
            })),
          }
        : { error: "Google hasn't returned any results for this query." },
  ],
  parallel: [/^\/parallel\/v1\/tasks\/runs$/, () => ({ run_id: 'trun_1', status: 'queued' })],
  'parallel-result': [
    /^\/parallel\/v1\/tasks\/runs\/trun_1\/result$/,
    (pages) => ({
      run: { run_id: 'trun_1', status: 'completed' },
      output: {
        type: 'json',
        content: { verdict: 'true', evidence: 'See the sources.' },
        basis: pages.map(({ text, ...page }) => ({
          field: 'evidence',
          citations: [{ ...page, excerpts: [text] }],
        })),
      },
    }),
  ],
  polymarket: [
    /^\/polymarket\/public-search$/,
    (pages) => ({
      pagination: { hasMore: false, totalResults: pages.length },
      events:
        pages.length === 0
          ? undefined
          : pages.map(({ title }, at) => ({
              slug: `event-${at}`,
              markets: [
                {
                  question: `Will "${title}" come to pass?`,
                  outcomes: '["Yes", "No"]',
                  outcomePrices: '["0.99", "0.01"]',
                  volume24hr: 5000,
                  closed: false,
                },
                {
                  question: 'Has it closed already?',
                  outcomes: '["Yes", "No"]',
                  outcomePrices: '["1", "0"]',
                  closed: true,
                },
                { question: 'Is it priced yet?', outcomes: '["Yes", "No"]', closed: false },
              ],
            })),
    }),
  ],
  openalex: [
    /^\/openalex\/works$/,
    (pages) => ({
      results: pages.map(({ title, text }, at) => ({
        id: `https://openalex.org/W${at}`,
        doi: `https://doi.org/${doiOf(at)}`,
        title,
        publication_year: 2020,
        abstract_inverted_index: inverted(text),
      })),
    }),
  ],
  europepmc: [
    /^\/europepmc\/search$/,
    (pages) => ({
      hitCount: pages.length,
      resultList: {
        result: pages.map(({ title, text }, at) => ({
          id: String(at),
          source: 'MED',
          doi: doiOf(at),
          title,
          pubYear: '2020',
          abstractText: `<p>${text}</p>`,
        })),
      },
    }),
  ],
};
const KEYLESS = ['polymarket', 'europepmc'];

/** The ways in which any provider can fail, by the fault that each should be reported as. */
export const MISHAPS: Record<string, (response: ServerResponse) => unknown> = {
  unauthorized: (response) => reply(response, 401, { error: { message: `Bad key ${KEY}` } }),
  rate_limited: (response) =>
    reply(response, 429, { error: { message: 'Slow down' } }, { 'retry-after': '0' }),
  server_error: (response) => reply(response, 500, { error: { message: 'Oops' } }),
  timeout: () => undefined,
  empty: (response) => response.writeHead(200, { 'content-type': 'application/json' }).end(),
  malformed: (response) => response.end('<html>TRUE {"stance": "support"'),
};

export async function startProviders() {
  const fresh = () => ({
    calls: [] as Call[],
    /** By task. Each may be async, and gives text or a value to send as JSON. */
    says: agreeable(),
    finds: (() => PAGES) as (call: Call) => Page[] | Promise<Page[]>,
    /** Answers in a provider's place, unless it returns false. */
    mishap: undefined as ((call: Call, response: ServerResponse) => unknown) | undefined,
  });
  const server = createServer(async (request, response) => {
    const url = new URL(request.url ?? '', base);
    const body = JSON.parse((await readAll(request).catch(() => '')) || 'null');
    const [to] = Object.entries(searches).find(([, [path]]) => path.test(url.pathname)) ?? [];
    const call: Call = { to: to ?? body?.model, body, url };
    if (url.pathname === '/v1/chat/completions') {
      call.task = /^Task: ([a-z-]+)/.exec(body.messages[0].content)?.[1] ?? 'vote';
      call.data = JSON.parse(body.messages[1].content);
    } else if (!to) return reply(response, 404);
    providers.calls.push(call);
    if (providers.mishap && (await providers.mishap(call, response)) !== false) return;

    const { authorization, 'x-api-key': apiKey = url.searchParams.get('api_key') } =
      request.headers;
    const isKnown = to ? apiKey === KEY || KEYLESS.includes(to) : authorization === `Bearer ${KEY}`;
    if (!isKnown) return MISHAPS.unauthorized(response);
    if (to)
      return reply(
        response,
        to === 'parallel' ? 202 : 200,
        searches[to][1](await providers.finds(call)),
      );
    const said = await providers.says[call.task](call.data, call.to);
    reply(
      response,
      200,
      completion(typeof said === 'string' ? said : JSON.stringify(said), call.to),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const base = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const model = (name: string, changes = {}) => ({
    url: `${base}/v1`,
    model: name,
    apiKey: KEY,
    ...changes,
  });
  const keyed = ['exa', 'serpapi', 'parallel', 'openalex'];
  const providers = {
    ...fresh(),
    model,
    /** Without their COUNTERFOIL_ prefix, as `createDeployment` and `runCli` take them. */
    settings: Object.fromEntries([
      ['MODELS', JSON.stringify([model(LLAMA, { inputPrice: 2, outputPrice: 10 }), model(QWEN)])],
      ...[...keyed, ...KEYLESS].map((name) => [`${name.toUpperCase()}_URL`, `${base}/${name}`]),
      ...keyed.map((name) => [`${name.toUpperCase()}_API_KEY`, KEY]),
    ]) as Record<string, string>,
    reset: () => void Object.assign(providers, fresh()),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
  return providers;
}

export type Providers = Awaited<ReturnType<typeof startProviders>>;

/** The stand-ins for all the tests of a file, agreeable again before each. Set from `beforeAll` on. */
export function useProviders(): Providers {
  let providers: Providers;
  beforeAll(async () => void (providers = await startProviders()));
  beforeEach(() => providers.reset());
  afterAll(() => providers.close());
  return new Proxy({} as Providers, {
    get: (_, key) => providers[key],
    set: (_, key, value) => Reflect.set(providers, key, value),
  });
}
