import type { ModelCard, QuorumHealth } from '#schemas';
import { useRead } from '../api/queries.js';
import { formatCount, formatUnits, humanize } from '../ui/format.js';
import { Card, Figures, Page } from '../ui/layout.js';
import { Loaded } from '../ui/states.js';
import { Table, type Column } from '../ui/table.js';
import { Badge } from '../ui/values.js';
import { CheckSections } from './frame.js';

type Tally = Pick<ModelCard, 'asked' | 'answered' | 'meanLatencyMs'>;

const counted = <Row,>(name: string, countOf: (row: Row) => number): Column<Row> => ({
  name,
  fit: 'end',
  cell: (row) => formatCount(countOf(row)),
});

const TALLY: Column<Tally>[] = [
  counted('Asked', (row) => row.asked),
  counted('Answered', (row) => row.answered),
  {
    name: 'Mean time',
    fit: 'end',
    cell: ({ meanLatencyMs: ms }) => (ms === null ? null : `${formatCount(ms)} ms`),
  },
];

const CARDS: Column<ModelCard>[] = [
  { name: 'Family', fit: 'wide', cell: ({ family }) => <strong>{family}</strong> },
  ...TALLY,
  counted('True', (card) => card.saidTrue),
  counted('False', (card) => card.saidFalse),
  counted('Unsure', (card) => card.saidUnsure),
  counted('Agreed', (card) => card.agreed),
  counted('Opposed', (card) => card.opposed),
  { name: 'Cost', fit: 'end', cell: ({ costMicros }) => `$${formatUnits(BigInt(costMicros), 6)}` },
];

const VOTERS: Column<QuorumHealth['voters'][number]>[] = [
  { name: 'Voter', cell: ({ voter }) => voter },
  { name: 'Family', cell: ({ family }) => family },
  {
    name: 'Last answer',
    fit: 'wide',
    cell: ({ asked, lastFault }) =>
      lastFault ? (
        <Badge tone="bad">{humanize(lastFault)}</Badge>
      ) : (
        <Badge tone={asked ? 'good' : 'plain'}>{asked ? 'Answered' : 'Not asked'}</Badge>
      ),
  },
  ...TALLY,
];

const Health = (health: QuorumHealth) => (
  <>
    <Figures
      of={[
        [
          'Quorum',
          health.canDecide ? 'Can decide' : 'Cannot decide',
          health.basis === 'measured'
            ? 'by recent votes'
            : 'by its settings: none was asked lately',
        ],
        ['Voters answering', `${health.answering} of ${health.configured}`],
        ['Families', health.families.length, 'a verdict takes two'],
      ]}
    />
    <Card title="Voters" hint={`In the last ${health.windowHours} hours`}>
      <Table
        rows={health.voters}
        columns={VOTERS}
        keyOf={({ voter }) => voter}
        empty="No model is configured, so checks that need one end as not checked."
      />
    </Card>
  </>
);

export const ModelsPage = () => (
  <>
    <CheckSections />
    <Page title="Model card" lead="How each model has voted. It does not say which was right.">
      <Loaded query={useRead<QuorumHealth>('/v1/quorum')}>
        {(health) => <Health {...health} />}
      </Loaded>
      <Card
        title="Families"
        hint="Agreed: made a verdict with another family. Opposed: true against false."
      >
        <Loaded query={useRead<ModelCard[]>('/v1/quorum/models')}>
          {(cards) => (
            <Table
              rows={cards}
              columns={CARDS}
              keyOf={({ family }) => family}
              empty="No model has voted yet."
            />
          )}
        </Loaded>
      </Card>
    </Page>
  </>
);
