import type { ReactNode } from 'react';
import { Link, useSearchParams } from 'react-router';
import type { Params } from '../api/http.js';
import { usePage } from '../api/queries.js';
import { Empty, Loaded } from './states.js';

export interface Column<Row> {
  name: string;
  cell: (row: Row, place: number) => ReactNode;
  /** `wide` takes the spare room and wraps; `end` is for figures and buttons. */
  fit?: 'wide' | 'end';
}

interface TableProps<Row> {
  rows: readonly Row[];
  columns: readonly Column<Row>[];
  keyOf: (row: Row) => string | number;
  empty: ReactNode;
  /** Keeps its columns on a narrow screen, where rows otherwise become lists. */
  compact?: boolean;
}

export const byId = ({ id }: { id: string }) => id;

export function Table<Row>({ rows, columns, keyOf, empty, compact }: TableProps<Row>) {
  if (rows.length === 0) return <Empty>{empty}</Empty>;
  return (
    <div className={compact ? 'table' : 'table folding'}>
      <table>
        <thead>
          <tr>
            {columns.map(({ name, fit }) => (
              <th key={name} scope="col" className={fit}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, place) => (
            <tr key={keyOf(row)}>
              {columns.map(({ name, cell, fit }) => (
                <td key={name} data-name={name} className={fit}>
                  {cell(row, place)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Pager({ name, next }: { name: string; next: string | null }) {
  const [search] = useSearchParams();
  if (!next && !search.has(name)) return null;
  const from = (cursor?: string) => {
    const changed = new URLSearchParams(search);
    if (cursor) changed.set(name, cursor);
    else changed.delete(name);
    return `?${String(changed)}`;
  };
  // A list among others on its page stays in view.
  const link = { className: 'button', preventScrollReset: name !== 'cursor' };
  return (
    <div className="pager">
      {search.has(name) && (
        <Link {...link} to={from()}>
          First page
        </Link>
      )}
      {next && (
        <Link {...link} to={from(next)}>
          Next page
        </Link>
      )}
    </div>
  );
}

interface PagedProps<Row> {
  path: string;
  params?: Params;
  /** The part of the page's address that holds the cursor. */
  cursorName?: string;
  refetchInterval?: number;
  children: (rows: Row[]) => ReactNode;
}

export function Paged<Row>(props: PagedProps<Row>) {
  const { path, params, cursorName = 'cursor', refetchInterval, children } = props;
  const cursor = useSearchParams()[0].get(cursorName) ?? undefined;
  const query = usePage<Row>(path, { limit: 25, ...params, cursor }, { refetchInterval });
  return (
    <>
      <Loaded query={query}>
        {({ data, nextCursor }) =>
          // A search by words reads only so far at a time.
          data.length === 0 && nextCursor ? (
            <Empty>Nothing matches so far. The next page searches further.</Empty>
          ) : (
            children(data)
          )
        }
      </Loaded>
      {!query.isPending && <Pager name={cursorName} next={query.data?.nextCursor ?? null} />}
    </>
  );
}

export function PagedTable<Row>(
  props: Omit<PagedProps<Row>, 'children'> & Omit<TableProps<Row>, 'rows'>,
) {
  return <Paged<Row> {...props}>{(rows) => <Table {...props} rows={rows} />}</Paged>;
}
