import { closest, distance } from 'fastest-levenshtein';

export const PREFIX = 'COUNTERFOIL_';

export interface StrayVariable {
  name: string;
  suggestion: string;
  /** So like a setting that to ignore it would be to run with the wrong one. */
  isTypo: boolean;
}

/** Tests' own switches, and what Kubernetes sets in every pod for a service named counterfoil. */
const NOT_SETTINGS = /^TEST_|(^|_)(SERVICE_(HOST|PORT)|PORT_\d+_(TCP|UDP))(_|$)/;

const lettersOf = (name: string) => Array.from(name.replaceAll('_', ''));

/** DB_URL for DATABASE_URL, or REDIS for REDIS_URL. */
const abbreviates = (short: string, long: string) =>
  short.length >= 5 && new RegExp(`^${lettersOf(short).join('.*')}`).test(long);

function resembles(given: string, known: string): boolean {
  const isShuffled = lettersOf(given).sort().join() === lettersOf(known).sort().join();
  const isLonger = known.length >= 8 && given.startsWith(known);
  const isNear = distance(given, known) <= (known.length >= 7 ? 2 : 1);
  return isNear || isShuffled || isLonger || abbreviates(given, known);
}

/** The variables that are set, look like ours and are not. `known` names come without the prefix. */
export function strayAmong(env: NodeJS.ProcessEnv, known: string[]): StrayVariable[] {
  const names = known.map((each) => PREFIX + each);
  return Object.entries(env).flatMap(([name, value]) => {
    const spelt = name.toUpperCase().replace(/^\W+/, '').replace(/\W+/g, '_');
    const given = spelt.slice(PREFIX.length);
    if (names.includes(name) || !value?.trim() || NOT_SETTINGS.test(given)) return [];
    if (!spelt.startsWith(PREFIX)) {
      const suggestion = closest(spelt, names);
      return distance(spelt, suggestion) <= 2 ? { name, suggestion, isTypo: true } : [];
    }
    const alike = known.filter((each) => resembles(given, each));
    const isTypo = alike.length > 0;
    return { name, suggestion: PREFIX + closest(given, isTypo ? alike : known), isTypo };
  });
}
