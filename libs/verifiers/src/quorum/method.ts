import {
  quorumDelivery,
  quorumOrder,
  vote,
  type Ballot,
  type QuorumCheck,
  type QuorumTranscript,
} from '#schemas';
import { orderFor, refusal, refusalOf, type Findings, type Method } from '../method.js';
import { areRelated } from '../models/families.js';
import {
  ADDRESSES_MODEL,
  findingsOn,
  notConfigured,
  outage,
  undecided,
  unfit,
} from '../models/outcomes.js';
import { instructs, scrub } from '../models/outgoing.js';
import { withoutModels } from '../models/without-models.js';
import type { Outcome } from '../result.js';

const skipped = (text: string, outcome: Outcome): Findings => ({
  claims: [{ text, ...outcome }],
  quorum: { by: 'skipped', votes: [] },
});

function outcomeOf(ballots: Ballot[]): Outcome {
  const cast = ballots.filter(({ vote }) => vote !== 'NONE');
  const [first, second] = cast;
  if (!first || !second)
    return outage(ballots.flatMap(({ voter, fault }) => (fault ? { provider: voter, fault } : [])));
  if (cast.length > 2 || areRelated(first, second))
    return undecided('same_family', 'The replies came from one family of models.');
  const [who, said] = [`${first.family} and ${second.family}`, first.vote];
  if (said === 'UNSURE' || said !== second.vote) {
    const detail = `${first.family} said ${said} and ${second.family} said ${second.vote}.`;
    return undecided([said, second.vote].includes('UNSURE') ? 'unsure' : 'split', detail);
  }
  return said === 'TRUE'
    ? { verdict: 'SUPPORTED', reason: 'both_true', detail: `${who} both said TRUE.` }
    : { verdict: 'CONTRADICTED', reason: 'both_false', detail: `${who} both said FALSE.` };
}

function tally(text: string, transcript: QuorumTranscript | undefined): Findings {
  if (!transcript || transcript.missing) return skipped(text, notConfigured(transcript?.missing));
  const { ballots } = transcript;
  if (ballots.length === 0) {
    const { scrubbed } = transcript;
    if (scrubbed.length === 0) return skipped(text, ADDRESSES_MODEL);
    const detail = 'It holds a secret or personal data, so it was not sent to be judged.';
    return { ...skipped('', undecided('scrubbed', detail)), scrubbed };
  }
  return {
    ...findingsOn(text, outcomeOf(ballots), transcript),
    quorum: { by: 'votes', votes: ballots.map((ballot) => vote.parse(ballot)) },
  };
}

export const quorum: Method<QuorumCheck, unknown, QuorumTranscript> = {
  evidenceClass: 'model-judged',
  doesNotProve: [
    'That the claim is true. Models vote from memory, and two families can share a mistake.',
    'Anything about recent events, or about what was never published.',
    'That the models said this. The operator recorded their replies, which they do not sign.',
  ],

  async check({ text }, transcript) {
    const found = await withoutModels(text);
    if (!found) return tally(text, transcript);
    const by = found.evidenceClass === 'computed' ? 'arithmetic' : 'skipped';
    return { ...found, quorum: { by, votes: [] } };
  },

  readOrder(_terms, payload) {
    const order = quorumOrder.safeParse(payload);
    if (!order.success) return refusalOf(order.error, 'question');
    return orderFor(quorumDelivery, 'text', ({ text }, transcript?: QuorumTranscript) => {
      const why = unfit(text);
      return why ? skipped(text, why) : tally(text, transcript);
    });
  },

  vet(payload) {
    const { text, kinds } = scrub(quorumOrder.parse(payload).question);
    if (instructs(text)) return refusal('question', 'It addresses instructions to a model');
    const message = `It holds what cannot be sent to a model (${kinds.join(', ')})`;
    return kinds.length > 0 ? refusal('question', message) : { ok: true };
  },
};
