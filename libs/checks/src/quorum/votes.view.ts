import type { EntityManager } from 'typeorm';
import type { Entry } from '#ledger';
import type { CheckEvent, Vote } from '#schemas';

const SUMMED = [
  'asked',
  'said_true',
  'said_false',
  'said_unsure',
  'agreed',
  'opposed',
  'latency_ms',
  'input_tokens',
  'output_tokens',
  'cost_micros',
] as const;

const OPPOSITE: Partial<Record<Vote['vote'], Vote['vote']>> = { TRUE: 'FALSE', FALSE: 'TRUE' };

function rowsOf({ at, facts: { votes = [] } }: Entry<CheckEvent>) {
  return votes.map(({ voter, family, vote, fault, ...spent }, place) => {
    const others = votes.filter((_, other) => other !== place).map((other) => other.vote);
    const opposite = OPPOSITE[vote];
    return {
      hour: `${at.slice(0, 13)}:00:00Z`,
      voter,
      family,
      asked: 1,
      said_true: Number(vote === 'TRUE'),
      said_false: Number(vote === 'FALSE'),
      said_unsure: Number(vote === 'UNSURE'),
      agreed: Number(!!opposite && others.includes(vote)),
      opposed: Number(!!opposite && others.includes(opposite)),
      latency_ms: fault ? 0 : spent.latencyMs,
      input_tokens: spent.inputTokens,
      output_tokens: spent.outputTokens,
      cost_micros: spent.costMicros,
      last_fault: fault ?? null,
    };
  });
}

/** Adds votes to a row for each voter and hour, so that a year of them is still quick to sum. */
export async function tallyVotes(
  manager: EntityManager,
  entries: Entry<CheckEvent>[],
): Promise<void> {
  const rows = entries.flatMap(rowsOf);
  if (rows.length === 0) return;
  await manager.query(
    `INSERT INTO quorum_votes
     SELECT hour, voter, family, ${SUMMED.map((column) => `sum(${column})`).join()},
       (array_agg(last_fault ORDER BY ordinality DESC))[1]
     FROM json_populate_recordset(NULL::quorum_votes, $1) WITH ORDINALITY GROUP BY 1, 2, 3
     ON CONFLICT (hour, voter, family) DO UPDATE SET last_fault = excluded.last_fault,
       ${SUMMED.map((column) => `${column} = quorum_votes.${column} + excluded.${column}`).join()}`,
    [JSON.stringify(rows)],
  );
}

const ANSWERED = 'sum(said_true + said_false + said_unsure)';

/** The columns that health and model cards share. */
export const TALLY = `sum(asked) AS asked, ${ANSWERED} AS answered,
  (sum(latency_ms) / nullif(${ANSWERED}, 0))::bigint AS "meanLatencyMs"`;
