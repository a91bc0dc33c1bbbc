import { Link, Navigate, useNavigate, useSearchParams } from 'react-router';
import type { SearchHit } from '#schemas';
import { useRead } from '../api/queries.js';
import { Sentence } from '../records/sentence.js';
import { humanize, shorten } from '../ui/format.js';
import { submitting } from '../ui/forms.js';
import { Icon } from '../ui/icon.js';
import { Card, Page } from '../ui/layout.js';
import { Empty, Loaded } from '../ui/states.js';
import { Table } from '../ui/table.js';

export function SearchBox() {
  const navigate = useNavigate();
  const search = submitting(({ q = '' }) => {
    if (q.trim()) void navigate(`/search?${String(new URLSearchParams({ q: q.trim() }))}`);
  });
  return (
    <form role="search" className="search" onSubmit={search}>
      <Icon name="search" />
      <input
        type="search"
        name="q"
        aria-label="Search"
        aria-keyshortcuts="/"
        placeholder="Search by id, hash, index, agent name, wallet or transaction"
        autoComplete="off"
        spellCheck={false}
      />
    </form>
  );
}

const PAGES: Record<SearchHit['kind'], (id: string) => string> = {
  agent: (id) => `/agents/${id}`,
  purchase: (id) => `/purchases/${id}`,
  service: (id) => `/marketplace/${id}`,
  receipt: (id) => `/receipts/${id}`,
  check: (id) => `/checks/${id}`,
  checkpoint: (size) => `/checkpoints?cursor=${Number(size) + 1}`,
};

const pageOf = ({ kind, id }: SearchHit) => PAGES[kind](id);

/** A thing has the id of the receipt that began it, so two hits of one id are no real choice. */
function onlyPageFor(hits: SearchHit[]): string | undefined {
  const [first] = hits;
  if (!first || hits.some(({ id }) => id !== first.id)) return undefined;
  const isReceipt = first.kind === 'check' && first.record?.id === first.id;
  return isReceipt ? PAGES.receipt(first.id) : pageOf(first);
}

const Hits = ({ hits }: { hits: SearchHit[] }) => (
  <Table
    rows={hits}
    keyOf={({ kind, id, matched }) => kind + id + matched}
    empty={
      <>
        Nothing matches. An id or a hash must be whole. To find a service by its words, search the{' '}
        <Link to="/marketplace">marketplace</Link>.
      </>
    }
    columns={[
      {
        name: 'Result',
        fit: 'wide',
        cell: (hit) => (
          <Link className="name" to={pageOf(hit)}>
            {humanize(hit.kind)} <bdi>{hit.name ?? shorten(hit.id)}</bdi>
          </Link>
        ),
      },
      { name: 'Record', fit: 'wide', cell: ({ record }) => record && <Sentence of={record} /> },
      { name: 'Matched', fit: 'end', cell: ({ matched }) => humanize(matched) },
    ]}
  />
);

export function SearchPage() {
  const typed = useSearchParams()[0].get('q')?.trim() ?? '';
  const query = useRead<SearchHit[]>('/v1/search', { q: typed }, { enabled: typed !== '' });
  const only = query.data && !query.isFetching && onlyPageFor(query.data);
  if (only) return <Navigate replace to={only} />;
  return (
    <Page title="Search" lead={typed && <bdi>{typed}</bdi>}>
      <Card>
        {typed ? (
          <Loaded query={query}>{(hits) => <Hits hits={hits} />}</Loaded>
        ) : (
          <Empty>Type something in the search box.</Empty>
        )}
      </Card>
    </Page>
  );
}
