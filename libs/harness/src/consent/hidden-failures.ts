// A shell's exit code is its last part's, so `sh ./lint.sh; sh ./test.sh` passes when the lint fails.
import { GRAMMAR, readCommand, type Part } from './grammar.js';

/** The file descriptor on which a watched part writes what became of it. */
export const REPORTS_FD = 3;

/** Whether the command can go on to exit 0 after this part fails, with no `||` to say that it may. */
function canBeHidden({ words: [program = ''], then }: Part, later: Part[]): boolean {
  if (GRAMMAR.inert.includes(program)) return false;
  const ending = [then, ...later.map((part) => part.then)].find((op) => op === ';' || op === '||');
  return then === '|' || ending === ';';
}

/**
 * The same command, in which each such part also reports its failure. It runs the same programs with the
 * same words, which the grammar keeps free of all that needs quoting.
 */
export function withFailuresReported(command: string): string {
  const reading = readCommand(command);
  const parts = reading.ok ? reading.parts : [];
  const watched = parts.map((part, at) => canBeHidden(part, parts.slice(at + 1)));
  if (!watched.includes(true)) return command;
  return parts
    .map(({ words, then = '' }, at) => {
      const run = `${words.join(' ')} ${REPORTS_FD}>&-`;
      const report = `set -- $?; echo "part ${at + 1} exited $1" >&${REPORTS_FD}; (exit "$1")`;
      return `${watched[at] ? `{ ${run} || { ${report}; }; }` : run} ${then}`;
    })
    .join(' ');
}
