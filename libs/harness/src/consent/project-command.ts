import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { badInput, ifPresent, isRecord, messageOf } from '../store/index.js';

/** The command that a tree proposes for itself. `trust` and `check command` both read it here. */
export async function projectCommand(tree: string): Promise<string> {
  const file = join(tree, 'counterfoil.yaml');
  const bytes = ifPresent(() => readFileSync(file));
  if (!bytes) throw badInput(`give a command, or put one in ${file} as check: sh ./check.sh`);
  const { parse } = await import('yaml');
  const { legacyHookDecode } = await import('@exodus/bytes/encoding-lite.js');
  let project: unknown;
  try {
    project = parse(legacyHookDecode(bytes).replace(/\r\n?/g, '\n'), {
      schema: 'failsafe',
      logLevel: 'error',
    });
  } catch (error) {
    throw badInput(`${file}: ${messageOf(error).split('\n')[0] ?? ''}`);
  }
  if (!isRecord(project) || typeof project.check !== 'string')
    throw badInput(`${file} has no line such as check: sh ./check.sh`);
  // A block scalar ends in a newline.
  return project.check.replace(/\n$/, '');
}
