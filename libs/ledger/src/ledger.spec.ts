import fc from 'fast-check';
import { BulkLane, readConfig } from '#platform';
import { parseCheckpoint, parseVerifierKey, verifyReceipt } from '#proof';
import { mkdirSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';

import { openTestDatabase, silentLogger } from '../../../test/support/database.js';
import { referenceRoot } from '../../../test/support/reference-tree.js';
import { postgresUrl } from '../../../test/support/scratch.js';
import { GroupCommit } from './append/group-commit.js';
import { LogWriter } from './append/log-writer.js';
import { prepareRecord } from './append/prepare.js';
import { writtenJson } from './http/written-json.js';
import { KeptCheckpoints } from './keys/kept-checkpoints.js';
import { Keyring } from './keys/keyring.js';
import { LogKeeper } from './keys/log-keeper.js';
import { Ledger, SYSTEM } from './ledger.js';
import { LogStore } from './log-store.js';
import { receiptOf } from './record.js';
import { AlreadyReserved, reservationOf, VersionConflict } from './reservation.js';
import { insertRows } from './views/insert-rows.js';
import { Projections } from './views/projections.js';

let test, store, key, keeper;
const ledgers = [];

beforeAll(async () => {
  test = await openTestDatabase();
  const { database, dataDir } = test;
  mkdirSync(`${dataDir}/keys`);
  const config = readConfig({ COUNTERFOIL_DATA_DIR: dataDir });
  store = new LogStore(database);
  for (let i = 0; i < 2; i++) {
    keeper = new LogKeeper(
      database,
      store,
      new Keyring(config),
      new KeptCheckpoints(config, silentLogger),
      silentLogger,
    );
    await keeper.onModuleInit();
    key = parseVerifierKey(keeper.verifierKey);
    ledgers.push(new Ledger(database, keeper));
  }
});

afterAll(async () => {
  for (const ledger of ledgers) await ledger.onApplicationShutdown();
  await test.close();
});

const note = (stream, expectedVersion?) => ({
  type: 'note.taken',
  stream,
  expectedVersion,
  facts: {},
  content: { text: stream },
});

describe('two writers on one log', () => {
  it('keep it gapless, give each version and reservation to one append, and refuse only for cause', async () => {
    const attempt = fc.record({
      writer: fc.nat(1),
      drafts: fc.array(fc.record({ stream: fc.nat(3), expected: fc.constantFrom(0, undefined) }), {
        minLength: 1,
        maxLength: 3,
      }),
      reserves: fc.option(fc.nat(3), { nil: undefined, freq: 2 }),
      // Enough for a commit to be sent behind the one before.
      padding: fc.constantFrom(0, 0, 64),
    });
    let run = 0;
    const counts = {};
    const property = fc.asyncProperty(
      fc.array(fc.array(attempt, { minLength: 1, maxLength: 8 }), { minLength: 1, maxLength: 3 }),
      async (waves) => {
        const prefix = `run${run++}`;
        const start = (await store.head()).size;
        const accepted = [];
        for (const wave of waves) {
          const appends = wave.map(async ({ writer, drafts, reserves, padding }, place) => {
            for (let turn = 0; turn < place >> 1; turn++) await nextTurn();
            return ledgers[writer].append(
              SYSTEM,
              [
                ...drafts.map(({ stream, expected }) => note(`${prefix}/${stream}`, expected)),
                ...Array(padding).fill(note('padding')),
              ],
              reserves === undefined ? [] : [reservationOf(`${prefix} ${reserves}`)],
            );
          });
          for (const [i, outcome] of (await Promise.allSettled(appends)).entries()) {
            if (outcome.status === 'fulfilled')
              accepted.push({ ...wave[i], appended: outcome.value });
            else if (outcome.reason instanceof AlreadyReserved)
              expect(await store.holderOf(outcome.reason.key)).not.toBeNull();
            else
              expect([
                outcome.reason.constructor,
                wave[i].drafts.some(({ expected }) => expected === 0),
              ]).toEqual([VersionConflict, true]);
          }
        }

        const records = accepted
          .flatMap(({ appended }) => appended.records)
          .sort((a, b) => a.index - b.index);
        expect(await store.leaves(start, (await store.head()).size)).toEqual(
          records.map(({ leaf }) => leaf),
        );
        for (const { stream, version } of records)
          expect(version).toBe((counts[stream] = (counts[stream] ?? 0) + 1));
        const reserved = accepted.flatMap(({ reserves }) => reserves ?? []);
        expect(new Set(reserved).size).toBe(reserved.length);
        for (const { drafts, appended } of accepted) {
          drafts.forEach(
            ({ expected }, i) => expected === 0 && expect(appended.records[i].version).toBe(1),
          );
          expect(verifyReceipt(receiptOf(appended), key).ok).toBe(true);
        }
      },
    );
    await fc.assert(property, { seed: 9, numRuns: 40 });

    const { size, checkpoint } = await store.head();
    expect(Buffer.from(parseCheckpoint(checkpoint).root)).toEqual(
      referenceRoot(await store.leaves(0, size)),
    );
  });

  it("do not take a stale cache for a conflict with the other's write", async () => {
    await ledgers[0].append(SYSTEM, [note('turns', 0)]);
    await ledgers[1].append(SYSTEM, [note('turns', 1)]);
    expect((await ledgers[0].append(SYSTEM, [note('turns', 2)])).record.version).toBe(3);
    await expect(ledgers[1].append(SYSTEM, [note('turns', 2)])).rejects.toThrow(VersionConflict);
  });
});

// The embedded database is sent one commit at a time.
(postgresUrl ? describe : describe.skip)('a commit that is sent behind another', () => {
  let writer;
  const commit = (stream, expectedVersion?, reservations = []) => {
    const records = [prepareRecord(note(stream, expectedVersion), 'system', '')];
    return writer.commit([{ records, reservations }]).then(
      ({ outcomes: [outcome] }) => outcome.record?.version ?? outcome.constructor,
      () => 'failed',
    );
  };
  /** The second is asked for once the first has been sent, and before it can have been answered. */
  async function overlap(first, ...others) {
    const sent = commit(...first);
    for (let job = 0; job < 20; job++) await Promise.resolve();
    const query = jest.spyOn(test.database, 'query');
    const outcomes = Promise.all([sent, ...others.map((next) => commit(...next))]);
    const sentEarly = query.mock.calls.length;
    query.mockRestore();
    return { sentEarly, outcomes: await outcomes };
  }

  beforeEach(() => void (writer = new LogWriter(test.database, keeper)));
  afterEach(() => writer.close());

  it('builds on it, while a third waits its turn', async () => {
    await commit('behind');
    expect(await overlap(['behind'], ['behind'], ['behind'])).toEqual({
      sentEarly: 1,
      outcomes: [2, 3, 4],
    });
  });

  it('is made again if that one conflicts, or another node wrote first', async () => {
    const once = [reservationOf('only once')];
    await commit('lost', 0, once);
    expect(await overlap(['lost', 1, once], ['lost'])).toEqual({
      sentEarly: 1,
      outcomes: [AlreadyReserved, 2],
    });
    await ledgers[0].append(SYSTEM, [note('lost')]);
    expect(await overlap(['lost'], ['lost'])).toEqual({ sentEarly: 1, outcomes: [4, 5] });
  });

  it('is made again, without that one, if the database fails it', async () => {
    await commit('failing');
    expect(await overlap(['no text holds \0', 0], ['failing'])).toEqual({
      sentEarly: 1,
      outcomes: ['failed', 2],
    });
    expect((await store.stream('failing')).map(({ version }) => version)).toEqual([1, 2]);
  });
});

describe('the database itself', () => {
  it.each([
    `UPDATE records SET leaf = '{}'`,
    'UPDATE records SET idx = idx + 1000',
    `UPDATE records SET content = '{}'`,
    'DELETE FROM records',
    'TRUNCATE records',
    'UPDATE log_head SET size = size - 1',
    'DELETE FROM log_head',
  ])('refuses %s', async (sql) => {
    await ledgers[0].append(SYSTEM, [note('guarded')]);
    await expect(test.database.query(sql)).rejects.toThrow(/append-only/);
  });
});

describe('the text of an answer', () => {
  it('is the JSON of its data and receipt, for any text in them or in the checkpoint', async () => {
    const appended = await ledgers[0].append(SYSTEM, [note('answered')]);
    const text = fc.string({
      unit: fc.oneof(
        fc.constantFrom(...'"\\\n}—'),
        fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }),
      ),
    });
    const property = fc.property(text, text, fc.array(text), (said, checkpoint, handovers) => {
      const record = { ...appended.record, content: { salt: '', value: { said } } };
      const answered = { ...appended, record, checkpoint, handovers };
      expect(JSON.parse(writtenJson({ said }, answered))).toEqual({
        data: { said },
        receipt: receiptOf(answered),
      });
    });
    fc.assert(property, { seed: 12 });
  });
});

