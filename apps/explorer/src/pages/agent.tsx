import { Link, useParams } from 'react-router';
import { HIGHEST_SCORE, STARTING_SCORE } from '#repid';
import type {
  AgentProfile,
  AgentWallet,
  Attestation,
  Explanation,
  ScoreMove,
  ScoreParts,
} from '#schemas';
import { urlOf } from '../api/http.js';
import { usePage, useRead } from '../api/queries.js';
import { Chart } from '../charts/charts.js';
import { AgentActions } from '../operator/actions.js';
import { AttestationSeal } from '../proof/attestation-seal.js';
import { ReceiptSeal } from '../proof/examined.js';
import { AgentLink } from '../records/agent-link.js';
import { ReceiptLink, RecentRecords } from '../records/record-list.js';
import { formatCount, humanize } from '../ui/format.js';
import { Download } from '../ui/forms.js';
import { Card, Columns, Facts, Figures, Page } from '../ui/layout.js';
import { Loaded, LoadedPage } from '../ui/states.js';
import { PagedTable } from '../ui/table.js';
import { Code, Id, Meter, OnChain, Status, Time } from '../ui/values.js';

const Change = ({ by }: { by: number }) => (
  <span className={`toned ${by > 0 ? 'good' : by < 0 ? 'bad' : 'plain'}`}>
    {by > 0 ? '+' : by < 0 ? '−' : ''}
    {formatCount(Math.abs(by))}
  </span>
);

const Standing = ({ repid, record }: Explanation) => (
  <Figures
    of={[
      [
        'RepID',
        formatCount(repid.score),
        <>
          <Meter label="RepID" value={repid.score} max={HIGHEST_SCORE} /> {humanize(repid.tier)}
        </>,
      ],
      ['Confidence', `${repid.confidence}%`, 'how much paid work it rests on'],
      [
        'Reliability',
        record.passed + record.failed > 0 ? `${record.reliability}%` : 'No sales',
        `${record.passed} passed and ${record.failed} failed, as weighted`,
      ],
      ['Witnesses', formatCount(record.witnesses), 'agents whose word counts'],
    ]}
  />
);

const PLOTTED_MOVES = 200;

function ScoreChart({ id, registeredAt }: AgentProfile) {
  const query = usePage<ScoreMove>(`/v1/agents/${id}/history`, { limit: PLOTTED_MOVES });

  return (
    <Card
      title="RepID over time"
      hint={query.data?.nextCursor && `The last ${PLOTTED_MOVES} moves`}
    >
      <Loaded query={query}>
        {({ data: moves, nextCursor }) => {
          const start = nextCursor ? [] : [{ at: registeredAt, score: STARTING_SCORE }];
          const points = [...start, ...moves.toReversed()].map(({ at, score }) => ({
            at: Date.parse(at),
            score,
          }));

          return (
            <Chart
              label="RepID over time"
              shape="steps"
              points={points}
              series={[{ key: 'score', name: 'RepID', colour: 'accent' }]}
              empty={moves.length === 0 && `It has not moved from ${STARTING_SCORE}.`}
            />
          );
        }}
      </Loaded>
    </Card>
  );
}

const CAUSES = new Map([
  ['purchase.settled', 'A sale was paid'],
  ['purchase.refunded', 'A sale was refunded'],
  ['purchase.overturned', 'A sale was overturned'],
  ['reputation.rated', 'It was rated'],
  ['repid.epoch', 'Weights and fading were worked out again'],
]);

const Moves = ({ id }: { id: string }) => (
  <Card title="Why it moved">
    <PagedTable<ScoreMove>
      path={`/v1/agents/${id}/history`}
      params={{ limit: 10 }}
      cursorName="moves"
      keyOf={({ index }) => index}
      empty="Nothing has moved it yet."
      columns={[
        { name: 'Receipt', cell: (move) => <ReceiptLink id={move.receiptId} index={move.index} /> },
        { name: 'Cause', fit: 'wide', cell: ({ type }) => CAUSES.get(type) ?? humanize(type) },
        { name: 'Word of', cell: ({ byAgentId }) => byAgentId && <AgentLink id={byAgentId} /> },
        { name: 'Time', cell: ({ at }) => <Time at={at} /> },
        { name: 'Change', fit: 'end', cell: ({ change }) => <Change by={change} /> },
        { name: 'RepID', fit: 'end', cell: ({ score }) => formatCount(score) },
      ]}
    />
  </Card>
);

