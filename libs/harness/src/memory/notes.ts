import { hash } from 'node:crypto';
import {
  badInput,
  demandName,
  demandText,
  HarnessError,
  Journal,
  type Store,
} from '../store/index.js';
import {
  isQuarantined,
  NOTE_LIMITS,
  reasonOf,
  screened,
  valuesOf,
  type DocumentType,
  type Note,
} from './note.js';

/** What is left of a deleted note, so that its id never comes to mean another. */
interface Redacted {
  id: number;
  redacted: true;
}

const journalOf = (store: Store) => new Journal<Note | Redacted>(store, 'notes.jsonl');

const isNote = (entry: Note | Redacted): entry is Note => !('redacted' in entry);

export const allNotes = (store: Store): Note[] => [...journalOf(store).entries()].filter(isNote);

export interface SourceDocument {
  bytes: Uint8Array;
  type: DocumentType;
}

export interface NewNote {
  key?: string;
  text: string;
  source: string;
  document?: SourceDocument;
  /** The operator's word. */
  trusted: boolean;
  doNotSend?: boolean;
}

export function remember(store: Store, given: NewNote): Promise<Note> {
  const { key, text, source, document } = given;
  demandText(text, 'the note', NOTE_LIMITS.text);
  demandText(source, 'the source', NOTE_LIMITS.source);
  if (key !== undefined) demandName(key, 'a key');
  const { flags, doNotSend } = screened(given);
  const notes = journalOf(store);
  return notes.append<Note>(() => ({
    id: (notes.findLast()?.id ?? 0) + 1,
    at: new Date().toISOString(),
    key,
    text,
    provenance: given.trusted ? 'trusted' : 'untrusted',
    source,
    document: document && { sha256: hash('sha256', document.bytes), type: document.type },
    flags,
    doNotSend: doNotSend || given.doNotSend === true,
  }));
}

export interface RecallOptions {
  key?: string;
  includeQuarantined?: boolean;
  includeDoNotSend?: boolean;
}

export interface Recollection {
  notes: (Pick<Note, 'id' | 'key' | 'text' | 'provenance'> & { quarantined?: string })[];
  doNotSend: number;
  quarantined: number;
}

export function recall(store: Store, options: RecallOptions): Recollection {
  const asked = allNotes(store).filter(({ key }) => key === (options.key ?? key));
  const values = valuesOf(asked);
  const current = asked.filter(
    (note) => note.key === undefined || isQuarantined(note) || values.get(note.key) === note,
  );
  const shown = current.filter(
    (note) =>
      (!note.doNotSend || options.includeDoNotSend) &&
      (!isQuarantined(note) || options.includeQuarantined),
  );
  return {
    notes: shown.map((note) => ({
      id: note.id,
      key: note.key,
      text: note.text,
      provenance: note.provenance,
      quarantined: isQuarantined(note) ? reasonOf(note) : undefined,
    })),
    doNotSend: current.filter((note) => note.doNotSend).length,
    quarantined: current.filter(isQuarantined).length,
  };
}

const noSuchNote = (id: number) => badInput(`there is no note ${id}`);

export function noteById(store: Store, id: number): Note {
  const entry = journalOf(store).findLast((each) => each.id === id);
  if (entry && isNote(entry)) return entry;
  throw noSuchNote(id);
}

export function relabel(store: Store, id: number, label: Pick<Note, 'provenance' | 'releasedBy'>) {
  return journalOf(store).rewrite((entries): Note => {
    const note = entries.filter(isNote).find((each) => each.id === id);
    if (!note) throw noSuchNote(id);
    if (!isQuarantined(note)) throw new HarnessError(`note ${id} is not in quarantine`);
    return Object.assign(note, label);
  });
}

/** Deletes a note, or every value that a key has had, from the file itself. */
export function forget(store: Store, idOrKey: number | string): Promise<number[]> {
  return journalOf(store).rewrite((entries) => {
    const ids: number[] = [];
    for (const [at, entry] of entries.entries()) {
      if (!isNote(entry) || (entry.id !== idOrKey && entry.key !== idOrKey)) continue;
      entries[at] = { id: entry.id, redacted: true };
      ids.push(entry.id);
    }
    if (ids.length === 0) throw badInput(`no note has the id or key ${idOrKey}`);
    return ids;
  });
}

export type CarriedNote = Omit<Note, 'id' | 'flags' | 'doNotSend'>;

/** Adds those that are not here yet, under new ids. The screens run again, since they may have grown. */
export function adoptNotes(store: Store, carried: CarriedNote[]): Promise<number> {
  const identityOf = ({ at, key, text }: CarriedNote) => JSON.stringify([at, key, text]);
  const arrivals = carried.map((note) => ({ ...note, ...screened(note) }));
  return journalOf(store).rewrite((entries) => {
    const here = new Set(entries.filter(isNote).map(identityOf));
    const fresh = arrivals.filter((note) => !here.has(identityOf(note)));
    for (const note of fresh) entries.push({ id: (entries.at(-1)?.id ?? 0) + 1, ...note });
    return fresh.length;
  });
}
