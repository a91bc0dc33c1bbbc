import { z } from 'zod';
import { chainSettings } from './settings/chain.js';
import { checkSettings } from './settings/checks.js';
import { repidSettings } from './settings/repid.js';
import { serverSettings } from './settings/server.js';
import { CLIENT_VARIABLES } from './settings/client.js';
import { PREFIX, strayAmong, type StrayVariable } from './settings/stray.js';
import { modelSettings } from './settings/models.js';
import { webhookSettings } from './settings/webhooks.js';
import { StartupError } from './startup-error.js';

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

export interface Variable {
  name: string;
  description: string | undefined;
  /** Its value when it is unset, if it has one. */
  byDefault?: unknown;
}

function defaultOf(schema: z.core.$ZodType): unknown {
  if (schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault)
    return schema.def.defaultValue;
  return schema instanceof z.ZodPipe ? defaultOf(schema.in) : undefined;
}

export const SERVER_VARIABLES: Variable[] = Object.entries(settings.shape).map(
  ([setting, schema]) => ({
    name: variableOf(setting),
    description: schema.description,
    byDefault: defaultOf(schema),
  }),
);

export const COMMAND_VARIABLES: Variable[] = Object.entries(CLIENT_VARIABLES).map(
  ([name, description]) => ({ name: PREFIX + name, description }),
);

export function strayVariables(env: NodeJS.ProcessEnv): StrayVariable[] {
  const known = [...SERVER_VARIABLES, ...COMMAND_VARIABLES];
  return strayAmong(
    env,
    known.map(({ name }) => name.slice(PREFIX.length)),
  );
}

export const describeStray = ({ name, suggestion }: StrayVariable) =>
  `${name} is not a setting. Did you mean ${suggestion}? Rename or unset it.`;

/** A value is trimmed, as a file with CRLF endings leaves a CR on it. An empty one counts as unset. */
export function readConfig(env: NodeJS.ProcessEnv): Config {
  const typos = strayVariables(env).filter(({ isTypo }) => isTypo);
  if (typos.length > 0) throw new StartupError(typos.map(describeStray).join(' '));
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
