// Declared here, not with the server's other settings, so that a command can read them without it.
import { z } from 'zod';
import { modelLabel } from '#schemas';
import { familiesIn } from './families.js';

const MAX_MODELS = 8;

const baseUrl = z
  .url({ protocol: /^https?$/, error: 'must be an http or https URL' })
  .refine((url) => !/^\w+:\/\/[^/]*@/.test(url), 'must not hold a user name or password')
  .transform((url) => url.replace(/\/+$/, ''));

const secret = z.string().regex(/^[!-~]+$/, 'must be a key, with no spaces');
const price = z.number().min(0).max(10_000).default(0);

const labelOf = (name: string) =>
  name
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, 32);

const model = z
  .strictObject({
    url: baseUrl.transform((url) => url.replace(/\/chat\/completions$/, '')),
    model: z.string('must name the model').trim().min(1, 'must name the model'),
    apiKey: secret.optional(),
    id: modelLabel.optional(),
    family: z.string().toLowerCase().pipe(modelLabel).optional(),
    inputPrice: price,
    outputPrice: price,
    parameters: z.record(z.string(), z.json()).default({}),
  })
  .transform(({ id, family: declared, ...rest }) => {
    // A declared family adds to what the name shows, so it cannot split one family in two.
    const lineage = familiesIn(rest.model);
    if (declared) lineage.push(declared, ...familiesIn(declared));
    return { ...rest, id: id ?? labelOf(rest.model), family: lineage[0] ?? '', lineage };
  })
  .refine(({ family }) => family !== '', {
    path: ['family'],
    error: "is needed, since the model's name shows none that is known",
  });
export type Model = z.infer<typeof model>;

const modelList = z
  .array(model, 'must be a JSON array')
  .max(MAX_MODELS, `is limited to ${MAX_MODELS} models`)
  .refine(
    (models) => new Set(models.map(({ id }) => id)).size === models.length,
    'lists one model twice: give each an "id" of its own',
  );

const models = z.string().transform((json, context) => {
  const refuse = (message: string) => (context.addIssue({ code: 'custom', message }), z.NEVER);
  let given: unknown;
  try {
    given = JSON.parse(json);
  } catch {
    // The parser's message would quote the text, which holds keys.
    return refuse('must be JSON, such as [{"url": "http://localhost:11434/v1", "model": "qwen3"}]');
  }
  const { data, error } = modelList.safeParse(given);
  if (data) return data;
  const { path: [at, field] = [], message = '' } = error.issues[0] ?? {};
  const place = at === undefined ? '' : `in entry ${Number(at) + 1}, ${String(field ?? '')} `;
  return refuse(`${place}${message}`.replace('  ', ' '));
});

const TIMEOUT = 'must be a whole number of milliseconds, from 1 to 600000';

export const providerSettings = {
  models: models
    .default([])
    .describe(
      'A JSON array of OpenAI-compatible models, the first of which judges evidence. Unset, every check by models is NOT_CHECKED.',
    ),
  providerTimeoutMs: z.coerce
    .number(TIMEOUT)
    .int(TIMEOUT)
    .min(1, TIMEOUT)
    .max(600_000, TIMEOUT)
    .default(30_000)
    .describe('The limit on one request to a model or a search provider.'),
  exaApiKey: secret.optional().describe('Unset, the grounded and semantic lanes sit out.'),
  exaUrl: baseUrl.default('https://api.exa.ai').describe('The address of Exa.'),
  serpapiApiKey: secret.optional().describe('Unset, the live lane sits out.'),
  serpapiUrl: baseUrl.default('https://serpapi.com').describe('The address of SerpAPI.'),
  parallelApiKey: secret.optional().describe('Unset, the deep lane asks Exa.'),
  parallelUrl: baseUrl.default('https://api.parallel.ai').describe('The address of Parallel.'),
  polymarketUrl: baseUrl
    .default('https://gamma-api.polymarket.com')
    .describe('The address of Polymarket.'),
  openalexApiKey: secret.optional().describe('Unset, the literature lane asks Europe PMC alone.'),
  openalexUrl: baseUrl.default('https://api.openalex.org').describe('The address of OpenAlex.'),
  europepmcUrl: baseUrl
    .default('https://www.ebi.ac.uk/europepmc/webservices/rest')
    .describe('The address of Europe PMC.'),
};

const settings = z.object(providerSettings);
export type ModelSettings = z.infer<typeof settings>;

export class SettingsError extends Error {
  override readonly name = 'SettingsError';
}

export const variableOf = (setting: keyof ModelSettings) =>
  `COUNTERFOIL_${setting.replace(/[A-Z]/g, '_$&').toUpperCase()}`;

/** Reads them as the server does: trimmed, and unset if empty. */
export function readModelSettings(env: Record<string, string | undefined>): ModelSettings {
  const names = settings.keyof().options;
  const given = names.map((name) => [name, env[variableOf(name)]?.trim() || undefined]);
  const { data, error } = settings.safeParse(Object.fromEntries(given));
  if (data) return data;
  const faults = error.issues.map(
    ({ path, message }) => `${variableOf(path[0] as keyof ModelSettings)}: ${message}.`,
  );
  throw new SettingsError(faults.join(' '));
}
