import { extname } from 'node:path';
import * as memory from '#harness/memory';
import { setting, Store } from '#harness/store';
import { print, UsageError, VERDICT_EXIT_CODES, type JsonOption } from '../output.js';
import { asNotChecked } from './verdict.js';

const DOCUMENT_TYPES = new Map<string, memory.DocumentType>([
  ['.pdf', 'pdf'],
  ['.html', 'html'],
  ['.htm', 'html'],
  ['.xhtml', 'html'],
]);

const input = () => import('../input.js');

const pipedNote = async () => (await (await input()).readText('-')).replaceAll('\r\n', '\n').trim();

interface RememberOptions extends JsonOption {
  trusted?: boolean;
  source?: string;
  sourceFile?: string;
  doNotSend?: boolean;
}

export async function remember(options: RememberOptions, first: string, value?: string) {
  const { trusted = false, sourceFile, doNotSend } = options;
  const [key, given] = value === undefined ? [undefined, first] : [first, value];
  if (given === '-' && sourceFile === '-')
    throw new UsageError('standard input can hold the note or its document, not both');
  const note = await memory.remember(Store.fromEnvironment(), {
    key,
    text: given === '-' ? await pipedNote() : given,
    source: options.source ?? (trusted ? 'operator' : 'cli'),
    document:
      sourceFile === undefined
        ? undefined
        : {
            bytes: await (await input()).readBytes(sourceFile),
            type: DOCUMENT_TYPES.get(extname(sourceFile).toLowerCase()) ?? 'text',
          },
    trusted,
    doNotSend,
  });
  const { id, provenance } = note;
  const quarantined = trusted ? undefined : memory.reasonOf(note);
  print(options, { id, provenance, quarantined, doNotSend: note.doNotSend }, [
    quarantined ? `quarantined ${id} (${quarantined})` : `remembered ${id} (trusted)`,
    ...(note.doNotSend
      ? ['marked do_not_send: recall prints it only with --include-do-not-send']
      : []),
  ]);
}

function linesOfNote({ key, text, quarantined }: memory.Recollection['notes'][number]): string[] {
  const words = key === undefined ? text : `${key}: ${text}`;
  // On one line, so that no part of it stands outside its mark.
  if (quarantined) return [`[QUARANTINED: ${quarantined}] ${words}`];
  return words.split(/\r?\n/).map((line, at) => (at === 0 ? line : `  ${line}`));
}

export function recall(options: JsonOption & memory.RecallOptions, key?: string): void {
  const found = memory.recall(Store.fromEnvironment(), { ...options, key });
  print(options, found, [
    ...found.notes.flatMap(linesOfNote),
    `do_not_send COUNT ${found.doNotSend}`,
    `quarantined COUNT ${found.quarantined} (counterfoil quarantine list)`,
  ]);
}

export async function redact(options: JsonOption, idOrKey: string): Promise<void> {
  const ids = await memory.forget(
    Store.fromEnvironment(),
    /^\d+$/.test(idOrKey) ? Number(idOrKey) : idOrKey,
  );
  print(options, { redacted: ids }, [`redacted ${ids.join(', ')}`]);
}

export function list(options: JsonOption): void {
  const held = memory
    .allNotes(Store.fromEnvironment())
    .filter(memory.isQuarantined)
    .map(memory.listingOf);
  const lines = held.map(({ id, source, reason }) => `${id}  ${source}  (${reason})`);
  print(options, { quarantined: held }, held.length > 0 ? lines : ['Nothing is in quarantine.']);
}

export function explain(options: JsonOption, id: number): void {
  const note = memory.noteById(Store.fromEnvironment(), id);
  const reason = memory.isQuarantined(note) ? memory.reasonOf(note) : undefined;
  const fields = {
    id,
    stored: note.at,
    provenance: note.provenance,
    quarantined: reason,
    released_by: note.releasedBy,
    source: note.source,
    document: note.document?.sha256,
    key: note.key,
    text: note.text,
  };
  print(
    options,
    { ...note, reason },
    Object.entries(fields).flatMap(([name, value]) =>
      value === undefined ? [] : `${name}: ${value}`,
    ),
  );
}

interface ReleaseOptions extends JsonOption {
  source?: string;
  page?: number;
  check?: string;
  trusted?: boolean;
}

async function groundsOf({
  source,
  page,
  check,
  trusted,
}: ReleaseOptions): Promise<memory.Grounds> {
  if ([source, check, trusted].filter((given) => given !== undefined).length !== 1)
    throw new UsageError('give one of --source, --check and --trusted');
  if (source !== undefined)
    return { by: 'source', bytes: await (await input()).readBytes(source), page };
  if (page !== undefined) throw new UsageError('--page needs --source');
  return trusted ? { by: 'operator' } : { by: 'quorum', url: setting('URL') };
}

export async function release(options: ReleaseOptions, id: number): Promise<void> {
  const grounds = await groundsOf(options);
  const outcome = await memory.release(Store.fromEnvironment(), id, grounds).catch(asNotChecked);
  const { verdict, detail, provenance } = outcome;
  const released = verdict === 'SUPPORTED';
  print(options, { id, released, ...outcome }, [
    released ? `released ${id} (${provenance}): ${detail}` : `${verdict}: ${detail}`,
  ]);
  process.exitCode = VERDICT_EXIT_CODES[verdict];
}
