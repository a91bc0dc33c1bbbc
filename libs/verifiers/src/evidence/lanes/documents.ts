import type { Lane } from './lane.js';

/** The operator's own documents, which only a server can search. */
export const documents: Lane = {
  source: 'documents',
  fires: () => true,
  fetch: ({ claim, entities }, { searchDocuments }) =>
    searchDocuments ? [searchDocuments(claim, entities).then((passages) => ({ passages }))] : [],
};
