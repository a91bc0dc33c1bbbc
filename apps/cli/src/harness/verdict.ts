import type { Run } from '#harness/consent';
import { EXIT, HarnessError, messageOf } from '#harness/store';

export const linesOfRun = ({ verdict, detail, command, tree }: Run) => [
  `${verdict}: ${detail}`,
  `  ${command}`,
  `  in ${tree}`,
];

/** Exit 1 says that a check failed, so what keeps one from running must exit otherwise. */
export function asNotChecked(error: unknown): never {
  if (error instanceof HarnessError && error.exitCode !== EXIT.failed) throw error;
  throw new HarnessError(messageOf(error), EXIT.notChecked);
}
