import { resolve } from 'node:path';
import { z } from 'zod';
import { url, wholeNumber } from './kinds.js';

const proxy = z.union([
  z.ipv4(),
  z.ipv6(),
  z.cidrv4(),
  z.cidrv6(),
  z.enum(['loopback', 'linklocal', 'uniquelocal']),
]);

export const serverSettings = {
  port: wholeNumber('must be a port number from 0 to 65535', 65_535)
    .default(4020)
    .describe('The port to listen on. 0 picks a free one.'),
  host: z.string().default('127.0.0.1').describe('The address to listen on.'),
  tlsCert: z
    .string()
    .optional()
    .describe(
      'The path of a PEM certificate chain. With it and its key, the server speaks HTTPS only.',
    ),
  tlsKey: z.string().optional().describe("The path of that certificate's private key, in PEM."),
  publicUrl: url(/^https?$/, 'https://ledger.example.com')
    .transform((value) => value.replace(/\/+$/, ''))
    .optional()
    .describe(
      'Used in links, also those that go on chain. Set before the first start, it names the log. Unset, it is the address listened on.',
    ),
  dataDir: z
    .string()
    .default('.counterfoil')
    .transform((path) => resolve(path))
    .describe('Holds keys, the newest checkpoint, the embedded database and the local chain.'),
  adminKey: z
    .string()
    .min(32, 'must be 32 characters or more')
    .optional()
    .describe(
      'Any 32 characters or more. Unset, one is generated and shown once. While this is set, the generated one does not work.',
    ),
  // Not checked as a URL: Postgres allows forms, such as an empty host, that URL parsers refuse.
  databaseUrl: z
    .string()
    .regex(/^postgres(ql)?:\/\//i, 'must be a URL such as postgres://user:password@host/database')
    .optional()
    .describe('Postgres 15 or later, with encoding UTF8. Unset, the database is embedded.'),
  redisUrl: url(/^rediss?$/, 'redis://host:6379')
    .optional()
    .describe('Redis for the job queue. Unset, the queue is kept in the database.'),
  signingKey: z
    .string()
    .optional()
    .describe(
      'One or more keys from `counterfoil new-key`, oldest first, with commas between. Unset, one is generated into the data folder.',
    ),
  rateLimit: wholeNumber('must be a whole number of requests a minute, or 0 for none')
    .default(1200)
    .describe(
      'Requests a minute for each key or address, on each node. 0 is none. The admin key, health checks and tiles have none.',
    ),
  anchorSeconds: wholeNumber('must be a whole number of seconds, or 0 for no anchors')
    .default(600)
    .describe('How long a record waits before a checkpoint is put on chain. 0 is never.'),
  allowPrivateUrls: z
    .stringbool('must be true or false')
    .default(false)
    .describe('Whether URLs that callers supply may reach private and loopback addresses.'),
  trustedProxies: z
    .string()
    .refine(
      (list) => list.split(',').every((each) => proxy.safeParse(each.trim()).success),
      'must be addresses or ranges with commas between, such as 10.0.0.1,192.168.0.0/16',
    )
    .optional()
    .describe('Addresses or ranges, with commas between, whose `X-Forwarded-For` is believed.'),
  logLevel: z
    .string()
    .toLowerCase()
    .pipe(
      z.enum(
        ['debug', 'info', 'warn', 'error', 'silent'],
        'must be debug, info, warn, error or silent',
      ),
    )
    .default('info')
    .describe(
      '`debug`, `info`, `warn`, `error` or `silent`. `debug` adds a line for each request.',
    ),
};
