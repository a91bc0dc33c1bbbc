import { Link, useSearchParams } from 'react-router';
import type { ActivityCounts, ListedCheckpoint, RecordSummary, Stats } from '#schemas';
import { useLog, usePage, useRead } from '../api/queries.js';
import { Chart } from '../charts/charts.js';
import type { Series } from '../charts/plot.js';
import { CheckpointSeal } from '../proof/checkpoint-seal.js';
import { recordColumns } from '../records/record-list.js';
import { formatCount, formatUsdc, plural } from '../ui/format.js';
import { Card, Columns, Facts, Figures } from '../ui/layout.js';
import { Empty, Loaded } from '../ui/states.js';
import { byId, Table } from '../ui/table.js';
import { Id, OnChain, Time, Usdc } from '../ui/values.js';
import { SearchBox } from './search.js';

// Asking for the newest few costs the same however fast the log grows. A stream of them all would not.
const LIVE = { refetchInterval: 2000 };
const SLOW = { refetchInterval: 10_000 };

const PERIODS = [
  { name: 'hour', label: 'Last hour', interval: 'minute', points: 60 },
  { name: 'day', label: '24 hours', interval: 'hour', points: 24 },
  { name: 'month', label: '30 days', interval: 'day', points: 30 },
] as const;

const VERDICTS: Series[] = [
  { key: 'supported', name: 'Supported', colour: 'good' },
  { key: 'contradicted', name: 'Contradicted', colour: 'bad' },
  { key: 'notChecked', name: 'Not checked', colour: 'warn' },
];

const checksIn = (counts: ActivityCounts) =>
  counts.supported + counts.contradicted + counts.notChecked;

const Totals = ({ of }: { of: ActivityCounts }) => (
  <Figures
    of={[
      ['Records', formatCount(of.records), 'each with a receipt'],
      ['Checks', formatCount(checksIn(of)), `${formatCount(of.contradicted)} contradicted`],
      [
        'Paid to sellers',
        <Usdc amount={of.volume} />,
        `${formatCount(of.settled)} settled, ${formatCount(of.refunded)} refunded`,
      ],
      ['Agents', formatCount(of.agents), plural(of.ratings, 'rating')],
    ]}
  />
);

function Charts({ series }: Stats) {
  const points = series.map((each) => ({
    ...each,
    at: Date.parse(each.start),
    usdc: Number(each.volume) / 1e6,
  }));
  const paid = series.reduce((sum, { volume }) => sum + BigInt(volume), 0n);
  const checks = series.reduce((sum, each) => sum + checksIn(each), 0);
  return (
    <div className="halves">
      <Card title="Volume" hint={`${formatUsdc(paid)} paid to sellers in this period`}>
        <Chart
          label="USDC paid to sellers over time"
          shape="bars"
          points={points}
          series={[{ key: 'usdc', name: 'Paid', colour: 'accent' }]}
          unit=" USDC"
          fractional
          empty={paid === 0n && 'Nothing was paid in this period.'}
        />
      </Card>
      <Card title="Verdicts" hint={`${formatCount(checks)} in this period`}>
        <Chart
          label="Verdicts over time"
          shape="bars"
          points={points}
          series={VERDICTS}
          empty={checks === 0 && 'Nothing was checked in this period.'}
        />
      </Card>
    </div>
  );
}

function Activity() {
  const chosen = useSearchParams()[0].get('period');
  const period = PERIODS.find(({ name }) => name === chosen) ?? PERIODS[1];
  const { interval, points } = period;
  const query = useRead<Stats>('/v1/stats', { interval, points }, SLOW);
  return (
    <Loaded query={query}>
      {(stats) => (
        <>
          <Totals of={stats.totals} />
          <nav className="pills" aria-label="Period">
            {PERIODS.map(({ name, label }) => (
              <Link
                key={name}
                to={`?period=${name}`}
                aria-current={name === period.name || undefined}
                preventScrollReset
              >
                {label}
              </Link>
            ))}
          </nav>
          <Charts {...stats} />
        </>
      )}
    </Loaded>
  );
}

function LatestCheckpoint({ anchored }: { anchored?: true }) {
  const query = usePage<ListedCheckpoint>('/v1/checkpoints', { anchored, limit: 1 }, SLOW);
  const latest = query.data?.data[0];
  return (
    <Card
      title={anchored ? 'Latest anchor' : 'Latest checkpoint'}
      hint={anchored && latest && 'Its proof is checked here, its place on chain is not.'}
      actions={latest && <CheckpointSeal of={latest} />}
    >
      <Loaded query={query}>
        {() =>
          latest ? (
            <Facts
              of={[
                ['Records', formatCount(latest.size)],
                ['Up to', latest.lastRecordAt && <Time at={latest.lastRecordAt} />],
                ['Root', <Id value={latest.rootHash} />],
                [
                  'Transaction',
                  anchored && latest.anchor && <OnChain value={latest.anchor.txHash} />,
                ],
                ['Block', anchored && latest.anchor && formatCount(latest.anchor.blockNumber)],
              ]}
            />
          ) : (
            <Empty>No checkpoint is on chain yet.</Empty>
          )
        }
      </Loaded>
    </Card>
  );
}

const ThisLog = () => (
  <Card title="This log">
    <Loaded query={useLog()}>
      {({ origin, verifierKey, chain }) => (
        <Facts
          of={[
            ['Name', <bdi>{origin}</bdi>],
            ['Verifier key', <Id value={verifierKey} to="/verify" />],
            ['Chain', chain.network === 'local' ? 'Local, with test money' : 'Base Sepolia'],
            ['Escrow', <OnChain value={chain.escrow} />],
          ]}
        />
      )}
    </Loaded>
  </Card>
);

function LiveRecords() {
  const query = usePage<RecordSummary>('/v1/records', { limit: 12 }, LIVE);
  return (
    <Card title="Live records" actions={<Link to="/records">See all</Link>}>
      <Loaded query={query}>
        {({ data }) => (
          <Table
            rows={data}
            keyOf={byId}
            columns={recordColumns.filter(({ name }) => name !== 'Type')}
            empty="Nothing is recorded yet. “counterfoil demo” plays two sales."
          />
        )}
      </Loaded>
    </Card>
  );
}

export const HomePage = () => (
  <>
    <title>Counterfoil</title>
    <header className="hero">
      <h1>Every claim, payment and rating has a receipt.</h1>
      <p className="lead">Look one up, and your own browser verifies its proof.</p>
      <SearchBox />
    </header>
    <Activity />
    <Columns
      side={
        <>
          <LatestCheckpoint />
          <LatestCheckpoint anchored />
          <ThisLog />
        </>
      }
    >
      <LiveRecords />
    </Columns>
  </>
);
