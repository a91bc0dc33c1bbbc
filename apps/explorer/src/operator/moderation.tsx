import type { PurchaseView, RecordSummary } from '#schemas';
import { post } from '../api/http.js';
import { AgentList } from '../pages/agents.js';
import { purchaseColumns } from '../pages/purchases.js';
import { recordColumns } from '../records/record-list.js';
import { Action } from '../ui/action.js';
import { Field } from '../ui/forms.js';
import { Card, Page } from '../ui/layout.js';
import { byId, PagedTable } from '../ui/table.js';
import { Time } from '../ui/values.js';
import { FOR_GOOD, ResolveDispute, Vouch } from './actions.js';

export const DisputesPage = () => (
  <Page title="Disputes" lead="Open a purchase to read the order, the work and the complaint.">
    <Card>
      <PagedTable<PurchaseView>
        path="/v1/purchases"
        params={{ disputed: true }}
        keyOf={byId}
        empty="No dispute awaits you."
        columns={[
          ...purchaseColumns.filter(({ name }) => name !== 'Status'),
          { name: 'Decide by', cell: ({ resolveBy }) => resolveBy && <Time at={resolveBy} /> },
          { name: 'Actions', fit: 'end', cell: (purchase) => <ResolveDispute {...purchase} /> },
        ]}
      />
    </Card>
  </Page>
);

export const VouchingPage = () => (
  <Page title="Vouching" lead="All weight in RepID starts at the agents that you vouch for.">
    <AgentList more={[{ name: 'Actions', fit: 'end', cell: (agent) => <Vouch {...agent} /> }]} />
  </Page>
);

const EraseById = ({ noun, route, reach }: { noun: string; route: string; reach: string }) => (
  <Action
    label={`Erase ${noun}`}
    title={`Erase ${noun}'s content`}
    danger
    run={({ id = '' }) => post(`${route}/${encodeURIComponent(id.trim())}/erase`)}
    done="The content is erased."
  >
    <Field name="id" label="Its id" required hint={reach} />
    <p>{FOR_GOOD}</p>
  </Action>
);

export const ErasurePage = () => (
  <Page
    title="Erasure"
    lead="Removes private content for good. Backups and saved receipts are out of its reach."
    actions={
      <>
        <EraseById
          noun="a record"
          route="/v1/receipts"
          reach="For any record of a purchase, the whole purchase's content goes."
        />
        <EraseById
          noun="an agent"
          route="/v1/agents"
          reach="Its name goes, and the content of every record that it wrote or is named in."
        />
      </>
    }
  >
    <Card title="Past erasures">
      <PagedTable<RecordSummary>
        path="/v1/records"
        params={{ type: 'content.erased' }}
        keyOf={byId}
        columns={recordColumns.filter(({ name }) => name !== 'Type')}
        empty="Nothing has been erased."
      />
    </Card>
  </Page>
);
