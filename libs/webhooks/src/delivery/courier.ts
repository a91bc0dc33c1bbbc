import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import { ContentAccess, type Proven } from '#ledger';
import { outboundPool } from '#outbound';
import { CONFIG, type Config } from '#platform';
import { mayCarryContent } from '../domain/endpoint.js';
import { eventOf, Notices } from '../notices.js';
import { Books } from './books.js';
import { anyUnserved, claim, due, LEASE_SECONDS, record, release, renew } from './lane-books.js';
import { Lane } from './lane.js';
import { post } from './post.js';
import { Targets, type Target } from './targets.js';

/** Open requests in all. Each lane has an equal share, so those that hang cannot take another's. */
const MAX_REQUESTS = 2048;
const MAX_LANES = 1024;
/** A lane with nothing to send is kept this long, and with it the window that it has earned. */
const LINGER_MS = 1000;
/** When every lane is taken, one that has had this long makes way. */
const TURN_MS = 10_000;
const RENEW_MS = (1000 * LEASE_SECONDS) / 4;
/** How long a stop waits for answers. What is still open then is sent again later. */
const GRACE_MS = 2000;

interface Owed {
  lane: Lane;
  index: number;
  attempt: number;
}

/**
 * Sends what is due. A round takes a fixed number of queries however many endpoints it serves, and
 * never waits for an endpoint's answer: that is booked by whichever round follows it.
 */
@Injectable()
export class Courier {
  readonly answers = new EventEmitter<{ answer: [] }>();
  private readonly worker = randomUUID();
  private readonly lanes = new Map<string, Lane>();
  private readonly requests = new Map<AbortController, Promise<void>>();
  private renewedMs = 0;

  constructor(
    private readonly books: Books,
    private readonly targets: Targets,
    private readonly notices: Notices,
    private readonly access: ContentAccess,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  async round(): Promise<void> {
    await this.book();
    await this.pauseDead();
    await this.releaseIdle();
    await this.keepLeases();
    await this.claimMore();
    const owed = await this.owed();
    if (owed.length > 0) await this.send(owed);
  }

  /** Call it once the last round has ended. */
  async stop(): Promise<void> {
    await Promise.race([Promise.all(this.requests.values()), sleep(GRACE_MS, 0, { ref: false })]);
    const lanes = [...this.lanes.values()];
    try {
      await this.book();
      if (lanes.length > 0) await this.books.change((query) => release(query, this.worker, lanes));
    } finally {
      for (const controller of this.requests.keys()) controller.abort();
    }
  }

  private async book(): Promise<void> {
    const made = [...this.lanes.values()]
      .filter(({ finished }) => finished.length > 0)
      .map((lane) => ({ lane, attempts: [...lane.finished] }));
    if (made.length === 0) return;
    await this.books.change((query) => record(query, this.worker, made));
    for (const { lane, attempts } of made) {
      lane.finished.splice(0, attempts.length);
      for (const { index } of attempts) lane.busy.delete(index);
    }
  }

  private async pauseDead(): Promise<void> {
    for (const lane of this.lanes.values()) {
      if (!lane.pauseFor) continue;
      await this.targets.pause(lane.id, lane.pauseFor);
      lane.pauseFor = undefined;
    }
  }

  private async releaseIdle(): Promise<void> {
    const nowMs = Date.now();
    const idle: Lane[] = [];
    for (const lane of this.lanes.values()) {
      if (this.lanes.size >= MAX_LANES && nowMs - lane.openedMs > TURN_MS) lane.isClosing = true;
      const isSpent = nowMs - lane.idleSinceMs > LINGER_MS;
      if (lane.busy.size === 0 && (lane.isClosing || isSpent)) idle.push(lane);
    }
    if (idle.length === 0) return;
    await this.books.change((query) => release(query, this.worker, idle));
    for (const { id } of idle) this.lanes.delete(id);
  }

  private async keepLeases(): Promise<void> {
    if (this.lanes.size === 0 || Date.now() - this.renewedMs < RENEW_MS) return;
    const lanes = [...this.lanes.values()];
    const held = await this.books.change((query) => renew(query, this.worker, lanes));
    this.renewedMs = Date.now();
    for (const lane of lanes) if (!held.has(lane.id)) lane.isClosing = true;
  }

  private async claimMore(): Promise<void> {
    const room = MAX_LANES - this.lanes.size;
    if (room <= 0 || !(await anyUnserved(this.books.read))) return;
    const claimed = await this.books.change((query) => claim(query, this.worker, room));
    for (const { id, failingSince } of claimed) {
      const failingSinceMs = failingSince?.getTime() ?? null;
      const lane =
        this.lanes.get(id) ?? new Lane(id, failingSinceMs, this.config.webhookRetrySeconds);
      // One that is still here lost its lease to a resumption or a stall, and starts afresh.
      this.lanes.set(id, Object.assign(lane, { failingSinceMs, isClosing: false }));
    }
  }

  private async owed(): Promise<Owed[]> {
    const share = Math.floor(MAX_REQUESTS / this.lanes.size);
    const open = [...this.lanes.values()].filter((lane) => lane.room(share) > 0);
    if (open.length === 0) return [];
    const wanted = new Map(open.map((lane) => [lane.id, lane.room(share) + lane.busy.size]));
    const rooms = new Map(open.map((lane) => [lane, lane.room(share)]));
    return (await due(this.books.read, wanted)).flatMap(({ webhookId, index, attempts }) => {
      const lane = this.lanes.get(webhookId);
      const room = (lane && rooms.get(lane)) ?? 0;
      if (!lane || room === 0 || lane.busy.has(index)) return [];
      rooms.set(lane, room - 1);
      return { lane, index, attempt: attempts + 1 };
    });
  }

  // Bodies are read from the log now, so that an erasure reaches every attempt that follows it.
  private async send(owed: Owed[]): Promise<void> {
    const [targets, found] = await Promise.all([
      this.targets.of([...new Set(owed.map(({ lane }) => lane.id))]),
      this.notices.at([...new Set(owed.map(({ index }) => index))]),
    ]);
    const records = new Map(found.map((proven) => [proven.record.index, proven]));
    const pool = await outboundPool({ allowPrivate: this.config.allowPrivateUrls });
    const timeoutMs = 1000 * this.config.webhookTimeoutSeconds;
    const messages = await Promise.all(
      owed.map(({ lane, index }) => this.messageFor(targets.get(lane.id), records.get(index))),
    );

    for (const [i, { lane, index, attempt }] of owed.entries()) {
      const message = messages[i];
      if (!message) continue;
      const controller = new AbortController();
      const startedMs = (lane.lastSentMs = Date.now());
      lane.busy.add(index);
      const request = post(pool, message, { timeoutMs, controller }).then((answer) => {
        this.requests.delete(controller);
        lane.settle({ index, attempt, startedMs }, answer);
        this.answers.emit('answer');
      });
      this.requests.set(controller, request);
    }
  }

  private async messageFor(target: Target | undefined, proven: Proven | undefined) {
    if (!target || !proven) return undefined;
    const { record } = proven;
    const withContent =
      mayCarryContent(target.url, this.config) &&
      (await this.access.mayRead(target.reader, record));
    const event = eventOf(proven, withContent);
    // An answer may quote the content that it was sent, and erasure would not reach a stored copy.
    const keepsResponse = record.type === 'webhook.tested';
    return { ...target, id: record.id, body: JSON.stringify(event), keepsResponse };
  }
}