describe('a full queue', () => {
  it('answers 503 with Retry-After, and takes writes again once it has drained', async () => {
    const groups = new GroupCommit(async (requests) => requests.map(() => ({})), {
      capacity: { records: 2, contentLength: Infinity },
    });
    const submit = () =>
      groups.submit(() => ({
        records: [prepareRecord(note('a'), 'system', '')],
        reservations: [],
      }));
    const outcomes = await Promise.allSettled([submit(), submit(), submit()]);
    expect(outcomes.map(({ status }) => status)).toEqual(['fulfilled', 'fulfilled', 'rejected']);
    expect(outcomes[2].reason).toMatchObject({
      status: 503,
      extras: { headers: { 'retry-after': '1' } },
    });
    await expect(submit()).resolves.toEqual({});
  });

  it('keeps 20,000 records of batches waiting in order, refuses more, and lets a single write pass them', async () => {
    const committed = [];
    let resume;
    const resumed = new Promise((resolve) => (resume = resolve));
    const groups = new GroupCommit(async (requests) => {
      await resumed;
      committed.push(...requests.map(({ reservations }) => reservations[0].key));
      return requests.map(() => ({}));
    });
    const record = prepareRecord(note('a'), 'system', '');
    const submit = (key, count) =>
      groups.submit(() => ({ records: Array(count).fill(record), reservations: [{ key }] }));
    const lane = new BulkLane(groups);
    const body = Buffer.from(JSON.stringify({ events: Array(1000).fill({}) }));

    const outcomes = [];
    for (let batch = 0; batch < 23; batch++) {
      outcomes.push(
        lane.wait(body).then(
          () => submit(batch, 1000),
          ({ code }) => code,
        ),
      );
      await nextTurn();
    }
    const single = submit('single', 1);
    resume();
    expect(await Promise.all([single, ...outcomes])).toEqual([...Array(23).fill({}), 'overloaded']);
    expect(committed).toEqual([0, 1, 'single', ...[...Array(22).keys()].slice(2)]);
  });
});

