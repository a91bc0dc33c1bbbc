import type { Api } from './api.js';

/** The whole answer, errors too. */
export const ask = async (caller: Api, query: string, variables?: object) =>
  (await caller.post('/graphql', { query, variables })).body;

/** The only root field of an operation that must succeed. */
export async function field(caller: Api, query: string, variables?: object) {
  const { data, errors } = await ask(caller, query, variables);
  if (errors) throw new Error(`${query} gave ${JSON.stringify(errors)}`);
  return Object.values(data)[0];
}
