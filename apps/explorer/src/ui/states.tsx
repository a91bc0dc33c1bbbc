import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'react-router';
import { ApiError } from '../api/http.js';
import { useRole } from '../api/session.js';
import { Icon } from './icon.js';
import { Card, Page } from './layout.js';

export const Loading = () => (
  <div className="loading" role="status" aria-label="Loading" aria-busy>
    <span />
    <span />
    <span />
  </div>
);

export const Empty = ({ children }: { children: ReactNode }) => <p className="empty">{children}</p>;

export const Failure = ({ error, retry }: { error: Error; retry?: () => void }) => (
  <div className="notice bad" role="alert">
    <p>{error.message}</p>
    {retry && (
      <button type="button" onClick={retry}>
        Try again
      </button>
    )}
  </div>
);

interface LoadedProps<Data> {
  query: UseQueryResult<Data>;
  children: (data: Data) => ReactNode;
}

/** A refresh that fails is shown above the last answer, which would otherwise pass for current. */
export function Loaded<Data>({ query, children }: LoadedProps<Data>) {
  if (query.isPending) return <Loading />;
  return (
    <>
      {query.error && <Failure error={query.error} retry={() => void query.refetch()} />}
      {query.data !== undefined && children(query.data)}
    </>
  );
}

/** For a page about one thing, which has no heading of its own until that has loaded. */
export function LoadedPage<Data>({ noun, ...props }: LoadedProps<Data> & { noun: string }) {
  const { data, error } = props.query;
  if (data !== undefined) return <Loaded {...props} />;
  if (error instanceof ApiError && error.status === 404)
    return <NotFound title={`${noun} not found`}>This ledger has none with that id.</NotFound>;
  return (
    <Page title={noun}>
      <Card>
        <Loaded {...props} />
      </Card>
    </Page>
  );
}

export const NotFound = ({ title, children }: { title: string; children: ReactNode }) => (
  <Page title={title}>
    <Card>
      <Empty>
        {children} Try the search box, or <Link to="/records">browse the records</Link>.
      </Empty>
    </Card>
  </Page>
);

export function SignInLink({ children = 'Sign in' }: { children?: ReactNode }) {
  const { pathname, search } = useLocation();
  return (
    <Link to="/sign-in" state={pathname + search}>
      {children}
    </Link>
  );
}

/** Stands where content was left out of an answer. */
export function Withheld({ what }: { what: string }) {
  const role = useRole();
  return (
    <p className="empty">
      <Icon name="lock" />{' '}
      {role === 'admin' || role === 'read-only' ? (
        `${what} has been erased. Every proof still holds.`
      ) : (
        <>
          {what} is private to the parties and the operator, or has been erased.{' '}
          {role === 'anonymous' && <SignInLink />}
        </>
      )}
    </p>
  );
}
