import type { LaneName } from '#schemas';
import { deep } from './deep.js';
import { documents } from './documents.js';
import { grounded } from './grounded.js';
import type { Lane } from './lane.js';
import { literature } from './literature.js';
import { live } from './live.js';
import { market } from './market.js';
import { semantic } from './semantic.js';

export const lanes: Record<LaneName, Lane> = {
  grounded,
  semantic,
  live,
  deep,
  market,
  literature,
  documents,
};
