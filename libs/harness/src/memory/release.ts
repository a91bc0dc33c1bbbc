import { hash } from 'node:crypto';
import type { CheckResult, QuoteSource, Verdict } from '#schemas';
import { redact } from '#screen';
import { readConnection, withServer } from '../connection/index.js';
import { badInput, HarnessError, type Store } from '../store/index.js';
import { isQuarantined, type DocumentType, type Note } from './note.js';
import { noteById, relabel } from './notes.js';

export type Grounds =
  | { by: 'operator' }
  | { by: 'source'; bytes: Uint8Array; page?: number }
  /** `url` is a server that the caller has named, if it has named one. */
  | { by: 'quorum'; url?: string };

/** The note is released only on SUPPORTED, and `detail` then says by what. */
export interface Release {
  verdict: Verdict;
  detail: string;
}

const LABELS = { operator: 'trusted', source: 'grounded', quorum: 'verified' } as const;

const notChecked = (detail: string): Release => ({ verdict: 'NOT_CHECKED', detail });

const failureOf = ({
  verdict,
  claims = [],
}: Pick<CheckResult, 'verdict'> & Partial<CheckResult>) => ({
  verdict,
  detail: claims.find((claim) => claim.verdict === verdict)?.detail ?? 'the check did not pass',
});

async function sourceOf(bytes: Uint8Array, type: DocumentType): Promise<QuoteSource> {
  if (type === 'pdf') return { pdf: Buffer.from(bytes).toString('base64') };
  const { legacyHookDecode } = await import('@exodus/bytes/encoding-lite.js');
  return { [type]: legacyHookDecode(bytes) };
}

async function findInSource(note: Note, bytes: Uint8Array, page?: number): Promise<Release> {
  // Or a note could be grounded in a text picked for it now, such as itself.
  if (!note.document) return notChecked('no document was recorded with the note');
  if (hash('sha256', bytes) !== note.document.sha256)
    return notChecked('that is not, byte for byte, the document that was recorded with the note');
  const [{ quoteCheck }, { runCheck }] = await Promise.all([
    import('#schemas'),
    import('#verifiers'),
  ]);
  const source = await sourceOf(bytes, note.document.type);
  const input = quoteCheck.safeParse({ method: 'quote', quote: note.text, source, page });
  if (!input.success) throw badInput(input.error.issues.map(({ message }) => message).join('; '));
  const result = await runCheck(input.data);
  if (result.verdict !== 'SUPPORTED') return failureOf(result);
  return {
    verdict: 'SUPPORTED',
    detail: 'found in the source document that its recorder supplied',
  };
}

async function putToQuorum(store: Store, note: Note, named?: string): Promise<Release> {
  const connection = readConnection(store);
  if (!connection) return notChecked('this store has no server: run counterfoil init --pai first');
  if (named !== undefined && named.replace(/\/+$/, '') !== connection.url)
    return notChecked(`only this store's own server, ${connection.url}, can release a note`);
  if (note.doNotSend || redact(note.text).kinds.length > 0)
    return notChecked('it holds what must not be sent, and a vote without that is on other text');
  try {
    return await withServer(connection, async (client) => {
      const { receipt } = await client.runCheck({ method: 'quorum', text: note.text });
      const record = await client.verify(receipt);
      if (record.type !== 'check.recorded') return notChecked('the server recorded no check');
      const { verdict, votes = [] } = record.facts;
      if (verdict !== 'SUPPORTED') return failureOf({ verdict, claims: record.content?.claims });
      const families = new Set(votes.filter(({ vote }) => vote === 'TRUE').map((v) => v.family));
      if (families.size < 2) return notChecked('it was not passed by two families of models');
      return {
        verdict,
        detail: `the votes of ${[...families].join(' and ')}, receipt ${record.id}`,
      };
    });
  } catch (error) {
    if (error instanceof HarnessError) return notChecked(error.message);
    throw error;
  }
}

async function judge(store: Store, note: Note, grounds: Grounds): Promise<Release> {
  if (grounds.by === 'operator') return { verdict: 'SUPPORTED', detail: "the operator's word" };
  // Orders are no safer for being quoted exactly, or for being true.
  if (note.flags.length > 0)
    return notChecked("it reads as instructions, so only the operator's word can release it");
  // A check reads the text alone, and would vouch for whatever key was put before it.
  if (note.key !== undefined)
    return notChecked("no check covers a value's key, so only the operator's word can release it");
  return grounds.by === 'source'
    ? findInSource(note, grounds.bytes, grounds.page)
    : putToQuorum(store, note, grounds.url);
}

export async function release(store: Store, id: number, grounds: Grounds) {
  const note = noteById(store, id);
  if (!isQuarantined(note)) throw new HarnessError(`note ${id} is not in quarantine`);
  const outcome = await judge(store, note, grounds);
  if (outcome.verdict !== 'SUPPORTED') return { ...outcome, provenance: note.provenance };
  const provenance = LABELS[grounds.by];
  await relabel(store, id, { provenance, releasedBy: `${grounds.by}: ${outcome.detail}` });
  return { ...outcome, provenance };
}
