import fs from 'node:fs';
import { join } from 'node:path';
import type { PGlite } from '@electric-sql/pglite';
import { tryLockFile } from '../files.js';
import { StartupError } from '../startup-error.js';
import { PgliteBridge } from './pglite-bridge.js';
import type { Connection } from './session.js';

export interface EmbeddedPostgres {
  connection: Connection;
  close(): Promise<void>;
}

const SETTINGS = [
  'wal_sync_method=fsync',
  // BullMQ sets its search path when it connects, which one shared backend cannot honour.
  'search_path=public,bullmq',
  // ANALYZE blocks the event loop; this keeps its sample small.
  'default_statistics_target=10',
];

interface NodeFilesystem {
  NODEFS: { stream_ops: { fsync?: (stream: { nfd?: number }) => number } };
}

/** PGlite's filesystem has no fsync of its own, so without this a commit would not be durable. */
function enableFsync(pglite: PGlite): void {
  (pglite.Module as unknown as NodeFilesystem).NODEFS.stream_ops.fsync = ({ nfd }) => {
    if (nfd !== undefined) fs.fsyncSync(nfd);
    return 0;
  };
}

/** Runs Postgres inside this process, on files in the data folder. */
export async function startEmbeddedPostgres(dataDir: string): Promise<EmbeddedPostgres> {
  const folder = join(dataDir, 'postgres');
  // PGlite's own error for a folder that it may not use names neither the folder nor the cause.
  if (fs.existsSync(folder))
    fs.accessSync(folder, fs.constants.R_OK | fs.constants.W_OK | fs.constants.X_OK);
  // Two processes on one PGlite folder would both start, and corrupt it.
  const lock = tryLockFile(join(dataDir, 'postgres.lock'));
  if (!lock) {
    throw new StartupError(
      `The data folder ${dataDir} is in use by another Counterfoil process. Stop it, or set COUNTERFOIL_DATA_DIR to another folder.`,
    );
  }

  const { PGlite } = await import('@electric-sql/pglite');
  const pglite = await PGlite.create(folder, {
    startParams: [
      ...PGlite.defaultStartParams.filter((param) => param !== '-F'),
      ...SETTINGS.flatMap((setting) => ['-c', setting]),
    ],
  });
  enableFsync(pglite);

  const bridge = new PgliteBridge((messages) => pglite.execProtocolRawSync(messages));
  return {
    // Stated in full so that PG* variables meant for some other database have no effect.
    connection: {
      stream: () => bridge.createSocket(),
      user: 'postgres',
      database: 'postgres',
      ssl: false,
    },
    async close() {
      bridge.close();
      await pglite.close();
      lock.release();
    },
  };
}
