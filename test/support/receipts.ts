import { formatCheckpoint, formatHandover, GrowingTree } from '#proof';
import { extendLog } from '../../libs/ledger/src/append/extend-log.js';
import { prepareRecord } from '../../libs/ledger/src/append/prepare.js';
import { signNote, SigningKey } from '../../libs/ledger/src/keys/signing-key.js';
import { receiptOf } from '../../libs/ledger/src/record.js';

const ORIGIN = 'ledger.example/log';
export const newKey = () => SigningKey.generate(ORIGIN);
export const handover = (from: SigningKey, to: SigningKey) =>
  signNote(formatHandover(to.publicText), [from]);

/** The receipts of a log that exists only in memory, with one record for each content. */
export function issueReceipts(
  contents: object[],
  key: SigningKey,
  handovers: string[] = [],
  event = {},
) {
  const sign = (head) => signNote(formatCheckpoint({ origin: ORIGIN, ...head }), [key]);
  const tip = {
    size: 0,
    checkpoint: sign({ size: 0, root: new GrowingTree().root() }),
    handovers,
    frontier: new Map(),
  };
  const requests = contents.map((content) => ({
    records: [
      prepareRecord(
        { type: 'note.taken', stream: 'notes', facts: { rating: 80 }, content, ...event },
        'operator',
        '2027-01-01T00:00:00.000Z',
      ),
    ],
    reservations: [],
  }));
  const { outcomes } = extendLog(tip, requests, { versionOf: () => 0, reserved: new Set() }, sign);
  return outcomes.map((appended) => JSON.parse(JSON.stringify(receiptOf(appended))));
}
