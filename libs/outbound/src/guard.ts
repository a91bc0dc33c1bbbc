import { isIP, type LookupFunction } from 'node:net';
import type { Dispatcher } from 'undici';
import { isPublicAddress } from './addresses.js';
import { PrivateAddressError, UnusableUrlError } from './errors.js';
import { lookUpInDns, lookUpInSystem, type Lookup } from './names.js';

/** How names become addresses, and which of those may be reached. */
export interface Reach {
  lookUp: Lookup;
  allows: (address: string) => boolean;
}

const PUBLIC: Reach = { lookUp: lookUpInDns, allows: isPublicAddress };
const ANYWHERE: Reach = { lookUp: lookUpInSystem, allows: () => true };

export const reachOf = (allowPrivate: boolean): Reach => (allowPrivate ? ANYWHERE : PUBLIC);

export function webUrl(text: string | URL): URL {
  if (!URL.canParse(String(text))) throw new UnusableUrlError('the address is not a URL');
  const url = new URL(text);
  if (url.protocol !== 'http:' && url.protocol !== 'https:') {
    throw new UnusableUrlError(`the URL must be http or https, not ${url.protocol.slice(0, -1)}`);
  }
  if (url.username || url.password) {
    throw new UnusableUrlError('the URL must not hold a user name or password');
  }
  return url;
}

/**
 * Refuses a URL early, when it is first given. A name that does not resolve yet passes: this is a
 * courtesy, and the guard that counts is the one that `outboundFetch` applies to each connection.
 */
export async function assertPublicUrl(
  url: string | URL,
  { allowPrivate }: { allowPrivate: boolean },
): Promise<void> {
  const { hostname } = webUrl(url);
  if (allowPrivate) return;
  const found = await lookUpInDns(hostname.replace(/^\[|\]$/g, '')).catch(() => []);
  if (!found.every(({ address }) => isPublicAddress(address))) {
    throw new PrivateAddressError(hostname);
  }
}

/**
 * A connection pool that reaches only what the rule allows. The rule sees the very addresses that
 * the socket will use, so neither a redirect nor a name that changes its answer gets past it.
 */
export async function guardedPool({ lookUp, allows }: Reach): Promise<Dispatcher> {
  const { Agent, buildConnector } = await import('undici');

  const guardedLookup: LookupFunction = (hostname, _options, done) => {
    lookUp(hostname).then(
      (found) => {
        if (found.every(({ address }) => allows(address))) done(null, found);
        else done(new PrivateAddressError(hostname), []);
      },
      (error: unknown) => {
        done(error as Error, []);
      },
    );
  };
  // With `autoSelectFamily` the socket always asks the lookup for a list.
  const connect = buildConnector({ lookup: guardedLookup, autoSelectFamily: true });

  return new Agent({
    // Each request has one deadline of its own.
    headersTimeout: 0,
    bodyTimeout: 0,
    connect(options, done) {
      // A socket does no lookup for an address that is written out.
      if (isIP(options.hostname) && !allows(options.hostname)) {
        done(new PrivateAddressError(options.hostname), null);
      } else connect(options, done);
    },
  });
}
