import pg from 'pg';
import { migrations } from '#migrations';
import { silentLogger } from '../../../../test/support/database.js';
import { eventually } from '../../../../test/support/eventually.js';
import { createScratch, postgresUrl } from '../../../../test/support/scratch.js';
import { Database } from './database.js';
import { isDatabaseOutage } from './outage.js';

(postgresUrl ? describe : describe.skip)('on a Postgres server with settings of its own', () => {
  const UNUSUAL = [
    'synchronous_commit=off',
    'default_transaction_isolation=serializable',
    'DateStyle=German',
    'TimeZone=Asia/Kolkata',
    'extra_float_digits=-3',
  ];
  let scratch: Awaited<ReturnType<typeof createScratch>>;
  let database: Database;

  function open(...settings: string[]) {
    const options = settings.map((setting) => `-c ${setting}`).join(' ');
    const url = `${scratch.databaseUrl}?options=${encodeURIComponent(options)}&application_name=cf`;
    return Database.open({ url, dataDir: scratch.dataDir, migrations, logger: silentLogger });
  }

  beforeAll(async () => {
    scratch = await createScratch();
    database = await open(...UNUSUAL, 'work_mem=5MB');
  });
  afterAll(async () => {
    await database.close();
    await scratch.remove();
  });

  // The embedded database plans each statement afresh.
  it('a named statement is planned on an index even while its table is empty', async () => {
    await database.query('VACUUM ANALYZE records');
    const plan = await database.query(
      `EXPLAIN SELECT leaf FROM records WHERE stream = ANY('{a,b}')`,
    );
    expect(JSON.stringify(plan)).toContain('records_stream_version');
  });

  it('both pools commit durably, see what was committed, and read values exactly', async () => {
    const sql = `SELECT current_setting('synchronous_commit') AS commit,
      current_setting('transaction_isolation') AS isolation, current_setting('work_mem') AS memory,
      current_setting('application_name') AS name, '2027-01-02 03:04'::timestamptz AS at,
      0.1::float8 + 0.2::float8 AS sum`;
    const row = {
      commit: 'on',
      isolation: 'read committed',
      memory: '5MB',
      name: 'cf',
      at: new Date('2027-01-02T03:04Z'),
      sum: 0.1 + 0.2,
    };
    expect([await database.query(sql), await database.dataSource.query(sql)]).toEqual([
      [row],
      [row],
    ]);
  });

  it("the URL's options leave room for another library's", async () => {
    const { connection } = database;
    const client = new pg.Client({ ...connection, options: '-c search_path=bullmq' });
    await client.connect();
    const { rows } = await client.query('SHOW search_path').finally(() => client.end());
    expect(rows).toEqual([{ search_path: 'bullmq' }]);
  });

  it("a node outwaits another's migration, and keeps a stricter kind of commit", async () => {
    const other = await database.connectAlone();
    await other.query(`SELECT pg_advisory_lock(hashtext('counterfoil migrations'))`);
    const opening = open('lock_timeout=1', 'synchronous_commit=remote_apply');
    await eventually(async () => {
      const waiting = await database.query(
        `SELECT FROM pg_stat_activity WHERE datname = current_database()
         AND wait_event = 'advisory' AND query_start < now() - interval '50 ms'`,
      );
      expect(waiting).toHaveLength(1);
    });
    other.release(true);
    const second = await opening;
    const rows = await second.query('SHOW synchronous_commit').finally(() => second.close());
    expect(rows).toEqual([{ synchronous_commit: 'remote_apply' }]);
  });

  it('a lock not had in time and a missing socket are outages, and a refusal is none', async () => {
    const failures = await database.transaction(async (holder) => {
      await holder.query('LOCK settings');
      return Promise.all(
        [
          database.transaction((client) => client.query('LOCK settings NOWAIT')),
          new pg.Client({ host: scratch.dataDir }).connect(),
          database.query('SELECT 1 / 0'),
        ].map((attempt) => attempt.catch((error) => [error.code, isDatabaseOutage(error)])),
      );
    });
    expect(failures).toEqual([
      ['55P03', true],
      ['ENOENT', true],
      ['22012', false],
    ]);
  });
});
