import { useState } from 'react';
import { Navigate, useLocation } from 'react-router';
import { signIn, useRole } from '../api/session.js';
import { Field, submitting } from '../ui/forms.js';
import { Card, Page } from '../ui/layout.js';
import { Failure } from '../ui/states.js';

export function SignInPage() {
  const role = useRole();
  const cameFrom: unknown = useLocation().state;
  // Not a mutation: the query cache would keep its input, which is the key.
  const [attempt, setAttempt] = useState<'pending' | Error>();
  if (role !== 'anonymous') {
    const home = role === 'agent' ? '/checks/new' : '/operator';
    return <Navigate replace to={typeof cameFrom === 'string' ? cameFrom : home} />;
  }
  const submit = submitting(({ key = '' }) => {
    setAttempt('pending');
    signIn(key.trim()).then(
      () => setAttempt(new Error('The browser did not keep the session. Allow cookies here.')),
      (error: unknown) => setAttempt(error as Error),
    );
  });
  return (
    <div className="narrow stack">
      <Page title="Sign in" lead="With an admin, read-only or agent key.">
        <Card>
          <form className="stack" onSubmit={submit}>
            <Field
              name="key"
              label="API key"
              type="password"
              required
              hint="It is exchanged for a cookie that scripts cannot read. The session lasts 12 hours, or until the key is revoked."
            />
            {attempt instanceof Error && <Failure error={attempt} />}
            <button className="primary" disabled={attempt === 'pending'}>
              Sign in
            </button>
          </form>
        </Card>
      </Page>
    </div>
  );
}
