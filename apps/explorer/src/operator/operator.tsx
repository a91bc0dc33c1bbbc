import { Navigate, NavLink, Route, Routes, useLocation } from 'react-router';
import { useSession } from '../api/session.js';
import { Card, Page } from '../ui/layout.js';
import { Empty, LoadedPage, NotFound } from '../ui/states.js';
import { ChainPage, ReconciliationPage } from './chain.js';
import { KeysPage } from './keys.js';
import { DisputesPage, ErasurePage, VouchingPage } from './moderation.js';
import { QueuesPage } from './queues.js';
import { WebhookPage } from './webhook.js';
import { WebhooksPage } from './webhooks.js';

const SECTIONS = [
  ['', 'Queues', <QueuesPage />],
  ['/chain', 'Chain', <ChainPage />],
  ['/disputes', 'Disputes', <DisputesPage />],
  ['/webhooks', 'Webhooks', <WebhooksPage />],
  ['/keys', 'Keys', <KeysPage />],
  ['/vouching', 'Vouching', <VouchingPage />],
  ['/erasure', 'Erasure', <ErasurePage />],
  ['/reconciliation', 'Reconciliation', <ReconciliationPage />],
] as const;

const Sections = () => (
  <>
    <nav className="pills" aria-label="Operator">
      {SECTIONS.map(([path, name]) => (
        <NavLink key={path} to={`/operator${path}`} end={path === ''}>
          {name}
        </NavLink>
      ))}
    </nav>
    <Routes>
      {SECTIONS.map(([path, , page]) => (
        <Route key={path} path={path} element={page} />
      ))}
      <Route path="/webhooks/:id" element={<WebhookPage />} />
      <Route
        path="*"
        element={<NotFound title="Page not found">There is no such page.</NotFound>}
      />
    </Routes>
  </>
);

/** The server guards every route. This only spares a reader a page of refusals. */
export function OperatorPages() {
  const { pathname, search } = useLocation();
  return (
    <LoadedPage noun="Operator" query={useSession()}>
      {({ role }) => {
        if (role === 'anonymous')
          return <Navigate replace to="/sign-in" state={pathname + search} />;
        if (role !== 'agent') return <Sections />;
        return (
          <Page title="Operator">
            <Card>
              <Empty>These pages need an admin or read-only key. You signed in as an agent.</Empty>
            </Card>
          </Page>
        );
      }}
    </LoadedPage>
  );
}