describe('a projection', () => {
  const viewAt = (version, factor) => ({
    name: 'notes',
    version,
    tables: ['notes'],
    types: ['note.counted'],
    apply: (manager, entries) =>
      insertRows(
        manager,
        'notes',
        entries.map(({ index }) => ({ idx: index, n: index * factor })),
      ),
  });
  const start = async (view) => {
    const projections = new Projections(
      test.database,
      ledgers[0],
      store,
      silentLogger,
      new AbortController().signal,
    );
    projections.add(view);
    await projections.onApplicationBootstrap();
    return projections;
  };
  const count = (total) =>
    ledgers[0].append(SYSTEM, Array(total).fill({ ...note('counted'), type: 'note.counted' }));
  const rowsWith = async (factor) =>
    (await test.database.query('SELECT count(*) FROM notes WHERE n = idx * $1', [factor]))[0].count;

  it('applies each record once across steps, runners and rebuilds, and is rebuilt for a new version', async () => {
    await test.database.query('CREATE TABLE notes (idx bigint PRIMARY KEY, n bigint)');
    const view = viewAt(1, 1);
    const runners = [await start(view), await start(view)];
    await count(4500);
    await Promise.all(runners.map((runner) => runner.catchUp(view)));
    expect(await rowsWith(1)).toBe(4500);

    await Promise.all([
      ...runners.map((runner) => runner.rebuild('notes')),
      count(10).then(() => runners[0].catchUp(view)),
    ]);
    expect(await rowsWith(1)).toBe(4510);

    await start(viewAt(2, 3));
    expect(await rowsWith(3)).toBe(4510);
  });

  it('has a stretch scanned for its types once, however many steps it takes', async () => {
    const view = { name: 'long', version: 1, tables: [], types: ['note.long'], apply: jest.fn() };
    const projections = await start(view);
    await projections.catchUp(view);
    await ledgers[1].append(SYSTEM, Array(4500).fill({ ...note('long'), type: 'note.long' }));
    const query = jest.spyOn(test.database, 'query');
    await projections.catchUp(view);
    const scans = query.mock.calls.filter(([{ name }]) => name === 'pass over');
    query.mockRestore();
    expect([view.apply.mock.calls.length, scans.length]).toEqual([3, 1]);
  });

  it('is given the same entries from memory as from the database, whichever node wrote them', async () => {
    const given = [];
    const view = {
      name: 'given',
      version: 1,
      tables: [],
      types: ['note.given'],
      apply: async (_manager, entries) => void given.push(...entries),
    };
    const projections = await start(view);
    const following = projections.follow();
    const append = fc.record({
      writer: fc.constantFrom(0, 0, 0, 1),
      types: fc.array(fc.constantFrom('note.given', 'note.taken'), { minLength: 1, maxLength: 3 }),
    });
    const written = [];
    const property = fc.asyncProperty(
      fc.array(append, { maxLength: 4 }),
      fc.constantFrom('catchUp', 'refresh'),
      async (appends, read) => {
        for (const { writer, types } of appends) {
          const drafts = types.map((type) => ({ ...note('given'), type }));
          const { records } = await ledgers[writer].append(SYSTEM, drafts);
          written.push(...records.filter(({ type }) => type === 'note.given'));
        }
        await projections[read](view);
        expect(given).toEqual(written.map(({ leaf }) => JSON.parse(leaf)));
      },
    );
    await fc.assert(property, { seed: 12, numRuns: 40 }).finally(() => following.stop());
  });
});

describe('a database that goes back under a running process', () => {
  it('gets no further checkpoint from it', async () => {
    const { size, checkpoint } = await store.head();
    await ledgers[0].append(SYSTEM, [note('lost')]);
    await test.database.transaction(async (client) => {
      await client.query(
        `SET LOCAL session_replication_role = replica; DELETE FROM records WHERE idx >= ${size}`,
      );
      await client.query('UPDATE log_head SET size = $1, checkpoint = $2', [size, checkpoint]);
    });
    await expect(ledgers[0].append(SYSTEM, [note('fork')])).rejects.toMatchObject({
      code: 'log_went_back',
    });
    await expect(ledgers[1].append(SYSTEM, [note('fork')])).rejects.toMatchObject({
      code: 'log_behind',
    });
    expect((await store.head()).checkpoint).toBe(checkpoint);
  });
});
