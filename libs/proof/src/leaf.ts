import { sha256Hex } from '#primitives';
import { canonicalJson } from './canonical-json.js';

export const LEAF_FORMAT = 1;

/** The public, permanent part of a record. Its canonical JSON is one entry of the Merkle tree. */
export interface Leaf {
  v: typeof LEAF_FORMAT;
  id: string;
  /** The record's place in the log, from 0, so that a leaf which has been moved gives itself away. */
  index: number;
  type: string;
  at: string;
  stream: string;
  /** The record's place in its stream, from 1. */
  version: number;
  /** An agent's id, `operator`, `system` or `anonymous`. */
  actor: string;
  facts: object;
  commitment: string;
}

/** The private part. The salt keeps the commitment from confirming a guess at the value. */
export interface Content<Value = unknown> {
  salt: string;
  value: Value;
}

const NEEDS_NO_ESCAPE = /^[\w+./:=-]*$/;
const quoted = (text: string) => (NEEDS_NO_ESCAPE.test(text) ? `"${text}"` : canonicalJson(text));

/** The canonical text of some content, and the SHA-256 of it that its leaf holds. */
export function commitTo({ salt, value }: Content): { text: string; commitment: string } {
  const text = `{"salt":${quoted(salt)},"value":${canonicalJson(value)}}`;
  return { text, commitment: sha256Hex(text) };
}

export type UnplacedLeaf = Omit<Leaf, 'index' | 'version'>;

/** Does the costly part of a leaf's canonical text before its place is known, which is only at commit. */
export function prepareLeaf(leaf: UnplacedLeaf): (index: number, version: number) => string {
  const { actor, at, commitment, facts, id, stream, type, v } = leaf;
  // The members are in canonical order here, and only the facts have any depth to sort. Joining makes
  // one string where a template would leave thirty pieces for the garbage collector to move.
  const opening = [
    `{"actor":${quoted(actor)},"at":${quoted(at)},"commitment":${quoted(commitment)}`,
    `"facts":${canonicalJson(facts)},"id":${quoted(id)},"index":`,
  ].join();
  const middle = [
    `,"stream":${quoted(stream)}`,
    `"type":${quoted(type)},"v":${v},"version":`,
  ].join();
  return (index, version) => `${opening}${index}${middle}${version}}`;
}
