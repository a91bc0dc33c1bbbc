import type { Command } from 'commander';

/** Adds a command that takes `--json`. */
export type AddCommand = (name: string, description: string) => Command;

export interface JsonOption {
  json?: boolean;
}

/** 2 is left for a usage error. */
export const VERDICT_EXIT_CODES = { SUPPORTED: 0, CONTRADICTED: 1, NOT_CHECKED: 3 };

/** A mistake in how the command was called. It exits 2. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
}

/** A failure that one line explains. It exits 1. */
export class CommandError extends Error {
  override readonly name = 'CommandError';
}

/** Text from a file or a server must not be able to steer the terminal, or to pass for a line of ours. */
export const plain = (text: string) =>
  text.replace(
    /[\p{Cc}\u2028-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu,
    (char) => `\\u${(char.codePointAt(0) ?? 0).toString(16).padStart(4, '0')}`,
  );

/** Prints one line of JSON with `--json`, and otherwise the lines meant for a person. */
export function print({ json }: JsonOption, value: object, lines: string[]): void {
  process.stdout.write(`${json ? JSON.stringify(value) : lines.map(plain).join('\n')}\n`);
}
