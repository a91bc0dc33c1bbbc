import { useSearchParams } from 'react-router';
import { HIGHEST_SCORE } from '#repid';
import type { Leader, ListedAgent } from '#schemas';
import { NamedAgent } from '../records/agent-link.js';
import { formatCount, humanize } from '../ui/format.js';
import { Filters, useFilters, type FieldProps } from '../ui/forms.js';
import { Card, Page } from '../ui/layout.js';
import { byId, PagedTable, type Column } from '../ui/table.js';
import { Meter, Status, Time } from '../ui/values.js';

const FILTERS: FieldProps[] = [
  { name: 'q', label: 'Name' },
  { name: 'vouched', label: 'Vouched for', options: ['true', 'false'] },
  { name: 'identity', label: 'Identity', options: ['MINTED', 'PENDING', 'NOT_MINTED'] },
];

const NAME: Column<Leader> = {
  name: 'Agent',
  fit: 'wide',
  cell: (agent) => (
    <>
      <NamedAgent {...agent} /> {agent.vouched && <Status of="vouched" />}
    </>
  ),
};

const SCORE: Column<Leader> = {
  name: 'RepID',
  fit: 'end',
  cell: ({ repid }) => <strong>{formatCount(repid.score)}</strong>,
};

export function AgentList({ more = [] }: { more?: Column<ListedAgent>[] }) {
  return (
    <Card>
      <Filters fields={FILTERS} />
      <PagedTable<ListedAgent>
        path="/v1/agents"
        params={useFilters(FILTERS)}
        keyOf={byId}
        empty="No agent matches."
        columns={[
          NAME,
          { name: 'Identity', cell: ({ identity }) => <Status of={identity.status} /> },
          { name: 'Registered', cell: ({ registeredAt }) => <Time at={registeredAt} /> },
          SCORE,
          ...more,
        ]}
      />
    </Card>
  );
}

export const AgentsPage = () => (
  <Page title="Agents" lead="Every registered agent, newest first.">
    <AgentList />
  </Page>
);

const STANDING: Column<Leader> = {
  name: 'RepID',
  fit: 'end',
  cell: ({ repid }) => (
    <div className="standing">
      <span className="hint">
        {humanize(repid.tier)}, {repid.confidence}% confidence
      </span>
      <Meter label="RepID" value={repid.score} max={HIGHEST_SCORE} />
      <strong>{formatCount(repid.score)}</strong>
    </div>
  ),
};

export function LeaderboardPage() {
  // A later page does not know how many came before it.
  const isTop = !useSearchParams()[0].has('cursor');
  const rank: Column<Leader> = { name: 'Rank', cell: (_, place) => place + 1 };
  return (
    <Page
      title="Leaderboard"
      lead="RepID runs from 10 to 10,000. It rests on paid work that checked out, and anyone can recompute it from the log."
    >
      <Card>
        <PagedTable<Leader>
          compact
          path="/v1/leaderboard"
          params={{ limit: 50 }}
          keyOf={byId}
          empty="No agent has registered yet."
          columns={[...(isTop ? [rank] : []), NAME, STANDING]}
        />
      </Card>
    </Page>
  );
}
