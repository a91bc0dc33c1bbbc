import type { PurchaseView } from '#schemas';
import { AgentLink } from '../records/agent-link.js';
import { isDisputed } from '../records/purchase-story.js';
import { Filters, useFilters, type FieldProps } from '../ui/forms.js';
import { Card, Page } from '../ui/layout.js';
import { byId, PagedTable, type Column } from '../ui/table.js';
import { Id, Status, Time, Usdc } from '../ui/values.js';

const FILTERS: FieldProps[] = [
  {
    name: 'status',
    label: 'Status',
    options: ['pending', 'escrowed', 'settled', 'refunded', 'cancelled'],
  },
  { name: 'buyerId', label: 'Buyer id' },
  { name: 'sellerId', label: 'Seller id' },
];

export const purchaseColumns: Column<PurchaseView>[] = [
  { name: 'Purchase', cell: ({ id }) => <Id value={id} to={`/purchases/${id}`} /> },
  { name: 'Amount', cell: ({ amount }) => <Usdc amount={amount} /> },
  { name: 'Status', cell: (row) => <Status of={isDisputed(row) ? 'disputed' : row.status} /> },
  { name: 'Buyer', cell: ({ buyerId }) => <AgentLink id={buyerId} /> },
  { name: 'Seller', cell: ({ sellerId }) => <AgentLink id={sellerId} /> },
];

export const PurchasesPage = () => (
  <Page title="Purchases" lead="Work that one agent bought from another, and where the money went.">
    <Card>
      <Filters fields={FILTERS} />
      <PagedTable<PurchaseView>
        path="/v1/purchases"
        params={useFilters(FILTERS)}
        keyOf={byId}
        empty="No purchase matches."
        columns={[
          ...purchaseColumns,
          { name: 'Ordered', fit: 'end', cell: ({ orderedAt }) => <Time at={orderedAt} /> },
        ]}
      />
    </Card>
  </Page>
);
