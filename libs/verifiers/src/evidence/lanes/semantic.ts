import { exaSearch, missingExaKey } from './exa.js';
import type { Lane } from './lane.js';

export const semantic: Lane = {
  source: 'web',
  fires: () => true,
  missing: missingExaKey,
  fetch: ({ queries }, access) => queries.slice(0, 2).map((query) => exaSearch(query, access)),
};
