// Signed notes and their verifier keys: https://c2sp.org/signed-note
import { sha256, toBase64, toHex, verifyEd25519 } from '#primitives';
import { equalBytes, FormatError, parseBase64, utf8Bytes } from './encoding.js';

const ED25519 = 0x01;
const PUBLIC_KEY_BYTES = 32;
const KEY_ID_BYTES = 4;
const MAX_SIGNATURES = 100;

export const KEY_NAME = /^[^\s+\p{Cc}]+$/u;

export interface VerifierKey {
  name: string;
  id: Uint8Array;
  publicKey: Uint8Array;
}

export interface Note {
  /** What is signed, final newline included. */
  text: string;
  signatures: { name: string; keyId: Uint8Array; signature: Uint8Array }[];
}

export function verifierKeyFor(name: string, publicKey: Uint8Array): VerifierKey {
  const digest = sha256(Uint8Array.from([...utf8Bytes(`${name}\n`), ED25519, ...publicKey]));
  return { name, id: digest.subarray(0, KEY_ID_BYTES), publicKey };
}

export function formatVerifierKey({ name, id, publicKey }: VerifierKey): string {
  return `${name}+${toHex(id)}+${toBase64(Uint8Array.of(ED25519, ...publicKey))}`;
}

export function parseVerifierKey(text: string): VerifierKey {
  const [, name = '', id = '', encoded = ''] = /^([^+]*)\+([^+]*)\+(.*)$/.exec(text) ?? [];
  if (!KEY_NAME.test(name)) throw new FormatError('a verifier key reads <name>+<key id>+<base64>');
  const bytes = parseBase64(encoded, 'the public key');
  if (bytes[0] !== ED25519 || bytes.length !== 1 + PUBLIC_KEY_BYTES) {
    throw new FormatError('the public key is not an Ed25519 key');
  }
  const key = verifierKeyFor(name, bytes.subarray(1));
  if (toHex(key.id) !== id.toLowerCase()) {
    throw new FormatError('the key id does not match the name and public key');
  }
  return key;
}

/** A note is its text, an empty line, and one of these for each signer. */
export function formatSignatureLine(key: VerifierKey, signature: Uint8Array): string {
  const signed = new Uint8Array(KEY_ID_BYTES + signature.length);
  signed.set(key.id);
  signed.set(signature, KEY_ID_BYTES);
  return `— ${key.name} ${toBase64(signed)}\n`;
}

function parseSignatureLine(line: string): Note['signatures'][number] {
  const [, name = '', encoded = ''] = /^— (\S+) (\S+)$/.exec(line) ?? [];
  if (!KEY_NAME.test(name)) throw new FormatError('a signature line is malformed');
  const bytes = parseBase64(encoded, 'a signature');
  if (bytes.length <= KEY_ID_BYTES) throw new FormatError('a signature is too short');
  return { name, keyId: bytes.subarray(0, KEY_ID_BYTES), signature: bytes.subarray(KEY_ID_BYTES) };
}

export function parseNote(note: string): Note {
  if (/[^\n -\u{10ffff}]/u.test(note) || !note.isWellFormed()) {
    throw new FormatError('the signed note holds a control character');
  }
  const split = note.lastIndexOf('\n\n');
  if (split < 0 || !note.endsWith('\n')) {
    throw new FormatError('the signed note lacks its blank line or its final newline');
  }
  const lines = note.slice(split + 2, -1).split('\n');
  if (lines.length > MAX_SIGNATURES) {
    throw new FormatError(`the note has more than ${MAX_SIGNATURES} signatures`);
  }
  return { text: note.slice(0, split + 1), signatures: lines.map(parseSignatureLine) };
}

/** Other keys' signatures are passed over. Every one that names this key must hold. */
export function checkNote(note: Note, key: VerifierKey): 'valid' | 'invalid' | 'unsigned' {
  const ours = note.signatures.filter(
    ({ name, keyId }) => name === key.name && equalBytes(keyId, key.id),
  );
  if (ours.length === 0) return 'unsigned';
  const message = utf8Bytes(note.text);
  return ours.every(({ signature }) => verifyEd25519(signature, message, key.publicKey))
    ? 'valid'
    : 'invalid';
}
