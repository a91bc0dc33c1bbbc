import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { APICallError, generateText } from 'ai';
import { outboundFetch } from '#outbound';
import type { ProviderFault, Usage } from '#schemas';
import type { ModelAccess } from './access.js';
import { causesOf, countOf, faultOfError, faultOfStatus, pauseAskedMs } from './faults.js';
import { rest } from './rest.js';
import type { Model } from './settings.js';

const MAX_REPLY_BYTES = 1024 * 1024;
const NEVER_CONNECTED = new Set<unknown>([
  'ECONNREFUSED',
  'ENOTFOUND',
  'EAI_AGAIN',
  'UND_ERR_CONNECT_TIMEOUT',
]);

export const NO_USAGE: Usage = { inputTokens: 0, outputTokens: 0, costMicros: 0 };

export interface Question {
  instructions: string;
  /** Sent as JSON, so that no text in it can pass for part of the instructions. */
  data: unknown;
  maxTokens: number;
}

export type Said = { usage: Usage; latencyMs: number } & (
  | { text: string; servedBy: string; fault?: undefined }
  | { fault: ProviderFault; neverSent?: boolean }
);

function clientOf({ url, apiKey, model, parameters }: Model, timeoutMs: number) {
  return createOpenAICompatible({
    name: 'model',
    baseURL: url,
    apiKey,
    // The operator chose the address, and a local model's is private.
    fetch: outboundFetch({
      allowPrivate: true,
      timeoutMs,
      maxBytes: MAX_REPLY_BYTES,
      redirects: 'refuse',
    }),
    transformRequestBody: (body) =>
      Object.fromEntries(
        Object.entries({ ...body, ...parameters }).filter(([, value]) => value !== null),
      ),
  }).chatModel(model);
}

function faultOf(error: unknown, model: Model): ProviderFault {
  if (!APICallError.isInstance(error) || !error.statusCode) return faultOfError(error);
  const { statusCode, responseHeaders, responseBody } = error;
  if (statusCode === 429) rest(model, pauseAskedMs(responseHeaders?.['retry-after']));
  if (statusCode >= 300) return faultOfStatus(statusCode);
  return responseBody === '' ? 'empty' : faultOfError(error);
}

/** Leading `<think>` blocks are not the answer. One left open is, and fits no form that is asked for. */
const withoutThoughts = (text: string) =>
  text.replace(/^(?:\s*<think>[^]*?<\/think>)+/i, '').trim();

/** Asks once, and never again: a second try could be used to fish for another answer. */
export async function ask(
  model: Model,
  { instructions, data, maxTokens }: Question,
  { settings, signal }: ModelAccess,
): Promise<Said> {
  const started = performance.now();
  const latencyMs = () => Math.round(performance.now() - started);
  try {
    const { text, usage, response, finishReason } = await generateText({
      model: clientOf(model, settings.providerTimeoutMs),
      system: `${instructions}\nToday is ${new Date().toISOString().slice(0, 10)}.`,
      prompt: JSON.stringify(data),
      temperature: 0,
      maxOutputTokens: maxTokens,
      maxRetries: 0,
      abortSignal: signal,
    });
    const [inputTokens, outputTokens] = [countOf(usage.inputTokens), countOf(usage.outputTokens)];
    const costMicros = countOf(inputTokens * model.inputPrice + outputTokens * model.outputPrice);
    const spent = { usage: { inputTokens, outputTokens, costMicros }, latencyMs: latencyMs() };
    const answer = withoutThoughts(text);
    if (!answer) return { ...spent, fault: 'empty' };
    // What was cut off might have gone on to say the opposite.
    if (['length', 'content-filter', 'error'].includes(finishReason))
      return { ...spent, fault: 'malformed' };
    return { ...spent, text: answer, servedBy: response.modelId };
  } catch (error) {
    signal?.throwIfAborted();
    return {
      usage: NO_USAGE,
      latencyMs: latencyMs(),
      fault: faultOf(error, model),
      neverSent: [...causesOf(error)].some(({ code }) => NEVER_CONNECTED.has(code)),
    };
  }
}
