import assert from 'node:assert';
import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import type { Logger } from 'pino';
import type { PoolClient } from 'pg';
import { Database, LOGGER, StartupError } from '#platform';
import {
  formatCheckpoint,
  GrowingTree,
  parseCheckpoint,
  subtreesOf,
  type Checkpoint,
  type TreeHead,
} from '#proof';
import type { Tip } from '../append/extend-log.js';
import type { LogAuthority } from '../append/log-writer.js';
import { LogStore, type Head } from '../log-store.js';
import { KeptCheckpoints } from './kept-checkpoints.js';
import { Keyring } from './keyring.js';
import { signNote, type SigningKey } from './signing-key.js';
import { damageOf, forkRiskOf, LogTrouble, setbackOf } from './soundness.js';

/** Lets the log's key sign only what extends everything that it has signed before. */
@Injectable()
export class LogKeeper implements LogAuthority, OnModuleInit {
  /** Why writes were last refused, until one is allowed. */
  trouble: LogTrouble | undefined;
  private current!: SigningKey;
  /** The newest checkpoint that this process has relied on. */
  private reliedOn: string | undefined;
  private wentBack: LogTrouble | undefined;
  /** The current key and, while it is still held, the one before, for verifiers that cannot follow a handover. */
  private signers: SigningKey[] = [];

  constructor(
    private readonly database: Database,
    private readonly store: LogStore,
    private readonly keyring: Keyring,
    private readonly kept: KeptCheckpoints,
    @Inject(LOGGER) private readonly logger: Logger,
  ) {}

  async onModuleInit(): Promise<void> {
    this.kept.open();
    // Nest calls no shutdown hook after a failed start.
    await this.openLog().catch(async (error: unknown) => {
      await this.close();
      throw error;
    });
  }

  private async openLog(): Promise<void> {
    const newest = (await this.keyring.read()).at(-1);
    assert(newest, 'a keyring holds a key');
    const empty = formatCheckpoint({
      origin: newest.origin,
      size: 0,
      root: new GrowingTree().root(),
    });
    await this.database.query(
      'INSERT INTO log_head (size, checkpoint, verifier_key) VALUES (0, $1, $2) ON CONFLICT DO NOTHING',
      [signNote(empty, [newest]), newest.publicText],
    );
    const missing = await this.takeUpKey(await this.store.head());
    if (missing) throw new StartupError(missing.message);
    await this.inspect();
  }

  get origin(): string {
    return this.current.origin;
  }

  get verifierKey(): string {
    return this.current.publicText;
  }

  signCheckpoint({ size, root }: TreeHead): string {
    return this.signNote(formatCheckpoint({ origin: this.origin, size, root }));
  }

  /** A C2SP signed note. Text that is no checkpoint must not open with the origin. */
  signNote(text: string): string {
    return signNote(text, this.signers);
  }

  committed(checkpoint: string): void {
    this.reliedOn = checkpoint;
    this.kept.keep(checkpoint);
  }

  async lockTip(client: PoolClient): Promise<Tip> {
    const head = await this.store.head(client);
    const kept = this.kept.of(parseCheckpoint(head.checkpoint).origin);
    const frontier = await this.store.hashes(
      [head, ...kept].flatMap(({ size }) => subtreesOf([0, size])),
      client,
    );
    this.wentBack ??= setbackOf(head, this.reliedOn);
    const trouble =
      this.wentBack ??
      (await this.takeUpKey(head)) ??
      damageOf(head, frontier) ??
      forkRiskOf(head, frontier, kept);
    if (trouble && !this.trouble) this.logger.error(trouble.message);
    this.trouble = trouble;
    if (trouble) throw trouble;
    this.reliedOn = head.checkpoint;
    return { ...head, frontier };
  }

  /** Finds out whether the log may be extended, also in the light of a checkpoint seen elsewhere. */
  async inspect(seen?: Checkpoint): Promise<LogTrouble | undefined> {
    if (seen) this.kept.add(seen);
    await this.database
      .transaction((client) => this.lockTip(client))
      .catch((error: unknown) => {
        if (!(error instanceof LogTrouble)) throw error;
      });
    return this.trouble;
  }

  close(): Promise<void> {
    return this.kept.close();
  }

  private async takeUpKey({ verifierKey }: Head): Promise<LogTrouble | undefined> {
    if (this.signers[0]?.publicText === verifierKey) return undefined;
    const signers = signersFor(verifierKey, await this.keyring.read());
    if (!signers[0]) {
      return new LogTrouble(
        'signing_key_missing',
        `the log is signed with ${verifierKey}, whose private key is not in ${this.keyring.place}. Put it there.`,
      );
    }
    [this.current, this.signers] = [signers[0], signers];
    return undefined;
  }
}

export function signersFor(verifierKey: string, held: SigningKey[]): SigningKey[] {
  const position = held.findIndex(({ publicText }) => publicText === verifierKey);
  const [current, former] = [held[position], held[position - 1]];
  if (!current) return [];
  return former?.origin === current.origin ? [current, former] : [current];
}