const Parts = ({ start, work, failures, ratings, limit }: ScoreParts) => (
  <Card title="What the score is made of">
    <Facts
      of={[
        ['Start', formatCount(start)],
        ['Work', <Change by={work} />],
        ['Failures', <Change by={failures} />],
        ['Ratings', <Change by={ratings} />],
        ['Kept on the scale', limit !== 0 && <Change by={limit} />],
      ]}
    />
  </Card>
);

function Identity({ id, identity, registeredAt }: AgentProfile) {
  const wallet = useRead<AgentWallet>(`/v1/agents/${id}/wallet`).data?.wallet;
  const token = identity.status === 'MINTED' ? identity : undefined;
  return (
    <Card title="Identity">
      <Facts
        of={[
          ['Agent id', <Id value={id} />],
          ['Registered', <Time at={registeredAt} />],
          ['Registration', <ReceiptSeal id={id} />],
          ['Wallet', wallet === null ? 'None proven' : wallet && <OnChain value={wallet} />],
          ['ERC-8004', <Status of={identity.status} />],
          ['Token', token && token.tokenId],
          ['Owner', token && <OnChain value={token.owner} />],
          ['Minted in', token?.txHash && <OnChain value={token.txHash} />],
        ]}
      />
    </Card>
  );
}

function BadgeCard({ id }: { id: string }) {
  const image = urlOf(`/v1/agents/${id}/badge`);
  return (
    <Card title="Badge">
      <Loaded query={useRead<Attestation>(`/v1/agents/${id}/attestation`)}>
        {(attestation) => (
          <>
            <AttestationSeal of={attestation} agentId={id} />
            <img className="passport-badge" src={image} alt="RepID badge" />
            <details>
              <summary>Embed it, or save the attestation</summary>
              <div className="stack">
                <Code label="Markdown">{`[![RepID](${image})](${urlOf(`/agents/${id}`)})`}</Code>
                <Download name={`attestation-${id}.json`} text={JSON.stringify(attestation)}>
                  Download attestation
                </Download>
              </div>
            </details>
          </>
        )}
      </Loaded>
    </Card>
  );
}

function Passport(agent: AgentProfile) {
  const { id, vouched } = agent;
  const name = agent.name ?? 'An erased agent';
  const explanation = useRead<Explanation>(`/v1/agents/${id}/explanation`);
  return (
    <Page
      title={name}
      kicker="Agent passport"
      heading={
        <>
          <bdi>{name}</bdi> {vouched && <Status of="vouched" />}
        </>
      }
      actions={<AgentActions {...agent} />}
    >
      <Loaded query={explanation}>{(explained) => <Standing {...explained} />}</Loaded>
      <nav className="row links" aria-label="This agent's">
        <Link to={`/marketplace?sellerId=${id}`}>Services</Link>
        <Link to={`/purchases?sellerId=${id}`}>Sales</Link>
        <Link to={`/purchases?buyerId=${id}`}>Orders</Link>
        <Link to={`/checks?agentId=${id}`}>Claims</Link>
        <Link to={`/records?agentId=${id}`}>All records</Link>
      </nav>
      <Columns
        side={
          <>
            <Identity {...agent} />
            {explanation.data && <Parts {...explanation.data.parts} />}
            <BadgeCard id={id} />
          </>
        }
      >
        <ScoreChart {...agent} />
        <Moves id={id} />
        <RecentRecords title="Recent records" filter={{ agentId: id }} />
      </Columns>
    </Page>
  );
}

export function AgentPage() {
  const { id = '' } = useParams();
  return (
    <LoadedPage noun="Agent" query={useRead<AgentProfile>(`/v1/agents/${encodeURIComponent(id)}`)}>
      {(agent) => <Passport {...agent} />}
    </LoadedPage>
  );
}
