import { z } from 'zod';
import { chainSettings } from './settings/chain.js';
import { checkSettings } from './settings/checks.js';
import { repidSettings } from './settings/repid.js';
import { serverSettings } from './settings/server.js';
import { modelSettings } from './settings/models.js';
import { webhookSettings } from './settings/webhooks.js';
import { StartupError } from './startup-error.js';

const PREFIX = 'COUNTERFOIL_';

const settings = z.object({
  ...serverSettings,
  ...chainSettings,
  ...checkSettings,
  ...repidSettings,
  ...webhookSettings,
  ...modelSettings,
});

export type Config = z.infer<typeof settings>;

/** The token under which the configuration is injected. */
export const CONFIG = Symbol('Config');

const variableOf = (setting: PropertyKey | undefined) =>
  PREFIX + String(setting).replace(/[A-Z]/g, '_$&').toUpperCase();

/** A value is trimmed, as a file with CRLF endings leaves a CR on it. An empty one counts as unset. */
export function readConfig(env: NodeJS.ProcessEnv): Config {
  const given = Object.keys(settings.shape)
    .map((setting) => [setting, env[variableOf(setting)]?.trim()])
    .filter(([, value]) => value);
  const parsed = settings.safeParse(Object.fromEntries(given));
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(
    ({ path, message }) => `${variableOf(path[0])}: ${message}.`,
  );
  throw new StartupError(faults.join(' '));
}
