import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { exportBundle, importBundle } from '#harness/carry';
import { OWNER_ONLY, Store } from '#harness/store';
import { readText } from '../input.js';
import { print, UsageError, type JsonOption } from '../output.js';

type Options = JsonOption & { force?: boolean };

export function exportTo(options: Options, file: string): void {
  if (existsSync(file) && !options.force)
    throw new UsageError(`${file} exists: --force replaces it`);
  const { text, counts } = exportBundle(Store.fromEnvironment());
  // Made anew, since a file that is overwritten keeps its readers.
  rmSync(file, { force: true });
  writeFileSync(file, text, { mode: OWNER_ONLY, flag: 'wx', flush: true });
  print(options, { file, ...counts }, [
    `Wrote ${file}: ${counts.sections} profile sections, ${counts.lessons} lessons, ${counts.notes} notes.`,
    `Left behind: consent, the agent's key, the logs, and ${counts.notesLeftBehind} notes for do_not_send.`,
  ]);
}

export async function importFrom(options: Options, file: string): Promise<void> {
  const added = await importBundle(
    Store.fromEnvironment(),
    await readText(file),
    options.force === true,
  );
  print(options, added, [
    `Added ${added.sections} profile sections, ${added.lessons} lessons, ${added.notes} notes${added.policy ? ' and the policy' : ''}.`,
    ...(added.kept.length > 0
      ? [`Kept this store's own ${added.kept.join(', ')}: --force replaces them.`]
      : []),
    'No command has consent from this file.',
  ]);
}
