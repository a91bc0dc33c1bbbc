import { redact, screenForInstructions } from '#screen';

export const PROVENANCES = ['trusted', 'untrusted', 'grounded', 'verified'] as const;
export type Provenance = (typeof PROVENANCES)[number];

export const NOTE_LIMITS = { text: 16_384, source: 500 };

export interface Note {
  id: number;
  at: string;
  key?: string;
  text: string;
  /** An untrusted note is in quarantine, and no other is. */
  provenance: Provenance;
  source: string;
  /** The document that came with the note. Only its digest is kept. */
  document?: { sha256: string; type: DocumentType };
  /** The rules of the injection screen that it met. */
  flags: string[];
  /** It stays out of recall, out of MCP and out of what is carried. */
  doNotSend: boolean;
  releasedBy?: string;
}

export type DocumentType = 'text' | 'html' | 'pdf';

/** Those kinds of redaction that are ordinary things to make a note of. */
const NO_SECRET = ['email', 'phone'];

/** What the two screens make of all the words that a note would show. */
export function screened({ key, text, source }: Pick<Note, 'key' | 'text' | 'source'>) {
  const words = `${key === undefined ? '' : `${key}: `}${text}\n${source}`;
  return {
    flags: screenForInstructions(words).map(({ rule }) => rule),
    doNotSend: redact(words).kinds.some((kind) => !NO_SECRET.includes(kind)),
  };
}

export const isQuarantined = ({ provenance }: Note) =>
  !['trusted', 'grounded', 'verified'].includes(provenance);

/** A key's value is its newest that is out of quarantine: an unchecked one cannot displace it. */
export function valuesOf(notes: Note[]): Map<string, Note> {
  const values = new Map<string, Note>();
  for (const note of notes) {
    if (note.key === undefined || isQuarantined(note)) continue;
    // By time and not by id, since an old value may have been carried here lately.
    if (note.at >= (values.get(note.key)?.at ?? '')) values.set(note.key, note);
  }
  return values;
}

export const reasonOf = ({ flags }: Note) =>
  flags.length > 0 ? `injection: ${flags.join(', ')}` : 'untrusted: not yet checked';

/** What may be said of a note in quarantine. Its source is an outsider's words too. */
export const listingOf = (note: Note) => ({
  id: note.id,
  source: note.flags.length > 0 || note.doNotSend ? '[withheld]' : note.source,
  reason: reasonOf(note),
});
