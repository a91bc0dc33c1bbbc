// What "#primitives" means in Node. primitives.portable.ts is the same for every other runtime.
import { createPublicKey, hash, verify } from 'node:crypto';

/** A string is hashed as UTF-8. The way through text takes half the time: it draws on Buffer's pool. */
export const sha256 = (data: Uint8Array | string): Uint8Array =>
  Buffer.from(hash('sha256', data, 'binary'), 'binary');

export const sha256Hex = (data: Uint8Array | string): string => hash('sha256', data);

const asBuffer = (bytes: Uint8Array) => (Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes));

export const toBase64 = (bytes: Uint8Array): string => asBuffer(bytes).toString('base64');

export const toHex = (bytes: Uint8Array): string => asBuffer(bytes).toString('hex');

export function verifyEd25519(
  signature: Uint8Array,
  message: Uint8Array,
  publicKey: Uint8Array,
): boolean {
  const jwk = { kty: 'OKP', crv: 'Ed25519', x: asBuffer(publicKey).toString('base64url') };
  return verify(null, message, createPublicKey({ key: jwk, format: 'jwk' }), signature);
}
