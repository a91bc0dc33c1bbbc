import type { FailingWork, QueueStatus } from '#schemas';
import { post } from '../api/http.js';
import { useRead } from '../api/queries.js';
import { Action } from '../ui/action.js';
import { formatCount, humanize, plural } from '../ui/format.js';
import { Card, Figures, Page } from '../ui/layout.js';
import { Loaded } from '../ui/states.js';
import { Table, type Column } from '../ui/table.js';
import { Badge, Id, Time } from '../ui/values.js';

const Retry = ({ kind, subject }: FailingWork) => (
  <Action
    label="Retry"
    title="Retry this job now?"
    run={() => post('/v1/chain/retry', { kind, subject })}
    done="The job is queued again."
  >
    <p>A job is safe to run twice: no payment is sent again.</p>
  </Action>
);

const FAILING: Column<FailingWork>[] = [
  { name: 'Job', cell: ({ kind }) => humanize(kind) },
  {
    name: 'Subject',
    cell: ({ subject }) => <Id value={subject} to={`/search?q=${encodeURIComponent(subject)}`} />,
  },
  { name: 'Error', fit: 'wide', cell: ({ error }) => error },
  { name: 'Attempts', fit: 'end', cell: ({ attempts }) => attempts },
  {
    name: 'Next try',
    cell: ({ retryAt }) =>
      retryAt ? <Time at={retryAt} /> : <Badge tone="bad">Waits for you</Badge>,
  },
  { name: 'Actions', fit: 'end', cell: (job) => job.retryable && <Retry {...job} /> },
];

const VIEWS: Column<QueueStatus['views'][number]>[] = [
  { name: 'View', fit: 'wide', cell: ({ name }) => humanize(name) },
  {
    name: 'Lag',
    cell: ({ lag }) =>
      lag === 0 ? (
        <Badge tone="good">Up to date</Badge>
      ) : (
        <Badge tone="warn">{plural(lag, 'record')}</Badge>
      ),
  },
  {
    name: 'Actions',
    fit: 'end',
    cell: ({ name }) => (
      <Action
        label="Rebuild"
        title={`Rebuild the ${name} view?`}
        run={() => post('/v1/views/rebuild', { view: name })}
        done="The view is rebuilt."
      >
        <p>It is dropped and read again from the log. Lists that use it wait until that is done.</p>
      </Action>
    ),
  },
];

const Queues = ({ workers, backend, depth, owed, failing, views }: QueueStatus) => (
  <>
    {workers === 0 && (
      <p className="notice bad" role="alert">
        No worker is running, so nothing is paid out, anchored or delivered.
      </p>
    )}
    <Figures
      of={[
        [
          'Workers',
          formatCount(workers),
          `queued in ${backend === 'redis' ? 'Redis' : 'the database'}`,
        ],
        ...(['waiting', 'active', 'delayed'] as const).map(
          (state) => [humanize(state), depth ? formatCount(depth[state]) : 'Not known'] as const,
        ),
      ]}
    />
    <Card title="Failed jobs">
      <Table
        rows={failing}
        columns={FAILING}
        keyOf={(job) => job.kind + job.subject}
        empty="No job is failing."
      />
    </Card>
    <div className="halves">
      <Card title="Projection lag" hint="Records that each view has yet to read">
        <Table
          compact
          rows={views}
          columns={VIEWS}
          keyOf={({ name }) => name}
          empty="There is no view."
        />
      </Card>
      <Card title="Work owed" hint="What the log calls for now">
        <Table
          compact
          rows={owed.filter(({ count }) => count > 0)}
          keyOf={({ kind }) => kind}
          empty="Nothing is owed."
          columns={[
            { name: 'Job', fit: 'wide', cell: ({ kind }) => humanize(kind) },
            { name: 'Count', fit: 'end', cell: ({ count }) => formatCount(count) },
          ]}
        />
      </Card>
    </div>
  </>
);

export const QueuesPage = () => (
  <Page title="Queues" lead="Background work, and how far each view is behind the log.">
    <Loaded query={useRead<QueueStatus>('/v1/queues', {}, { refetchInterval: 3000 })}>
      {(status) => <Queues {...status} />}
    </Loaded>
  </Page>
);
