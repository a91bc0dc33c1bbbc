import type { CheckSummary } from '#schemas';
import { AgentLink } from '../records/agent-link.js';
import { humanize } from '../ui/format.js';
import { Filters, PERIOD_FILTERS, useFilters, type FieldProps } from '../ui/forms.js';
import { Card, Page } from '../ui/layout.js';
import { byId, PagedTable } from '../ui/table.js';
import { Id, Status, Time } from '../ui/values.js';
import { CheckSections } from './frame.js';
import { METHODS } from './methods.js';

const FILTERS: FieldProps[] = [
  { name: 'verdict', label: 'Verdict', options: ['SUPPORTED', 'CONTRADICTED', 'NOT_CHECKED'] },
  { name: 'method', label: 'Method', options: METHODS },
  { name: 'agentId', label: 'Agent id' },
  ...PERIOD_FILTERS,
];

export const ChecksPage = () => (
  <>
    <CheckSections />
    <Page title="Verdicts" lead="A claim that could not be checked never counts as supported.">
      <Card>
        <Filters fields={FILTERS} />
        <PagedTable<CheckSummary>
          path="/v1/checks"
          params={useFilters(FILTERS)}
          keyOf={byId}
          empty="No check matches."
          columns={[
            { name: 'Check', cell: ({ id }) => <Id value={id} to={`/checks/${id}`} /> },
            { name: 'Verdict', cell: ({ verdict }) => <Status of={verdict} /> },
            { name: 'Method', cell: ({ method }) => humanize(method) },
            { name: 'Evidence', cell: ({ evidenceClass }) => humanize(evidenceClass) },
            { name: 'Claim by', cell: ({ agentId }) => agentId && <AgentLink id={agentId} /> },
            { name: 'Time', fit: 'end', cell: ({ at }) => <Time at={at} /> },
          ]}
        />
      </Card>
    </Page>
  </>
);
