import type { IncomingMessage } from 'node:http';
import type { ProblemDocument, SignedToolGrant, ToolGrant } from '#schemas';
import type { Connection } from '../connection/index.js';
import { HarnessError, messageOf, type Store } from '../store/index.js';

/** An origin holds no space, so this note can never pass for a checkpoint. */
const HEADER = 'Counterfoil tool grant v1\n';
const COPY_FILE = 'grant.json';
const CLOCK_SKEW_MS = 60_000;
const REFRESH_TIMEOUT_MS = 4000;

export interface GrantCopy extends ToolGrant {
  issuedAt: string;
  expiresAt: string;
}

/** The text that the log's key signs. */
export function formatGrantCopy(grant: ToolGrant, now: Date): string {
  const expiresAt = new Date(now.getTime() + grant.copySeconds * 1000).toISOString();
  const copy: GrantCopy = { ...grant, issuedAt: now.toISOString(), expiresAt };
  return `${HEADER}${JSON.stringify(copy)}\n`;
}

async function openCopy(signed: SignedToolGrant, connection: Connection): Promise<GrantCopy> {
  const [{ checkNote, parseNote, parseVerifierKey }, { followHandovers }] = await Promise.all([
    import('#proof/note'),
    import('#proof/handover'),
  ]);
  const note = parseNote(signed.note);
  const keys = followHandovers(parseVerifierKey(connection.verifierKey), signed.handovers);
  const signatures = keys.map((key) => checkNote(note, key));
  if (signatures.includes('invalid') || !signatures.includes('valid'))
    throw new HarnessError('the copy is not signed by the pinned key');
  if (!note.text.startsWith(HEADER)) throw new HarnessError('what is signed is not a grant');
  const copy = JSON.parse(note.text.slice(HEADER.length)) as GrantCopy;
  if (copy.agentId !== connection.agentId) throw new HarnessError("the copy is another agent's");
  const now = Date.now();
  if (now >= Date.parse(copy.issuedAt) - CLOCK_SKEW_MS && now < Date.parse(copy.expiresAt))
    return copy;
  throw new HarnessError(
    `the copy holds from ${copy.issuedAt} to ${copy.expiresAt}, which is not now by this clock`,
  );
}

/** By Node's own client: a tool call waits for this, and the SDK takes five times as long to load. */
async function fetchCopy({ url, agentId, apiKey }: Connection): Promise<SignedToolGrant> {
  const { get } = await (/^https:/i.test(url) ? import('node:https') : import('node:http'));
  const { json } = await import('node:stream/consumers');
  const options = {
    agent: false,
    headers: { authorization: `Bearer ${apiKey}` },
    signal: AbortSignal.timeout(REFRESH_TIMEOUT_MS),
  };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    get(`${url}/v1/agents/${agentId}/tools/signed`, options, resolve).on('error', (error) =>
      reject(options.signal.aborted ? new HarnessError(`${url} did not answer in time`) : error),
    );
  });
  const { data, detail = 'no copy' } = (await json(response).catch(() => ({}))) as {
    data?: SignedToolGrant;
  } & Partial<ProblemDocument>;
  if (data) return data;
  throw new HarnessError(`${url} answered ${String(response.statusCode)}: ${detail}`);
}

/** Fetches, checks and keeps a new copy. */
export async function refreshGrant(store: Store, connection: Connection): Promise<GrantCopy> {
  try {
    const signed = await fetchCopy(connection);
    const copy = await openCopy(signed, connection);
    await store.writeJson(COPY_FILE, signed);
    return copy;
  } catch (error) {
    throw new HarnessError(`no current copy of the grant could be had: ${messageOf(error)}`);
  }
}

/** The kept copy while it holds, and otherwise a new one. */
export async function currentGrant(store: Store, connection: Connection): Promise<GrantCopy> {
  try {
    return await openCopy(store.readJson(COPY_FILE) as SignedToolGrant, connection);
  } catch {
    return refreshGrant(store, connection);
  }
}
