import {
  equalBytes,
  FormatError,
  hashLeaf,
  parseVerifierKey,
  receiptVerifier,
  toHex,
  type Checkpoint,
  type Leaf,
  type VerifierKey,
} from '#proof';
import type { LedgerEvent, Receipt } from '#schemas';
import { InputError, VerificationError } from './errors.js';

type Fields = Record<string, unknown>;

/** A record that the log's key has signed for. Its content is there for those who may read it. */
export type Proven<Event = LedgerEvent> = Event extends { content: infer Content }
  ? Omit<Leaf, 'type' | 'facts'> & Omit<Event, 'content'> & { content?: Content; receipt: Receipt }
  : never;

/** What the record of a write must say. */
export interface Expected {
  type: LedgerEvent['type'] | LedgerEvent['type'][];
  /** Those that the request fixes. */
  facts?: Fields;
  /** Each member as it was sent. One that was left out is `undefined`, and must be absent. */
  content?: Fields;
  /** The record may be someone else's, as when a write changes nothing and gets an earlier one. */
  byAnyone?: true;
}

export function demand(holds: unknown, part: string, reason: string): asserts holds {
  if (!holds) throw new VerificationError(part, reason);
}

const isObject = (value: unknown): value is Fields => typeof value === 'object' && value !== null;

const memberOf = (fields: Fields, name: string) =>
  Object.hasOwn(fields, name) ? fields[name] : undefined;

/** Whether two values are the same JSON, in which a member that is `undefined` is absent. */
export function isSame(a: unknown, b: unknown): boolean {
  if (!isObject(a) || !isObject(b)) return a === b;
  return (
    Array.isArray(a) === Array.isArray(b) &&
    Object.keys(a).every((name) => isSame(a[name], memberOf(b, name))) &&
    Object.keys(b).every((name) => b[name] === undefined || Object.hasOwn(a, name))
  );
}

const inLowerCase = (fact: unknown): unknown =>
  fact === undefined ? fact : JSON.parse(JSON.stringify(fact).toLowerCase());

/** For ids and addresses, which the server takes in any letter case. */
export const isSameFact = (a: unknown, b: unknown) => isSame(inLowerCase(a), inLowerCase(b));

export function demandMatch(record: Proven, { type, facts = {}, content = {} }: Expected): void {
  const types: string[] = [type].flat();
  demand(
    types.includes(record.type),
    'request',
    `it records ${record.type}, not ${types.join(' or ')}`,
  );
  for (const [name, sent] of Object.entries(facts)) {
    const isKept = isSameFact((record.facts as Fields)[name], sent);
    demand(isKept, 'request', `its ${name} is not the one that was sent`);
  }
  for (const [name, sent] of Object.entries(content)) {
    demand(record.content, 'content', 'it is missing, so what was recorded cannot be seen');
    const isKept = isSame(memberOf(record.content, name), sent);
    demand(isKept, 'request', `its ${name} is not the one that was sent`);
  }
}

/** An answer's `data` is not signed, so all of it that a record also holds must agree with that. */
export function demandAgreement(data: unknown, signed: Fields): void {
  demand(isObject(data), 'answer', 'it has no data');
  for (const [name, value] of Object.entries(signed)) {
    const stated = data[name];
    demand(
      stated === undefined || isSame(stated, value),
      'answer',
      `its ${name} is not the one in the log`,
    );
  }
}

/** The same, for data that has nothing to say but what is signed. */
export function demandAllSigned(data: unknown, signed: Fields): void {
  const unsigned = Object.keys(data ?? {}).map((name): [string, undefined] => [name, undefined]);
  demandAgreement(data, { ...Object.fromEntries(unsigned), ...signed });
}

export function readVerifierKey(text: string): VerifierKey {
  try {
    return parseVerifierKey(text.trim());
  } catch (error) {
    throw error instanceof FormatError ? new InputError(`verifierKey: ${error.message}`) : error;
  }
}

/** Opens receipts with one pinned key. */
export class Verifier {
  private readonly verify;
  private newest: Checkpoint | undefined;

  constructor(readonly key: VerifierKey) {
    this.verify = receiptVerifier(key);
  }

  /** With a `reference`, it must be that receipt: its id, its leaf hash or its index. */
  open(receipt: unknown, reference?: string | number): Proven {
    const result = this.verify(receipt);
    if (!result.ok) throw new VerificationError(result.part, result.reason);
    const { leaf, checkpoint } = result;
    this.notice(checkpoint);
    const opened = receipt as Receipt;
    if (reference !== undefined) {
      const asked = String(reference).toLowerCase().replace(/^0x/, '');
      const isAsked =
        asked === leaf.id || asked === String(leaf.index) || asked === toHex(hashLeaf(opened.leaf));
      demand(isAsked, 'request', `it is the receipt ${leaf.id}, not ${reference}`);
    }
    return { ...leaf, content: opened.content?.value, receipt: opened } as Proven;
  }

  private notice(checkpoint: Checkpoint): void {
    const { newest } = this;
    if (newest?.size === checkpoint.size)
      demand(equalBytes(newest.root, checkpoint.root), 'proof', 'the log has signed two histories');
    else if (!newest || checkpoint.size > newest.size) this.newest = checkpoint;
  }
}

/** For members that the server fills in where they are left out. */
export const given = (fields: Fields): Fields =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
