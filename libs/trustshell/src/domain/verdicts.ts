import type { CheckView, ModelCard, Receipt, Vote } from '#schemas';
import type { Classification, Evaluation, ModelBoard } from '../shapes.js';

type Checked = Pick<CheckView, 'id' | 'verdict' | 'claims' | 'quorum'>;

const LABELS = { SUPPORTED: 'pass', CONTRADICTED: 'veto', NOT_CHECKED: 'not-checked' } as const;
const RESPONSES = { TRUE: 'TRUE', FALSE: 'FALSE', UNSURE: 'UNCERTAIN', NONE: 'ERROR' } as const;
const MAX_VOTERS = 8;

export const reasonOf = ({ verdict, claims = [] }: Checked): string =>
  claims.find((claim) => claim.verdict === verdict)?.detail ?? 'Nothing in it could be checked.';

/** Of each family, the vote that counts. */
const countedIn = (votes: Vote[]) => [
  ...new Map(votes.map((vote) => [vote.family, vote])).values(),
];

/**
 * Null for a check that decided nothing. The 1.3.0 client takes any decision but a veto for a pass,
 * so it must be told that by an error.
 */
export function evaluationOf(check: Checked, receipt: Receipt): Evaluation | null {
  const { id, verdict, quorum } = check;
  if (verdict !== 'SUPPORTED' && verdict !== 'CONTRADICTED') return null;
  const answer = verdict === 'SUPPORTED' ? 'TRUE' : 'FALSE';
  const votes = quorum?.votes ?? [];
  const cast = countedIn(votes).filter(({ vote }) => vote !== 'NONE');
  const agreeing = cast.filter(({ vote }) => vote === answer);
  return {
    decision: verdict === 'SUPPORTED' ? 'clean' : 'vetoed',
    hal_score: verdict === 'SUPPORTED' ? 0 : 1,
    mode: 'fact-check',
    quorum_note: `${reasonOf(check)} Receipt ${id}.`,
    provider_responses:
      quorum?.by === 'votes'
        ? votes.map(({ voter, family, vote, fault }) => ({
            provider: voter,
            verdict: RESPONSES[vote],
            note: fault ?? family,
          }))
        : [{ provider: 'arithmetic', verdict: answer, note: 'calculated; no model was asked' }],
    signals: {
      providers_used: cast.length,
      families_used: cast.length,
      families: cast.length > 0 ? cast.map(({ family }) => family) : ['arithmetic'],
      agreement: cast.length > 0 ? agreeing.length / cast.length : 1,
    },
    proof_hash: receipt.leafHash,
    session_id: id,
    receipt,
  };
}

export function classificationOf(check: Checked): Omit<Classification, 'latency_ms'> {
  const { id: receipt_id, verdict, quorum } = check;
  const label = LABELS[verdict ?? 'NOT_CHECKED'];
  if (quorum?.by !== 'votes') {
    return { label, by: label === 'not-checked' ? 'skipped' : 'arithmetic', receipt_id };
  }
  const answer = { pass: 'TRUE', veto: 'FALSE', 'not-checked': undefined }[label];
  const deciding = countedIn(quorum.votes)
    .filter(({ vote }) => vote === (answer ?? vote))
    .slice(0, 2);
  const voters = new Set([...deciding, ...quorum.votes].map(({ voter }) => voter));
  return {
    label,
    by: 'votes',
    voters: [...voters].slice(0, MAX_VOTERS),
    ...(deciding.length === 2 && {
      deciders: deciding.map(({ voter }) => voter),
      votes: deciding.map(({ voter, family, vote }) => ({ voter, family, verdict: vote })),
    }),
    receipt_id,
  };
}

export function modelBoardOf(cards: ModelCard[]): Omit<ModelBoard, 'last_updated'> {
  const models = cards
    .filter(({ asked }) => asked > 0)
    .map(({ family, asked, answered, meanLatencyMs, costMicros }) => ({
      model_id: family,
      asked,
      answer_rate: answered / asked,
      latency_ms: meanLatencyMs,
      // No cost means that no price is set, and not that the model is free.
      cost_per_answer_usd: costMicros > 0 && answered > 0 ? costMicros / 1e6 / answered : null,
    }));
  const priced = models.filter((model) => model.cost_per_answer_usd !== null);
  return {
    metric: "how often each model family of this server's quorum gives a readable vote",
    disclaimer: 'These are counts of votes. They do not say whether a model was right.',
    narrative: `${models.length} model families have been asked to vote.`,
    lenses: {
      performance: {
        label: 'Availability',
        ranked_by: 'answer_rate',
        models: models.toSorted((a, b) => b.answer_rate - a.answer_rate),
      },
      value: {
        label: 'Cost',
        ranked_by: 'cost_per_answer_usd',
        models: priced.sort(
          (a, b) => Number(a.cost_per_answer_usd) - Number(b.cost_per_answer_usd),
        ),
      },
    },
  };
}
