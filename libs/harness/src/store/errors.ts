export const EXIT = { failed: 1, usage: 2, notChecked: 3, ask: 4, denied: 5 } as const;

/** A refusal or failure that one line explains. */
export class HarnessError extends Error {
  override readonly name = 'HarnessError';

  constructor(
    message: string,
    readonly exitCode: number = EXIT.failed,
  ) {
    super(message);
  }
}

export const badInput = (message: string) => new HarnessError(message, EXIT.usage);

export const messageOf = (error: unknown) =>
  error instanceof Error ? error.message : String(error);

/** What `read` gives, or undefined if its file is not there. */
export function ifPresent<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}

export function demandText(text: string, what: string, maxLength: number): void {
  if (!/\S/.test(text)) throw badInput(`${what} is blank`);
  if (!text.isWellFormed()) throw badInput(`${what} holds half of a surrogate pair`);
  if (text.length > maxLength)
    throw badInput(`${what} is longer than the limit of ${maxLength} characters`);
}

export const NAME = /^[A-Za-z][\w.:-]{0,63}$/;

export function demandName(name: string, what: string): void {
  if (!NAME.test(name))
    throw badInput(`${what} must be a letter and then up to 63 letters, digits or _ . : -`);
}
