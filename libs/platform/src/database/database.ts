import pg from 'pg';
import type { Logger } from 'pino';
import { DataSource, type DataSourceOptions, type MigrationInterface } from 'typeorm';
import { migrations as RELEASED } from '#migrations';
import { repeatEvery, type Repeating } from '../repeat.js';
import { messageOf, StartupError } from '../startup-error.js';
import { startEmbeddedPostgres, type EmbeddedPostgres } from './embedded.js';
import { codeOf } from './outage.js';
import { connectionTo, SESSION_RULES, sharesBackends, type Connection } from './session.js';
import { tlsAdvice } from './tls.js';

export interface DatabaseOptions extends Pick<DataSourceOptions, 'entities'> {
  migrations: (new () => MigrationInterface)[];
  /** A Postgres server. Without one, the database is embedded in the data folder. */
  url: string | undefined;
  dataDir: string;
  logger: Logger;
}

/** SQL on a hot path, planned once per connection under its name. */
export interface Statement {
  name: string;
  text: string;
}

const OLDEST_POSTGRES = 15;
const INSUFFICIENT_PRIVILEGE = '42501';
const WITHOUT_TIME_LIMITS =
  'SET statement_timeout = 0; SET lock_timeout = 0; SET idle_session_timeout = 0';
const UPKEEP_INTERVAL_MS = 60_000;

/** Log indexes and counts stay far below 2^53, so `bigint` columns are read as numbers. */
const bigintsAsNumbers = new pg.TypeOverrides();
bigintsAsNumbers.setTypeParser(pg.types.builtins.INT8, Number);

/**
 * A named statement keeps the plan that it got while its table was small: a full scan, until the
 * next ANALYZE. Forbidding scans inflates the cost of those that remain, which would set off the JIT.
 */
const preferIndexes = (client: pg.ClientBase) =>
  client.query(`${SESSION_RULES}; SET enable_seqscan = off; SET jit = off`);

export class Database {
  readonly dataSource: DataSource;
  /** How another library reaches the same database. */
  readonly connection: Connection;
  /** For the paths on which the ORM would cost too much. */
  readonly pool: pg.Pool;
  /** Whether its connections send a query before the last is answered. Only a server can work meanwhile. */
  readonly pipelines: boolean;
  private upkeep: Repeating | undefined;

  private constructor(
    { url = '', migrations, entities, logger }: DatabaseOptions,
    private readonly embedded: EmbeddedPostgres | undefined,
  ) {
    const onError = (err: unknown) => logger.warn({ err }, 'lost a database connection');
    this.connection = embedded?.connection ?? connectionTo(url);
    this.pipelines = !embedded;
    const onConnect = embedded ? undefined : preferIndexes;
    this.pool = new pg.Pool({
      ...this.connection,
      types: bigintsAsNumbers,
      // eslint-disable-next-line @typescript-eslint/no-misused-promises -- The pool awaits it, though its types do not say so.
      onConnect,
      pipeline: this.pipelines,
    }).on('error', onError);
    this.dataSource = new DataSource({
      type: 'postgres',
      driver: pg,
      extra: this.connection,
      installExtensions: false,
      poolErrorHandler: onError,
      migrations,
      entities,
    });
  }

  /** Connects, and brings the schema up to date. */
  static async open(options: DatabaseOptions): Promise<Database> {
    const embedded = options.url ? undefined : await startEmbeddedPostgres(options.dataDir);
    const database = new Database(options, embedded);
    try {
      await database.connect();
      await database.migrate();
    } catch (error) {
      await database.close();
      throw error;
    }
    if (embedded) database.startUpkeep(options.logger);
    return database;
  }

  /** Looks at a Postgres server's database as it is, with no migration. */
  static async visit<Result>(
    url: string,
    logger: Logger,
    look: (database: Database) => Promise<Result>,
  ): Promise<Result> {
    const database = new Database({ url, logger, migrations: [], dataDir: '' }, undefined);
    try {
      await database.connect();
      return await look(database);
    } finally {
      await database.close();
    }
  }

  /** Refuses one from a newer release: this one would pass over what that relies on, such as a key's expiry. */
  async appliedMigrations(): Promise<string[]> {
    const [table] = await this.query(`SELECT WHERE to_regclass('migrations') IS NOT NULL`);
    const rows = table ? await this.query<{ name: string }>('SELECT name FROM migrations') : [];
    const unknown = rows.find(({ name }) => !RELEASED.some((known) => known.name === name));
    if (!unknown) return rows.map(({ name }) => name);
    throw new StartupError(
      `The database has had the migration ${unknown.name}, which this release does not know. Upgrade Counterfoil, or check COUNTERFOIL_DATABASE_URL.`,
    );
  }

