import type { Structure } from '#schemas';
import { wordsOf } from '../text/words.js';

const MAX_PARTS = 4;
const DENIAL = /\b(?:not|no|never|cannot|none|neither|without|myth|false|untrue)\b|n['’]t\b/gi;
const FUTURE = /\b(?:will|shall|won['’]t|going to)\b/;

const denies = (text: string) => (text.match(DENIAL) ?? []).length % 2 === 1;
const numbersIn = (text: string) => wordsOf(text).filter((word) => /\d/.test(word));

/** Whether a restatement still asserts what was asked, as far as its negations and numbers show. */
function isFaithful(original: string, restated: string): boolean {
  const kept = numbersIn(restated);
  const keepsNumbers = numbersIn(original).every((number) => kept.includes(number));
  return /\S/.test(restated) && denies(original) === denies(restated) && keepsNumbers;
}

/**
 * What is trusted of a model's reading of a claim. Judges always see the original, so a restatement
 * can misdirect a search but never change the question.
 */
export function intakeOf(original: string, structure: Structure) {
  const faithful = isFaithful(original, structure.claim);
  const claim = faithful ? structure.claim : original;
  const some = (texts: string[]) => [...new Set(texts.filter((text) => /\S/.test(text)))];
  const subClaims = faithful ? some(structure.subClaims).slice(0, MAX_PARTS) : [];
  const type = FUTURE.test(original) ? 'predictive' : structure.type;
  return {
    claim,
    type,
    settleable: structure.checkable && type !== 'predictive' && type !== 'opinion',
    entities: some(structure.entities).slice(0, MAX_PARTS),
    subClaims: subClaims.length > 1 ? subClaims : [],
    queries: some([...structure.queries, claim]).slice(0, 3),
  };
}
