import type { ToolGrant } from '#schemas';
import { readConnection, withServer } from '../connection/index.js';
import { readLocalPolicy, type Policy } from '../guard/index.js';
import type { Store } from '../store/index.js';

export interface MyJob {
  /** Null if the store has no server. */
  grant: ToolGrant | null;
  localPolicy: Policy | null;
}

/** The grant is asked for each time. A server that cannot answer is an error, never an old copy. */
export async function myJob(store: Store): Promise<MyJob> {
  const connection = readConnection(store);
  const grant =
    connection &&
    (await withServer({ ...connection, timeoutMs: 10_000 }, ({ http }) =>
      http.data<ToolGrant>(`/v1/agents/${connection.agentId}/tools`),
    ));
  return { grant: grant ?? null, localPolicy: readLocalPolicy(store) ?? null };
}