  async query<Row extends pg.QueryResultRow>(
    sql: Statement | string,
    values: unknown[] = [],
    via: pg.Pool | pg.PoolClient = this.pool,
  ): Promise<Row[]> {
    const { name, text } = typeof sql === 'string' ? { name: undefined, text: sql } : sql;
    // Embedded connections share one backend, where their statement names would collide.
    const result = await via.query<Row>({ name: this.embedded ? undefined : name, text, values });
    return result.rows;
  }

  /** A connection of one's own. Its faults surface in its queries, and do not end the process. */
  async connectAlone(): Promise<pg.PoolClient> {
    const client = await this.pool.connect();
    return client.listenerCount('error') > 0 ? client : client.on('error', () => undefined);
  }

  /** Pass the client to every query inside: the embedded database serves nobody else until the end. */
  async transaction<Result>(
    work: (client: pg.PoolClient) => Promise<Result>,
    mode = '',
  ): Promise<Result> {
    const client = await this.connectAlone();
    try {
      await client.query(`BEGIN ${mode}`);
      const result = await work(client);
      await client.query('COMMIT');
      client.release();
      return result;
    } catch (error) {
      // Ending the connection rolls back, and works on one that is already broken.
      client.release(true);
      throw error;
    }
  }

  /** Stores `value` under `name` unless one is there already, and returns the stored one. */
  async setOnce(name: string, value: string): Promise<string> {
    const [row] = await this.query<{ value: string }>(
      `INSERT INTO settings (name, value) VALUES ($1, $2)
       ON CONFLICT (name) DO UPDATE SET value = settings.value RETURNING value`,
      [name, value],
    );
    return row?.value ?? value;
  }

  async close(): Promise<void> {
    await this.upkeep?.stop();
    if (this.dataSource.isInitialized) await this.dataSource.destroy();
    await this.pool.end();
    await this.embedded?.close();
  }

  private async connect(): Promise<void> {
    const unreachable = (error: unknown) => {
      const advice = tlsAdvice(error) ?? 'Check COUNTERFOIL_DATABASE_URL.';
      throw new StartupError(`Cannot reach the database (${messageOf(error)}). ${advice}`);
    };
    if (!this.embedded && (await sharesBackends(this.connection).catch(unreachable))) {
      throw new StartupError(
        'The database is behind a pooler in transaction mode, which loses locks and settings. Set COUNTERFOIL_DATABASE_URL to Postgres itself, or to a pool in session mode.',
      );
    }
    await this.dataSource.initialize().catch(unreachable);
    const [row] = await this.query<{ server_encoding: string; major: number }>(
      `SELECT current_setting('server_encoding') AS server_encoding,
         current_setting('server_version_num')::integer / 10000 AS major`,
    );
    if (row && row.major < OLDEST_POSTGRES) {
      throw new StartupError(
        `The database is Postgres ${row.major}. Set COUNTERFOIL_DATABASE_URL to ${OLDEST_POSTGRES} or later.`,
      );
    }
    if (row?.server_encoding !== 'UTF8') {
      throw new StartupError(
        `The database's encoding is ${String(row?.server_encoding)}. Create it with ENCODING 'UTF8'.`,
      );
    }
  }

  // Nodes that start together take turns. Ending the connection frees the lock.
  private async migrate(): Promise<void> {
    const lockHolder = await this.connectAlone();
    try {
      // A role's time limits would end the wait for another node's long migration, or the lock itself.
      if (!this.embedded) await lockHolder.query(WITHOUT_TIME_LIMITS);
      await lockHolder.query(`SELECT pg_advisory_lock(hashtext('counterfoil migrations'))`);
      await this.appliedMigrations();
      await this.dataSource.runMigrations({ transaction: 'all' });
    } catch (error) {
      if (codeOf(error) !== INSUFFICIENT_PRIVILEGE) throw error;
      throw new StartupError(
        `Cannot create the tables (${messageOf(error)}). Make the user in COUNTERFOIL_DATABASE_URL the database's owner.`,
      );
    } finally {
      lockHolder.release(true);
    }
  }

  // PGlite has no autovacuum and no checkpointer: left alone, its dead rows and WAL only grow.
  private startUpkeep(logger: Logger): void {
    this.upkeep = repeatEvery(UPKEEP_INTERVAL_MS, logger.child({ task: 'upkeep' }), async () => {
      const tables = await this.query<{ name: string }>(
        'SELECT relid::regclass::text AS name FROM pg_stat_user_tables',
      );
      // One statement a table, so that requests are served in between.
      for (const { name } of tables) await this.query(`VACUUM (ANALYZE) ${name}`);
      await this.query('CHECKPOINT');
    });
  }
}
