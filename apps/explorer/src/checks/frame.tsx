import type { ReactNode } from 'react';
import { NavLink } from 'react-router';
import { useSession } from '../api/session.js';
import { Card } from '../ui/layout.js';
import { Empty, Loaded, SignInLink } from '../ui/states.js';

const SECTIONS = [
  ['', 'Verdicts'],
  ['/new', 'Run a check'],
  ['/tracked', 'Tracked claims'],
  ['/okf', 'Stamp OKF files'],
  ['/models', 'Model card'],
] as const;

export const CheckSections = () => (
  <nav className="pills" aria-label="Checks">
    {SECTIONS.map(([path, name]) => (
      <NavLink key={path} to={`/checks${path}`} end>
        {name}
      </NavLink>
    ))}
  </nav>
);

export const ForWriters = ({ children }: { children: ReactNode }) => (
  <Loaded query={useSession()}>
    {({ role }) =>
      role === 'admin' || role === 'agent' ? (
        children
      ) : (
        <Card>
          <Empty>
            A check is recorded in someone&rsquo;s name, so it takes an agent or admin key.{' '}
            {role === 'anonymous' && <SignInLink />}
          </Empty>
        </Card>
      )
    }
  </Loaded>
);
