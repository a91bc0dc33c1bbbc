import { Journal, type Store } from '../store/index.js';

export interface Turn {
  type: 'turn';
  id: string;
  at: string;
  job: string;
  check?: string;
  lessons: number[];
  loopTokens: number;
  session?: string;
  model?: string;
  family?: string;
}

/** What the host's transcript says of a turn, once it has ended. */
export interface Usage {
  type: 'usage';
  turn: string;
  model?: string;
  family?: string;
  tokens: number;
}

/** The exit code of a check or probe. One with no `turn` judged no new work. */
export interface Outcome {
  type: 'check' | 'probe';
  at: string;
  job: string;
  ruler: string;
  passed: boolean;
  turn?: string;
}

export interface Review {
  type: 'review';
  at: string;
  job: string;
  lesson: number;
  right: boolean;
}

/** All that the report's rulers read. */
export const historyOf = (store: Store) =>
  new Journal<Turn | Usage | Outcome | Review>(store, 'turns.jsonl');
