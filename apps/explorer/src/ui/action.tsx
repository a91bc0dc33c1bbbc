import { createContext, use, useId, useRef, useState, type ReactNode } from 'react';
import { useWrite } from '../api/queries.js';
import { useSession } from '../api/session.js';
import { submitting, type Values } from './forms.js';
import { Icon } from './icon.js';
import { Failure } from './states.js';

interface ActionProps<Result> {
  label: string;
  title: string;
  /** What will happen, and any fields. */
  children: ReactNode;
  run: (values: Values) => Promise<Result>;
  /** A line to announce, or something that must stay on show until it is dismissed. */
  done: string | ((result: Result) => ReactNode);
  danger?: boolean;
  /** An agent that may do it too. */
  ownerId?: string | null;
}

const ANNOUNCED_MS = 5000;

interface Host {
  show(dialog: ReactNode): void;
  announce(line: string): void;
}

const HostContext = createContext<Host | null>(null);
const useHost = () => use(HostContext) as Host;

/**
 * Dialogs live here and not beside their buttons. A write often removes or changes the row that it
 * came from, which must not take a new key off the screen, or turn an open dialog into its opposite.
 */
export function ActionHost({ children }: { children: ReactNode }) {
  const [dialog, setDialog] = useState<ReactNode>();
  const [line, setLine] = useState<string>();
  const [host] = useState((): Host => {
    let timer: number | undefined;
    return {
      show: setDialog,
      announce(next) {
        setLine(next);
        clearTimeout(timer);
        timer = window.setTimeout(() => setLine(undefined), ANNOUNCED_MS);
      },
    };
  });
  return (
    <HostContext value={host}>
      {children}
      {dialog}
      <div className="toaster" role="status">
        {line && (
          <p>
            <Icon name="check" /> {line}
          </p>
        )}
      </div>
    </HostContext>
  );
}

const showModal = (dialog: HTMLDialogElement | null) => dialog?.showModal();

function ActionDialog<Result>({ label, title, children, run, done, danger }: ActionProps<Result>) {
  const host = useHost();
  const titleId = useId();
  const form = useRef<HTMLFormElement>(null);
  const close = () => form.current?.closest('dialog')?.close();
  const write = useWrite(async (values: Values) => {
    const result = await run(values);
    if (typeof done === 'string') {
      close();
      host.announce(done);
    }
    return result;
  });
  const isShowing = write.isSuccess && typeof done !== 'string';
  return (
    <dialog
      ref={showModal}
      aria-labelledby={titleId}
      // A write that was sent cannot be called back, and its answer must be seen.
      onCancel={(event) => write.isPending && event.preventDefault()}
      onClose={() => host.show(undefined)}
    >
      <form ref={form} className="stack" onSubmit={submitting(write.mutate)}>
        <h2 id={titleId}>{title}</h2>
        {isShowing ? done(write.data) : children}
        {write.error && <Failure error={write.error} />}
        <div className="row end">
          <button type="button" onClick={close} disabled={write.isPending}>
            {isShowing ? 'Done' : 'Cancel'}
          </button>
          {!isShowing && (
            <button className={danger ? 'danger' : 'primary'} disabled={write.isPending}>
              {label}
            </button>
          )}
        </div>
      </form>
    </dialog>
  );
}

/** A write, behind a dialog that says what it will do. Only those who may make it see it. */
export function Action<Result>(props: ActionProps<Result>) {
  const host = useHost();
  const { role, agentId } = useSession().data ?? {};
  if (role !== 'admin' && (role !== 'agent' || agentId !== props.ownerId)) return null;
  return (
    <button
      type="button"
      onClick={() => host.show(<ActionDialog key={Math.random()} {...props} />)}
    >
      {props.label}
    </button>
  );
}
