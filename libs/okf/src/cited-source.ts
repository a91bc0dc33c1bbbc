import { MIMEType } from 'node:util';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import type { Bundle, Concept } from '#concepts';
import { OutboundError, outboundFetch } from '#outbound';
import { excerpt } from '#platform';
import { toBase64 } from '#proof';
import { okfLimits, type QuoteSource } from '#schemas';
import type { Allowance } from './domain/allowance.js';
import { sourcesNamed } from './domain/claims.js';

const FETCH_TIMEOUT_MS = 20_000;

export type CitedSource =
  | { resource: string; content: QuoteSource }
  /** With `passing`, another try may reach it. */
  | { unreadable: string; passing?: boolean };

export interface Reach {
  allowPrivate: boolean;
  signal: AbortSignal;
  allowance: Allowance;
}

export async function readCitedSource(
  bundle: Bundle,
  concept: Concept,
  id: string,
  reach: Reach,
): Promise<CitedSource> {
  const resources = new Set(sourcesNamed(concept, id).map(({ resource }) => resource));
  const [resource] = resources;
  if (resource === undefined) return { unreadable: `No entry of "sources" has the id ${id}.` };
  if (resources.size > 1) return { unreadable: `Several entries of "sources" have the id ${id}.` };

  const place = bundle.locate(concept.path, resource);
  if ('nowhere' in place) return { unreadable: `"${excerpt(resource)}" ${place.nowhere}.` };
  if ('path' in place) return { resource, content: contentOfFile(bundle, place.path) };
  if (!reach.allowance.take('pages')) {
    const unreadable = `One request fetches ${okfLimits.request.pages} pages at most. Send fewer concepts.`;
    return { unreadable, passing: true };
  }
  try {
    return { resource, content: await fetchPage(place.url, reach) };
  } catch (error) {
    if (!(error instanceof OutboundError)) throw error;
    return { unreadable: `The source was not fetched: ${error.message}.`, passing: true };
  }
}

function contentOfFile(bundle: Bundle, path: string): QuoteSource {
  if (/\.pdf$/i.test(path)) return { pdf: toBase64(bundle.bytes(path)) };
  return /\.x?html?$/i.test(path) ? { html: bundle.text(path) } : { text: bundle.text(path) };
}

async function fetchPage(url: string, { allowPrivate, signal }: Reach): Promise<QuoteSource> {
  const get = outboundFetch({
    allowPrivate,
    timeoutMs: FETCH_TIMEOUT_MS,
    maxBytes: okfLimits.sourceBytes,
    redirects: 'follow',
  });
  const answer = await get(url, { signal, headers: { 'user-agent': 'counterfoil' } });
  if (answer.status !== 200) {
    await answer.body?.cancel();
    throw new OutboundError(`${new URL(url).host} answered ${answer.status}`);
  }
  const bytes = new Uint8Array(await answer.arrayBuffer());
  const declared = answer.headers.get('content-type') ?? 'text/plain';
  try {
    const { essence, params } = new MIMEType(declared);
    if (essence === 'application/pdf') return { pdf: toBase64(bytes) };
    const text = () => legacyHookDecode(bytes, params.get('charset')?.toLowerCase());
    if (essence.includes('html')) return { html: text() };
    if (/^text\/|json$|xml$|yaml$/.test(essence)) return { text: text() };
  } catch {
    // An unknown type or character set is refused below, by name.
  }
  throw new OutboundError(`"${excerpt(declared)}" is no text, HTML or PDF that can be read`);
}
