import { useMemo, type ReactNode } from 'react';
import { Link } from 'react-router';
import { useRead } from '../api/queries.js';
import { Icon } from '../ui/icon.js';
import { Failure, Loaded, Loading } from '../ui/states.js';
import { Badge } from '../ui/values.js';
import { examine, type Examination } from './examine.js';
import { useTrustedKey, type TrustedKey } from './trusted-key.js';

export function WithKey({ children }: { children: (key: TrustedKey) => ReactNode }) {
  const { key, error, retry } = useTrustedKey();
  if (key) return children(key);
  return error ? <Failure error={error} retry={retry} /> : <Loading />;
}

export const useReceipt = (id: string) =>
  useRead<unknown>(`/v1/receipts/${encodeURIComponent(id)}`);

interface ExaminedProps {
  id: string;
  children: (examination: Examination, key: TrustedKey) => ReactNode;
}

export function ExaminedAnswer({ id, answer, children }: ExaminedProps & { answer: unknown }) {
  const text = useTrustedKey().key?.text;
  const examination = useMemo(
    () => (text === undefined ? undefined : examine(answer, text, id)),
    [answer, text, id],
  );
  return <WithKey>{(key) => examination && children(examination, key)}</WithKey>;
}

/** Fetches a receipt and verifies it. */
export const Examined = (props: ExaminedProps) => (
  <Loaded query={useReceipt(props.id)}>
    {(answer) => <ExaminedAnswer {...props} answer={answer} />}
  </Loaded>
);

export const FAILED = 'Verification failed';

export const Seal = ({ ok }: { ok: boolean }) => (
  <Badge tone={ok ? 'good' : 'bad'}>
    <Icon name={ok ? 'check' : 'cross'} /> {ok ? 'Verified' : FAILED}
  </Badge>
);

export const Alarm = ({ children }: { children: ReactNode }) => (
  <div className="notice bad" role="alert">
    <p>
      <strong>{FAILED}:</strong> {children}.
    </p>
  </div>
);

export const ReceiptSeal = ({ id }: { id: string }) => (
  <Examined id={id}>
    {({ ok }) => (
      <Link to={`/receipts/${id}`} className="seal">
        <Seal ok={ok} />
      </Link>
    )}
  </Examined>
);
