import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { VERSION } from '#version';
import { badInput, OWNER_ONLY } from '../store/index.js';
import { PLUGIN, type GuardCommand } from './plugin.js';

const MANIFEST = 'openclaw.plugin.json';

const json = (value: object) => `${JSON.stringify(value, null, 2)}\n`;

const holdsOurPlugin = (folder: string) =>
  existsSync(join(folder, MANIFEST)) &&
  readFileSync(join(folder, MANIFEST), 'utf8').includes(`"${PLUGIN.id}"`);

/** Writes a folder that `openclaw plugins install --link` takes. */
export function writePlugin(folder: string, command: GuardCommand): string {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (readdirSync(folder).length > 0 && !holdsOurPlugin(folder))
    throw badInput(`${folder} holds other files: name a new folder`);
  const files = {
    'package.json': json({
      name: PLUGIN.id,
      version: VERSION,
      type: 'module',
      openclaw: { extensions: ['./index.js'] },
    }),
    [MANIFEST]: json({
      ...PLUGIN,
      activation: { onStartup: true },
      configSchema: { type: 'object', additionalProperties: false },
    }),
    'plugin.js': readFileSync(new URL('plugin.js', import.meta.url)),
    'index.js': `import { pluginFor } from './plugin.js';\n\nexport default pluginFor(${JSON.stringify(command, null, 2)});\n`,
  };
  for (const [name, data] of Object.entries(files))
    writeFileSync(join(folder, name), data, { mode: OWNER_ONLY });
  return PLUGIN.id;
}
