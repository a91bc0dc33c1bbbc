import { setTimeout as sleep } from 'node:timers/promises';
import type { z } from 'zod';
import type { ReadFailure } from '#schemas';

const DEADLINE_MS = 15_000;
const MAX_REDIRECTS = 3;
const MAX_PAUSE_MS = 2000;
const PAUSE_AFTER_ERROR_MS = 250;
/** What GitHub asks for when it names no time. */
const DEFAULT_REST_MS = 60_000;
const MAX_REST_MS = 24 * 3600_000;
const MAX_REFUSALS = 5;
const REDIRECTS = [301, 302, 307, 308];

export interface GithubAccess {
  apiUrl: string;
  token?: string;
  /** Whose private runs the token may show this caller: `owner/name`, `owner/*`, or all. */
  privateRepositories: string[] | 'all';
  /** For all the requests of one check together. */
  deadlineMs?: number;
}

export const failed = (reply: object): reply is ReadFailure => 'failure' in reply;

/**
 * Each API's unbroken run of rate-limit refusals. GitHub may ban a client that goes on asking, so
 * after a few this process waits for the time that the last one named.
 */
const refusals = new Map<string, { count: number; retryAt: string }>();

/** The requests of one check. Every way in which they can go wrong comes back as a value. */
export class Github {
  private readonly deadline: AbortSignal;
  private tokenRejected = false;

  constructor(private readonly access: GithubAccess) {
    this.deadline = AbortSignal.timeout(access.deadlineMs ?? DEADLINE_MS);
  }

  get sendsToken(): boolean {
    return this.access.token !== undefined && !this.tokenRejected;
  }

  /** Asks a second time if the first failure may be over in a moment. */
  async get<Reply extends object>(path: string, shape: z.ZodType<Reply>) {
    const first = await this.ask(path, shape);
    const pauseMs = failed(first) ? pauseAfter(first) : Infinity;
    if (pauseMs > MAX_PAUSE_MS) return first;
    await sleep(Math.max(0, pauseMs));
    return this.ask(path, shape);
  }

  private async ask<Reply>(path: string, shape: z.ZodType<Reply>): Promise<Reply | ReadFailure> {
    const { apiUrl } = this.access;
    const { count = 0, retryAt = '' } = refusals.get(apiUrl) ?? {};
    if (count >= MAX_REFUSALS && Date.parse(retryAt) > Date.now())
      return { failure: 'rate_limited', retryAt };
    try {
      const response = await this.follow(new URL(apiUrl.replace(/\/+$/, '') + path));
      const body = await response.text();
      const failure = failureOf(response, body);
      // A rejected token says nothing of the limit on the requests that follow without it.
      if (response.status !== 401) tally(apiUrl, failure);
      if (response.status === 200) return shape.safeParse(JSON.parse(body)).data ?? UNREADABLE;
      if (response.status === 401 && this.sendsToken) {
        this.tokenRejected = true;
        return await this.ask(path, shape);
      }
      // Without its token, a private run looks like none at all.
      const hidden = this.tokenRejected && failure.failure === 'not_found';
      return hidden ? { failure: 'token_rejected' } : failure;
    } catch (error) {
      if (error instanceof SyntaxError) return UNREADABLE;
      return { failure: this.deadline.aborted ? 'timed_out' : 'unreachable' };
    }
  }

  /** A renamed repository redirects. No other origin is asked, or shown the token. */
  private async follow(url: URL, redirects = 0): Promise<Response> {
    const response = await fetch(url, {
      redirect: 'manual',
      signal: this.deadline,
      headers: {
        accept: 'application/vnd.github+json',
        'user-agent': 'counterfoil',
        ...(this.sendsToken && { authorization: `Bearer ${this.access.token ?? ''}` }),
      },
    });
    const location = REDIRECTS.includes(response.status) && response.headers.get('location');
    const next = location ? URL.parse(location, url.href) : null;
    if (next?.origin !== url.origin || redirects === MAX_REDIRECTS) return response;
    await response.body?.cancel();
    return this.follow(next, redirects + 1);
  }
}

const UNREADABLE: ReadFailure = { failure: 'unreadable_reply' };

function tally(apiUrl: string, { retryAt }: ReadFailure): void {
  if (retryAt) refusals.set(apiUrl, { count: (refusals.get(apiUrl)?.count ?? 0) + 1, retryAt });
  else refusals.delete(apiUrl);
}

function pauseAfter({ failure, retryAt }: ReadFailure): number {
  if (retryAt) return Date.parse(retryAt) - Date.now();
  return failure === 'server_error' || failure === 'unreachable' ? PAUSE_AFTER_ERROR_MS : Infinity;
}

function failureOf({ status, headers }: Response, body: string): ReadFailure {
  const spent = headers.get('x-ratelimit-remaining') === '0';
  const limited = spent || headers.has('retry-after') || /rate limit/i.test(body);
  if (status === 429 || (status === 403 && limited)) {
    const now = Date.now();
    const inMs = (header: string) => 1000 * Number(headers.get(header) ?? NaN);
    const named = [inMs('retry-after'), spent ? inMs('x-ratelimit-reset') - now : NaN];
    const restMs = named.find((ms) => Math.abs(ms) < MAX_REST_MS) ?? DEFAULT_REST_MS;
    return { failure: 'rate_limited', retryAt: new Date(now + restMs).toISOString() };
  }
  if (status >= 500) return { failure: 'server_error' };
  if (status === 404 || status === 410) return { failure: 'not_found' };
  if (status === 401) return { failure: 'token_rejected' };
  if (status >= 400) return { failure: 'forbidden' };
  return REDIRECTS.includes(status) ? { failure: 'redirected' } : UNREADABLE;
}
