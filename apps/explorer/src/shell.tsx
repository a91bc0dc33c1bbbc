import { useEffect, useRef } from 'react';
import { Link, NavLink, Outlet, ScrollRestoration, useLocation } from 'react-router';
import type { Health } from '#schemas';
import { urlOf } from './api/http.js';
import { useRead, useWrite } from './api/queries.js';
import { forgetAnswers, signOut, useSession } from './api/session.js';
import logo from './logo.svg';
import { SearchBox } from './pages/search.js';
import { ActionHost } from './ui/action.js';
import { humanize } from './ui/format.js';
import { Failure, SignInLink } from './ui/states.js';

import { Badge } from './ui/values.js';

const SECTIONS = [
  ['/', 'Overview'],
  ['/records', 'Records'],
  ['/checks', 'Checks'],
  ['/purchases', 'Purchases'],
  ['/marketplace', 'Marketplace'],
  ['/agents', 'Agents'],
  ['/leaderboard', 'Leaderboard'],
  ['/checkpoints', 'Checkpoints'],
  ['/verify', 'Verify'],
  ['/operator', 'Operator'],
] as const;

function Account() {
  const role = useSession().data?.role;
  const leave = useWrite(signOut);
  const isSignedIn = role !== undefined && role !== 'anonymous';
  const wasSignedIn = useRef(false);
  useEffect(() => {
    // The session also ends unasked, when it expires or its key is revoked.
    if (wasSignedIn.current && role === 'anonymous') void forgetAnswers();
    wasSignedIn.current = isSignedIn;
  }, [role, isSignedIn]);
  return (
    <div className="account row">
      {role === 'anonymous' && <SignInLink />}
      {isSignedIn && (
        <>
          <Badge tone="info">{humanize(role)}</Badge>
          <button onClick={() => leave.mutate()}>Sign out</button>
          {leave.error && <Failure error={leave.error} />}
        </>
      )}
    </div>
  );
}

function Trouble() {
  const detail = useRead<Health>('/health', {}, { refetchInterval: 60_000 }).data?.detail;
  return detail && <p className="notice warn">This ledger refuses writes. {detail}</p>;
}

function focusSearchOnSlash() {
  const onKey = (event: KeyboardEvent) => {
    const isTyping = (event.target as Element).closest('input, textarea, select, dialog');
    if (event.key !== '/' || isTyping || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    document.querySelector<HTMLElement>('[type=search]')?.focus();
  };
  addEventListener('keydown', onKey);
  return () => removeEventListener('keydown', onKey);
}

export function Shell() {
  const { pathname } = useLocation();
  const main = useRef<HTMLElement>(null);
  const shownPath = useRef(pathname);
  useEffect(focusSearchOnSlash, []);
  useEffect(() => {
    // As a page load would, so that Tab and screen readers go on from the new page.
    if (shownPath.current !== pathname) main.current?.focus({ preventScroll: true });
    shownPath.current = pathname;
    // On a phone the tabs scroll sideways.
    const tab = document.querySelector<HTMLElement>('.tabs [aria-current]');
    tab?.parentElement?.scrollTo({ left: tab.offsetLeft - innerWidth / 3 });
  }, [pathname]);
  return (
    <ActionHost>
      <header className="masthead">
        <button className="skip" onClick={() => main.current?.focus()}>
          Skip to the content
        </button>
        <Link className="brand" to="/">
          <img src={logo} alt="" width={28} height={28} /> Counterfoil
        </Link>
        {pathname !== '/' && <SearchBox />}
        <Account />
        <nav className="tabs" aria-label="Sections">
          {SECTIONS.map(([path, name]) => (
            <NavLink key={path} to={path}>
              {name}
            </NavLink>
          ))}
        </nav>
      </header>
      <main className="stack" ref={main} tabIndex={-1}>
        <Trouble />
        <Outlet />
      </main>
      <footer className="colophon hint">
        Counterfoil: pay only for work that checked out. <a href={urlOf('/docs')}>API reference</a>{' '}
        · <a href={urlOf('/log/checkpoint')}>Signed checkpoint</a>
      </footer>
      <ScrollRestoration />
    </ActionHost>
  );
}
