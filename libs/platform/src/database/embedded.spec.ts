import fs from 'node:fs';
import { once } from 'node:events';
import pg from 'pg';
import { openTestDatabase } from '../../../../test/support/database.js';
import { startEmbeddedPostgres } from './embedded.js';
import { sharesBackends } from './session.js';

describe('the embedded database', () => {
  let test;
  beforeAll(async () => {
    test = await openTestDatabase({ embedded: true });
    await test.database.query('CREATE TABLE notes (n int)');
  });
  afterAll(() => test.close());

  const connect = async () => {
    const client = new pg.Client(test.database.connection);
    client.on('error', () => undefined);
    await client.connect();
    return client;
  };

  it('flushes to disk before a commit is answered', async () => {
    const fsync = jest.spyOn(fs, 'fsyncSync');
    await test.database.query('SELECT 1');
    expect(fsync).not.toHaveBeenCalled();
    await test.database.query('INSERT INTO notes VALUES (1)');
    expect(fsync).toHaveBeenCalled();
    fsync.mockRestore();
  });

  it('hides an open transaction, and rolls it back when its connection dies', async () => {
    const client = await connect();
    await client.query('BEGIN');
    await client.query('INSERT INTO notes VALUES (2)');
    const seen = test.database.query('SELECT n FROM notes WHERE n = 2');
    client.connection.stream.destroy();
    expect(await seen).toEqual([]);
  });

  it('passes a notification to another connection', async () => {
    const listener = await connect();
    await listener.query('LISTEN news');
    const heard = once(listener, 'notification');
    await test.database.query(`NOTIFY news, 'hello'`);
    expect(await heard).toMatchObject([{ payload: 'hello' }]);
    await listener.end();
  });

  it('shares its backend between connections, as a pooler in transaction mode does', async () => {
    expect(await sharesBackends(test.database.connection)).toBe(true);
  });

  it('refuses a second user of its folder', async () => {
    await expect(startEmbeddedPostgres(test.dataDir)).rejects.toThrow(/in use by another/);
  });
});
