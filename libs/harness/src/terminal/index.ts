import { HarnessError } from '../store/index.js';

export const atTerminal = () => process.stdin.isTTY && process.stderr.isTTY;

/** What a person types in answer. Ending the input answers nothing. */
export async function askPerson(question: string): Promise<string> {
  const { createInterface } = await import('node:readline');
  const terminal = createInterface({ input: process.stdin, terminal: false });
  process.stderr.write(question);
  try {
    for await (const line of terminal) return line.trim();
    return '';
  } finally {
    terminal.close();
  }
}

/** Goes on only if a person at a terminal, having been shown the lines, types the word. */
export async function confirmAtTerminal(act: string, shown: string[], word: string): Promise<void> {
  if (!atTerminal()) throw new HarnessError(`only a person at a terminal can ${act}`);
  const answer = await askPerson(`${shown.join('\n')}\nType ${word} to ${act}: `);
  if (answer.toLowerCase() !== word) throw new HarnessError('nothing was changed');
}
