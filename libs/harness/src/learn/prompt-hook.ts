import { isRecord, linesFromEnd, objectOn, type Store } from '../store/index.js';
import { historyOf, type Turn } from './history.js';

const TOKEN_COUNTS = [
  'input_tokens',
  'cache_creation_input_tokens',
  'cache_read_input_tokens',
  'output_tokens',
];

/** The model's messages since a time, from the end of a transcript in JSON Lines. */
function* repliesSince(transcript: string, since: string): Generator<Record<string, unknown>> {
  // A reply is written once for each of its blocks, and the last has the final counts.
  const seen = new Set<unknown>();
  for (const line of linesFromEnd(transcript)) {
    const { type, timestamp, message } = objectOn(line) ?? {};
    if (type !== 'assistant' || !isRecord(message)) continue;
    if (!(Date.parse(String(timestamp)) >= Date.parse(since))) return;
    if (message.id === undefined || !seen.has(message.id)) yield message;
    seen.add(message.id);
  }
}

/** Fills in the model and the tokens of a session's last turn. Of the transcript it keeps nothing else. */
export async function endTurn(
  store: Store,
  { job, session, transcript }: Pick<Turn, 'job' | 'session'> & { transcript: string },
): Promise<void> {
  const history = historyOf(store);
  const turn = history.findLast(
    (entry): entry is Turn =>
      entry.type === 'turn' && entry.job === job && entry.session === session,
  );
  if (!turn) return;
  let model: string | undefined;
  let tokens = 0;
  for (const reply of repliesSince(transcript, turn.at)) {
    if (typeof reply.model === 'string') model ??= reply.model.slice(0, 200);
    for (const name of TOKEN_COUNTS)
      tokens += (isRecord(reply.usage) && Number(reply.usage[name])) || 0;
  }
  if (model === undefined && tokens === 0) return;
  const family = /(?:^|\/)([a-z]+)[^/]*$/.exec(model?.toLowerCase() ?? '')?.[1];
  await history.append(() => ({ type: 'usage', turn: turn.id, model, family, tokens }));
}
