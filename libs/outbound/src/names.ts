import type { LookupAddress } from 'node:dns';
import { lookup, Resolver } from 'node:dns/promises';
import { isIP } from 'node:net';

export type Lookup = (hostname: string) => Promise<LookupAddress[]>;

export const nameServers = new Resolver({ timeout: 2000, tries: 2 });

/**
 * Asks the name servers from the event loop. The system's lookup runs on two threads that the whole
 * process shares, so a stranger whose name never resolves could stall every other connection.
 */
export const lookUpInDns: Lookup = async (hostname) => {
  if (isIP(hostname)) return [{ address: hostname, family: isIP(hostname) }];
  // RFC 6761 keeps these names out of DNS.
  if (/(^|\.)localhost\.?$/.test(hostname)) return [{ address: '127.0.0.1', family: 4 }];
  const [v4, v6] = [nameServers.resolve4(hostname), nameServers.resolve6(hostname)];
  const found = (await Promise.all([v4.catch(() => []), v6.catch(() => [])])).flat();
  // With no address at all, the IPv4 question's failure is the one to tell.
  if (found.length === 0) await v4;
  return found.map((address) => ({ address, family: isIP(address) }));
};

const underWay = new Map<string, Promise<LookupAddress[]>>();

/** Private names need the hosts file and search domains. A name that hangs holds one thread at most. */
export const lookUpInSystem: Lookup = (hostname) => {
  const found =
    underWay.get(hostname) ??
    lookup(hostname, { all: true }).finally(() => underWay.delete(hostname));
  underWay.set(hostname, found);
  return found;
};
