import { resolve } from 'node:path';
import { z } from 'zod';
import { url, wholeNumber } from './kinds.js';

export const serverSettings = {
  port: wholeNumber('must be a port number from 0 to 65535', 65_535).default(4020),
  host: z.string().default('127.0.0.1'),
  publicUrl: url(/^https?$/, 'https://ledger.example.com')
    .transform((value) => value.replace(/\/+$/, ''))
    .optional(),
  dataDir: z
    .string()
    .default('.counterfoil')
    .transform((path) => resolve(path)),
  adminKey: z.string().min(32, 'must be 32 characters or more').optional(),
  // Not checked as a URL: Postgres allows forms, such as an empty host, that URL parsers refuse.
  databaseUrl: z
    .string()
    .regex(/^postgres(ql)?:\/\//i, 'must be a URL such as postgres://user:password@host/database')
    .optional(),
  redisUrl: url(/^rediss?$/, 'redis://host:6379').optional(),
  signingKey: z.string().optional(),
  rateLimit: wholeNumber('must be a whole number of requests a minute, or 0 for none').default(
    1200,
  ),
  anchorSeconds: wholeNumber('must be a whole number of seconds, or 0 for no anchors').default(600),
  allowPrivateUrls: z.stringbool('must be true or false').default(false),
  trustedProxies: z.string().optional(),
  logLevel: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['debug', 'info', 'warn', 'error', 'silent']))
    .default('info'),
};
