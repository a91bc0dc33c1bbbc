import type { FastifyReply, FastifyRequest } from 'fastify';
import ipaddr from 'ipaddr.js';
import { LRUCache } from 'lru-cache';
import { Problem } from '../problem.js';

export const RATE_HEADERS = {
  limit: 'ratelimit-limit',
  remaining: 'ratelimit-remaining',
  reset: 'ratelimit-reset',
};

const WINDOW_MS = 60_000;

/** One IPv6 subscriber has a whole /64 to choose addresses from. */
export function networkOf(ip: string): string {
  if (!ip.includes(':') || !ipaddr.isValid(ip)) return ip;
  const address = ipaddr.process(ip);
  return address instanceof ipaddr.IPv6 ? address.parts.slice(0, 4).join(':') : String(address);
}

/** Counts each key's or address's requests in a minute. It is synchronous, as every write passes it. */
export class RateLimit {
  private readonly windows = new LRUCache<string, { endsAt: number; used: number }>({
    max: 100_000,
  });

  constructor(private readonly perMinute: number) {}

  /** Tells the caller what is left, and throws if nothing was. */
  spend(request: FastifyRequest, reply: FastifyReply): void {
    const { perMinute, windows } = this;
    const who = 'keyId' in request.caller ? request.caller.keyId : `at ${networkOf(request.ip)}`;
    const now = performance.now();
    let window = windows.get(who);
    if (!window || window.endsAt <= now)
      windows.set(who, (window = { endsAt: now + WINDOW_MS, used: 0 }));
    const seconds = Math.min(Math.ceil((window.endsAt - now) / 1000), WINDOW_MS / 1000);
    void reply
      .header(RATE_HEADERS.limit, perMinute)
      .header(RATE_HEADERS.remaining, Math.max(0, perMinute - ++window.used))
      .header(RATE_HEADERS.reset, seconds);
    if (window.used <= perMinute) return;
    const detail = `The rate limit of ${perMinute} requests a minute is used up.`;
    throw new Problem(429, 'rate_limited', detail, { headers: { 'retry-after': String(seconds) } });
  }
}
