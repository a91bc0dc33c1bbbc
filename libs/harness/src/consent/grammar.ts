// The commands that a person can be asked to agree to: those that a shell runs just as they read.

export const GRAMMAR = {
  interpreters: ['sh', 'bash', 'dash', 'python', 'python3', 'node'],
  inert: ['echo', 'true'],
  maxBytes: 1024,
  maxWordsInPart: 64,
};

export interface Part {
  /** As the program receives them, without their quotes. */
  words: string[];
  /** The operator after the part. The last has none. */
  then?: string;
}

export interface Refusal {
  ok: false;
  word: string;
  fault: string;
  remedy: string;
}

export type Reading = { ok: true; parts: Part[] } | Refusal;

const IN_A_SCRIPT = 'put the command in a script, and name that: sh ./check.sh';
const OPERATOR = /(&&|\|\||[;|])/;
const WORD = /^(['"]?)([\w.,:=+@/-]+)\1$/;

const refuse = (word: string, fault: string, remedy = IN_A_SCRIPT): Refusal => ({
  ok: false,
  word,
  fault,
  remedy,
});

const unquoted = (word: string) => WORD.exec(word)?.[2] ?? word;

const escaped = (text: string) =>
  text.replace(/[^ -~]/gu, (char) => `\\u{${(char.codePointAt(0) ?? 0).toString(16)}}`);

function faultOfBytes(command: string): Refusal | undefined {
  if (command.length > GRAMMAR.maxBytes) {
    const start = `${escaped(command.slice(0, 20))}...`;
    return refuse(start, `starts a command of more than ${GRAMMAR.maxBytes} bytes`);
  }
  const word = command.split(' ').find((each) => /[^ -~]/.test(each));
  if (word === undefined) return undefined;
  return refuse(
    escaped(word),
    'holds a character outside printable ASCII, which a terminal may not show as it is',
    'type the command again in plain characters, and rename any file whose name needs others',
  );
}

function faultOfWord(word: string): Refusal | undefined {
  if (!WORD.test(word)) {
    return refuse(
      word,
      'is not made only of letters, digits and _ . , : = + @ / - (bare, or in one pair of quotes)',
    );
  }
  if (!unquoted(word).split('/').includes('..')) return undefined;
  return refuse(word, 'reaches through ..', "write the path from the tree's root, without ..");
}

function faultOfScript(interpreter: string, word: string | undefined): Refusal | undefined {
  if (word === undefined)
    return refuse(interpreter, 'has no script to run', `name one: ${interpreter} ./script`);
  const script = unquoted(word);
  if (/^[-+]/.test(script)) return refuse(word, 'is an option where the script belongs');
  if (!script.includes('/')) {
    const remedy = `write ${interpreter} ./${script}`;
    return refuse(word, 'has no /, so it could be looked up outside the tree', remedy);
  }
  if (!/^\/(?:\.?\/)*(?:dev|proc)(?:\/|$)/i.test(script)) return undefined;
  return refuse(word, 'is under /dev or /proc, so it is no script file');
}

function faultOfCd(operands: string[], isFirst: boolean, then?: string): Refusal | undefined {
  const remedy = 'begin the command with cd FOLDER && for one folder within the tree';
  const [folder, extra] = operands;
  if (folder === undefined) return refuse('cd', 'has no folder', remedy);
  if (/^[-+]/.test(unquoted(folder))) return refuse(folder, 'is an option, not a folder', remedy);
  if (unquoted(folder).startsWith('/')) return refuse(folder, 'is an absolute path', remedy);
  if (extra !== undefined) return refuse(extra, 'is a second operand of cd', remedy);
  if (!isFirst) return refuse('cd', 'is not the first part of the command', remedy);
  return then === '&&' ? undefined : refuse('cd', 'is not followed by &&', remedy);
}

function faultOfProgram(program: string): Refusal {
  if (/^\w+\+?=/.test(program)) return refuse(program, 'sets a variable, which a script may do');
  if (program.includes('/')) {
    return refuse(
      program,
      'is a path, and a path is not a program',
      `if it is a script, put the interpreter that its first line names in front, as in sh ./run.sh; otherwise ${IN_A_SCRIPT}`,
    );
  }
  const known = [...GRAMMAR.interpreters, 'cd', ...GRAMMAR.inert].join(', ');
  return refuse(program, `is none of ${known}, so PATH would decide what it runs`);
}

function faultOfPart({ words, then }: Part, before: Part | undefined): Refusal | undefined {
  const [program, ...rest] = words;
  if (program === undefined) {
    const operator = then ?? before?.then;
    if (operator === undefined) return refuse('', 'is an empty command', 'give a command');
    return refuse(operator, 'lacks a command on one side', 'take it out');
  }
  const surplus = words[GRAMMAR.maxWordsInPart];
  if (surplus !== undefined)
    return refuse(surplus, `is past the limit of ${GRAMMAR.maxWordsInPart} words in a part`);
  const misspelt = words.map(faultOfWord).find(Boolean);
  if (misspelt) return misspelt;
  if (GRAMMAR.interpreters.includes(program)) return faultOfScript(program, rest[0]);
  if (program === 'cd') return faultOfCd(rest, before === undefined, then);
  return GRAMMAR.inert.includes(program) ? undefined : faultOfProgram(program);
}

/** Reads a command from its text alone. It never looks at a file. */
export function readCommand(command: string): Reading {
  const unreadable = faultOfBytes(command);
  if (unreadable) return unreadable;
  // Quotes hold neither spaces nor operators, so splitting need not know of them.
  const pieces = command.split(OPERATOR);
  const parts: Part[] = [];
  for (let at = 0; at < pieces.length; at += 2)
    parts.push({ words: pieces[at]?.split(' ').filter(Boolean) ?? [], then: pieces[at + 1] });
  const refusal = parts.map((part, at) => faultOfPart(part, parts[at - 1])).find(Boolean);
  if (refusal) return refusal;
  return {
    ok: true,
    parts: parts.map(({ words, then }) => ({ words: words.map(unquoted), then })),
  };
}

export const explainRefusal = ({ word, fault, remedy }: Refusal) =>
  `the command is refused: \`${word}\` ${fault}. Remedy: ${remedy}`;
