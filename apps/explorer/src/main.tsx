import { QueryClientProvider } from '@tanstack/react-query';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { createBrowserRouter, RouterProvider, useRouteError } from 'react-router';
import { queryClient } from './api/queries.js';
import { CheckPage } from './checks/check.js';
import { ChecksPage } from './checks/checks.js';
import { ModelsPage } from './checks/models.js';
import { OkfPage } from './checks/okf.js';
import { RunCheckPage } from './checks/run-check.js';
import { TrackedClaimPage, TrackedClaimsPage } from './checks/tracked.js';
import { OperatorPages } from './operator/operator.js';
import { AgentPage } from './pages/agent.js';
import { AgentsPage, LeaderboardPage } from './pages/agents.js';
import { CheckpointsPage } from './pages/checkpoints.js';
import { HomePage } from './pages/home.js';
import { MarketplacePage, ServicePage } from './pages/marketplace.js';
import { PurchasePage } from './pages/purchase.js';
import { PurchasesPage } from './pages/purchases.js';
import { ReceiptPage } from './pages/receipt.js';
import { RecordsPage } from './pages/records.js';
import { SearchPage } from './pages/search.js';
import { SignInPage } from './pages/sign-in.js';
import { VerifyPage } from './pages/verify.js';
import { Shell } from './shell.js';
import { Page } from './ui/layout.js';
import { Failure, NotFound } from './ui/states.js';

/** An answer of the wrong shape, or a script that a newer release has replaced. */
function Crash() {
  const error = useRouteError();
  const cause = error instanceof Error ? error.message : 'The cause is not known.';
  return (
    <Page title="This page cannot be shown">
      <Failure error={new Error(cause)} retry={() => location.reload()} />
    </Page>
  );
}

// The server must know each path's first word too: see SECTIONS in apps/api/src/explorer/pages.ts.
const PAGES = {
  '/': HomePage,
  '/agents': AgentsPage,
  '/agents/:id': AgentPage,
  '/checkpoints': CheckpointsPage,
  '/checks': ChecksPage,
  '/checks/new': RunCheckPage,
  '/checks/okf': OkfPage,
  '/checks/models': ModelsPage,
  '/checks/tracked': TrackedClaimsPage,
  '/checks/tracked/:id': TrackedClaimPage,
  '/checks/:id': CheckPage,
  '/leaderboard': LeaderboardPage,
  '/marketplace': MarketplacePage,
  '/marketplace/:id': ServicePage,
  '/operator/*': OperatorPages,
  '/purchases': PurchasesPage,
  '/purchases/:id': PurchasePage,
  '/receipts/:id': ReceiptPage,
  '/records': RecordsPage,
  '/search': SearchPage,
  '/sign-in': SignInPage,
  '/verify': VerifyPage,
  '*': () => <NotFound title="Page not found">There is no such page.</NotFound>,
};

// A relative base is resolved anew by some browsers when the address changes, so it is fixed here.
const root = new URL(document.baseURI);
document.querySelector('base')?.setAttribute('href', root.href);

const children = Object.entries(PAGES).map(([path, Component]) => ({
  path,
  Component,
  ErrorBoundary: Crash,
}));
const router = createBrowserRouter([{ Component: Shell, ErrorBoundary: Crash, children }], {
  basename: root.pathname.slice(0, -1) || '/',
});

createRoot(document.getElementById('root') as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <RouterProvider router={router} />
    </QueryClientProvider>
  </StrictMode>,
);
