import type { RecordSummary } from '#schemas';
import { urlOf } from '../api/http.js';
import { recordColumns } from '../records/record-list.js';
import { Filters, PERIOD_FILTERS, useFilters, type FieldProps } from '../ui/forms.js';
import { Icon } from '../ui/icon.js';
import { Card, Page } from '../ui/layout.js';
import { byId, PagedTable } from '../ui/table.js';

const KINDS = [
  ...['agent', 'check', 'claim', 'comparison', 'concept', 'content', 'document', 'documents'],
  ...['faucet', 'feedback', 'identity', 'key', 'log', 'order', 'outcome', 'purchase', 'repid'],
  ...['repositories', 'reputation', 'service', 'tools', 'wallet', 'webhook', 'work'],
];

const EXPORTABLE: FieldProps[] = [
  { name: 'type', label: 'Type', options: KINDS },
  { name: 'agentId', label: 'Agent id' },
  ...PERIOD_FILTERS,
];

/** Other pages link here with these, which an export cannot narrow by. */
const LINKED: FieldProps[] = [
  { name: 'mentions', label: 'Mentions' },
  { name: 'stream', label: 'Stream' },
];

export function RecordsPage() {
  const linked = useFilters(LINKED);
  const fields = [...EXPORTABLE, ...LINKED.filter(({ name }) => name in linked)];
  const filters = useFilters(fields);
  const exportAs = (format: string, label: string) => (
    <a
      className="button"
      download={`records.${format}`}
      href={urlOf('/v1/export', { ...filters, format })}
    >
      <Icon name="download" /> {label}
    </a>
  );
  return (
    <Page
      title="Records"
      lead="The whole log, newest first. Nothing in it can be changed or removed."
      actions={
        fields.length === EXPORTABLE.length && (
          <>
            {exportAs('csv', 'Export CSV')}
            {exportAs('jsonl', 'Export receipts')}
          </>
        )
      }
    >
      <Card>
        <Filters fields={fields} />
        <PagedTable<RecordSummary>
          path="/v1/records"
          params={filters}
          keyOf={byId}
          columns={recordColumns}
          empty="No record matches."
        />
      </Card>
    </Page>
  );
}
