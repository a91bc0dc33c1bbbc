import type { ChainStatus, ChainTransaction, Reconciliation } from '#schemas';
import { useRead } from '../api/queries.js';
import { formatCount, formatUnits, humanize, plural } from '../ui/format.js';
import { Filters, useFilters, type FieldProps } from '../ui/forms.js';
import { Bullets, Card, Figures, Page } from '../ui/layout.js';
import { Empty, Failure, Loaded, Loading } from '../ui/states.js';
import { PagedTable } from '../ui/table.js';
import { Meter, OnChain, Status, Time, Usdc } from '../ui/values.js';

const FILTERS: FieldProps[] = [
  { name: 'wallet', label: 'Wallet', options: ['operator', 'relayer'], required: true },
  { name: 'status', label: 'Status', options: ['pending', 'succeeded', 'reverted', 'displaced'] },
];

/** Rounded down to a millionth, so that it never shows more gas than there is. */
const formatEther = (wei: string) => `${formatUnits(BigInt(wei) / 10n ** 12n, 6)} ETH`;

const Gas = ({ wallets, gasBudget: { used, limit } }: ChainStatus) => (
  <>
    {!wallets && <Failure error={new Error('The chain node does not answer.')} />}
    <Figures
      of={[
        ...Object.entries(wallets ?? {}).map(
          ([name, { address, balance, unconfirmed }]) =>
            [
              `${humanize(name)}'s gas`,
              formatEther(balance),
              <>
                <OnChain value={address} /> {formatCount(unconfirmed)} unconfirmed
              </>,
            ] as const,
        ),
        [
          'Daily gas budget',
          `${formatCount(used)} used`,
          <>
            <Meter label="Gas budget used" value={used} max={limit} /> of {formatCount(limit)}
          </>,
        ],
      ]}
    />
  </>
);

export const ChainPage = () => (
  <Page title="Chain" lead="What this ledger has sent, and the gas that it has left.">
    <Loaded query={useRead<ChainStatus>('/v1/chain', {}, { refetchInterval: 5000 })}>
      {(status) => <Gas {...status} />}
    </Loaded>
    <Card title="Transactions">
      <Filters fields={FILTERS} />
      <PagedTable<ChainTransaction>
        path="/v1/chain/transactions"
        params={useFilters(FILTERS)}
        refetchInterval={5000}
        keyOf={({ nonce, intent }) => `${nonce} ${intent}`}
        empty="No transaction matches."
        columns={[
          { name: 'Nonce', cell: ({ nonce }) => nonce },
          {
            name: 'Purpose',
            fit: 'wide',
            cell: ({ intent }) => <span title={intent}>{humanize(intent.replace(/ .*/, ''))}</span>,
          },
          { name: 'Status', cell: ({ status }) => <Status of={status} /> },
          { name: 'Transaction', cell: ({ txHash }) => txHash && <OnChain value={txHash} /> },
          { name: 'Block', fit: 'end', cell: ({ blockNumber }) => blockNumber },
          { name: 'Sent', fit: 'end', cell: ({ createdAt }) => <Time at={createdAt} /> },
        ]}
      />
    </Card>
  </Page>
);

const Books = ({ ok, purchases, feedback, totals, differences }: Reconciliation) => (
  <>
    <p className={`notice ${ok ? 'good' : 'bad'}`} role="status">
      The log and the chain {ok ? 'agree on' : 'differ, over'} {plural(purchases, 'purchase')} and{' '}
      {plural(feedback, 'piece')} of feedback.
    </p>
    <Figures
      of={[
        ['Paid in', <Usdc amount={totals.paidIn} />],
        ['To sellers', <Usdc amount={totals.toSellers} />],
        ['Back to payers', <Usdc amount={totals.toPayers} />],
        ['Held in escrow', <Usdc amount={totals.held} />],
        ['In vaults', <Usdc amount={totals.inVaults} />],
      ]}
    />
    {differences.length > 0 && (
      <Card title="Differences">
        <Bullets of={differences} />
      </Card>
    )}
  </>
);

export function ReconciliationPage() {
  // It reads every purchase from the chain, so it runs only when asked.
  const query = useRead<Reconciliation>('/v1/reconciliation', {}, { enabled: false });
  const outcome = () => {
    if (query.error && !query.isFetching) return <Failure error={query.error} />;
    if (query.data && !query.isFetching) return <Books {...query.data} />;
    return <Card>{query.isFetching ? <Loading /> : <Empty>Not run yet.</Empty>}</Card>;
  };
  return (
    <Page
      title="Reconciliation"
      lead="Compares every purchase and piece of feedback in the log with the chain."
      actions={
        <button
          className="primary"
          disabled={query.isFetching}
          onClick={() => void query.refetch()}
        >
          Reconcile now
        </button>
      }
    >
      {outcome()}
    </Page>
  );
}
