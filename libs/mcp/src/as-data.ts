import { screenForInstructions } from '#screen';

/** A model's context is small, and one record may hold megabytes. */
const MAX_TEXT_CHARACTERS = 8000;
const MAX_ANSWER_CHARACTERS = 100_000;

export const WITHHELD = '[withheld]';

export interface Screening {
  /** Text that reads as instructions. Only its place and the rules that it met are told. */
  withheld: { path: string; rules: string[] }[];
  /** What was cut to fit. */
  shortened: string[];
}

/** A key is the outsider's text too, so a path repeats only those that are plain words. */
const stepOf = (key: string, place: number) => (/^\w{1,40}$/.test(key) ? `.${key}` : `.#${place}`);

/** Marks a value as data from outside, and takes out any text in it that reads as instructions. */
export function asData(value: object): { untrusted_data: unknown; screening: Screening } {
  const screening: Screening = { withheld: [], shortened: [] };
  let room = MAX_ANSWER_CHARACTERS;
  const counted = <Part>(part: Part): Part => {
    room -= JSON.stringify(part).length + 1;
    return part;
  };

  function textOf(text: string, path: string): string {
    const shown = text.slice(0, MAX_TEXT_CHARACTERS).toWellFormed();
    const rules = screenForInstructions(shown).map(({ rule }) => rule);
    if (rules.length > 0) screening.withheld.push(counted({ path, rules }));
    else if (shown.length < text.length) screening.shortened.push(counted(path));
    return counted(rules.length > 0 ? WITHHELD : shown);
  }

  function visit(member: unknown, path: string): unknown {
    if (typeof member === 'string') return textOf(member, path);
    if (typeof member !== 'object' || member === null) return counted(member);
    const isList = Array.isArray(member);
    const kept = counted<[string, unknown][]>([]);
    for (const [place, [key, each]] of Object.entries(member).entries()) {
      if (each === undefined) continue;
      // The top level is ours, and holds what must never be cut, such as a verdict or a cursor.
      if (room < 0 && path !== '') {
        screening.shortened.push(path);
        break;
      }
      if (isList) kept.push([key, visit(each, `${path}[${key}]`)]);
      else if (textOf(key, `${path}.#${place}`) === key)
        kept.push([key, visit(each, path + stepOf(key, place))]);
    }
    return isList ? kept.map(([, each]) => each) : Object.fromEntries(kept);
  }

  return { untrusted_data: visit(value, ''), screening };
}
