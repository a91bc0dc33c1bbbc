import { Platform1798848000000 } from './1798848000000-platform.js';
import { Ledger1798848000050 } from './1798848000050-ledger.js';
import { Chain1798848000100 } from './1798848000100-chain.js';
import { Agents1798848000200 } from './1798848000200-agents.js';
import { Reputation1798848000300 } from './1798848000300-reputation.js';
import { Feedback1798848000400 } from './1798848000400-feedback.js';
import { Checks1798848000500 } from './1798848000500-checks.js';
import { Purchases1798848000600 } from './1798848000600-purchases.js';
import { Custody1798848000700 } from './1798848000700-custody.js';
import { Models1798848000800 } from './1798848000800-models.js';
import { Webhooks1798848000900 } from './1798848000900-webhooks.js';
import { Activity1798848001000 } from './1798848001000-activity.js';
import { Sessions1798848001200 } from './1798848001200-sessions.js';
import { ErasedRecords1798848001300 } from './1798848001300-erased-records.js';

export const migrations = [
  Platform1798848000000,
  Ledger1798848000050,
  Chain1798848000100,
  Agents1798848000200,
  Reputation1798848000300,
  Feedback1798848000400,
  Checks1798848000500,
  Purchases1798848000600,
  Custody1798848000700,
  Models1798848000800,
  Webhooks1798848000900,
  Activity1798848001000,
  Sessions1798848001200,
  ErasedRecords1798848001300,
];
