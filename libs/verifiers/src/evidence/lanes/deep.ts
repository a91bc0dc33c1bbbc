import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { ModelAccess } from '../../models/access.js';
import { exaAnswer, missingExaKey } from './exa.js';
import { ProviderError, type Fetched, type Lane } from './lane.js';
import { request } from './request.js';

/** A run takes a minute or more, so it is given this many times the limit on one request. */
const PATIENCE = 6;

const field = (description: string) => ({ type: 'string', description });
const outputSchema = {
  type: 'object',
  properties: {
    verdict: field('Whether the sources show the claim to be true, false or unsettled.'),
    evidence: field('What the sources say, for and against.'),
  },
  required: ['verdict', 'evidence'],
  additionalProperties: false,
};

const started = z.object({ run_id: z.string() });
const citation = z.object({
  url: z.string(),
  title: z.string().nullish(),
  excerpts: z.array(z.string()).nullish(),
});
const result = z.object({
  output: z.object({
    content: z.unknown(),
    basis: z.array(z.object({ citations: z.array(citation).nullish() })),
  }),
});

async function research(claim: string, access: ModelAccess): Promise<Fetched> {
  const { parallelUrl, parallelApiKey: apiKey, providerTimeoutMs } = access.settings;
  const runs = { provider: 'Parallel', url: `${parallelUrl}/v1/tasks/runs`, apiKey };
  const body = {
    input: `Find evidence for and against this claim: ${JSON.stringify(claim)}`,
    processor: 'lite',
    task_spec: { output_schema: { type: 'json', json_schema: outputSchema } },
  };
  const { run_id: id } = await request({ ...runs, body, reply: started }, access);
  const url = `${runs.url}/${encodeURIComponent(id)}/result`;
  // It blocks for this long and then answers 408, before our own limit ends the request.
  const query = { timeout: String(Math.ceil(providerTimeoutMs / 2000)) };
  const giveUpAt = Date.now() + PATIENCE * providerTimeoutMs;
  for (;;) {
    try {
      const { content, basis } = (await request({ ...runs, url, query, reply: result }, access))
        .output;
      return {
        notes: [typeof content === 'string' ? content : JSON.stringify(content ?? '')],
        passages: basis
          .flatMap(({ citations }) => citations ?? [])
          .map(({ url, title, excerpts }) => ({
            url,
            title: title ?? '',
            text: excerpts?.join('\n[…]\n') ?? '',
          })),
      };
    } catch (error) {
      const isRunning = error instanceof ProviderError && error.failure.fault === 'timeout';
      if (!isRunning || Date.now() > giveUpAt) throw error;
      await sleep(providerTimeoutMs / 30, undefined, { signal: access.signal });
    }
  }
}

/** By Parallel where it has a key, and otherwise by asking Exa about each part of the claim. */
export const deep: Lane = {
  source: 'web',
  fires: ({ deep }) => deep,
  missing: (settings) => (settings.parallelApiKey ? undefined : missingExaKey(settings)),
  fetch: ({ claim, subClaims }, access) =>
    access.settings.parallelApiKey
      ? [research(claim, access)]
      : (subClaims.length > 0 ? subClaims : [claim]).map((part) =>
          exaAnswer(`What do primary sources say for and against this? ${part}`, access),
        ),
};
