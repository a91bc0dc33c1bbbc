import { Bundle, InvalidConcept, rewrite } from '#concepts';
import { statementsOf } from './domain/claims.js';

/** An error cannot travel between processes, so a refusal goes as a value. */
const refusable =
  <Args extends unknown[], Value>(work: (...args: Args) => Value) =>
  (...args: Args): { value: Value } | { fault: string } => {
    try {
      return { value: work(...args) };
    } catch (error) {
      if (error instanceof InvalidConcept) return { fault: error.message };
      throw error;
    }
  };

function parse(path: string, base64: string) {
  const bytes = Buffer.from(base64, 'base64');
  return new Bundle(new Map([[path, { size: bytes.length, read: () => bytes }]])).parsed(path);
}

export const jobs = { parse, statementsOf: refusable(statementsOf), rewrite: refusable(rewrite) };
