import { Link } from 'react-router';
import type { RecordSummary } from '#schemas';
import { usePage } from '../api/queries.js';
import { formatCount } from '../ui/format.js';
import { Card } from '../ui/layout.js';
import { Empty, Loaded } from '../ui/states.js';
import type { Column } from '../ui/table.js';
import { Time } from '../ui/values.js';
import { Sentence } from './sentence.js';

export const ReceiptLink = ({ id, index }: { id: string; index: number }) => (
  <Link to={`/receipts/${id}`} aria-label={`Receipt ${index}`}>
    #{formatCount(index)}
  </Link>
);

export const recordColumns: Column<RecordSummary>[] = [
  { name: 'Receipt', cell: (record) => <ReceiptLink {...record} /> },
  { name: 'Event', fit: 'wide', cell: (record) => <Sentence of={record} /> },
  { name: 'Type', cell: ({ type }) => <code className="hint">{type}</code> },
  { name: 'Time', fit: 'end', cell: ({ at }) => <Time at={at} /> },
];

const RecordFeed = ({ records }: { records: RecordSummary[] }) =>
  records.length === 0 ? (
    <Empty>None so far.</Empty>
  ) : (
    <ol className="feed">
      {records.map((record) => (
        <li key={record.id}>
          <p>
            <Sentence of={record} />
          </p>
          <p className="hint">
            <ReceiptLink {...record} /> · <Time at={record.at} />
          </p>
        </li>
      ))}
    </ol>
  );

interface RecentProps {
  title: string;
  filter: Record<string, string>;
  exceptId?: string;
}

export function RecentRecords({ title, filter, exceptId }: RecentProps) {
  const query = usePage<RecordSummary>('/v1/records', { ...filter, limit: 8 });
  const all = <Link to={`/records?${String(new URLSearchParams(filter))}`}>See all</Link>;
  return (
    <Card title={title} actions={query.data?.nextCursor && all}>
      <Loaded query={query}>
        {({ data }) => <RecordFeed records={data.filter(({ id }) => id !== exceptId)} />}
      </Loaded>
    </Card>
  );
}
