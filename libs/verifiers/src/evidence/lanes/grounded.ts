import { exaAnswer, missingExaKey } from './exa.js';
import type { Lane } from './lane.js';

export const grounded: Lane = {
  source: 'web',
  fires: () => true,
  missing: missingExaKey,
  fetch: ({ queries }, access) => queries.map((query) => exaAnswer(query, access)),
};
