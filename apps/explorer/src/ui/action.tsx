import { useId, useState, type ReactNode } from 'react';
import { createPortal } from 'react-dom';
import { useWrite } from '../api/queries.js';
import { useSession } from '../api/session.js';
import { submitting, type Values } from './forms.js';
import { Failure } from './states.js';
import { toast } from './toast.js';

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

const showModal = (dialog: HTMLDialogElement | null) => dialog?.showModal();

function ActionDialog<Result>(props: ActionProps<Result> & { onClose: () => void }) {
  const { label, title, children, run, done, danger, onClose } = props;
  const titleId = useId();
  const close = () => document.getElementById(titleId)?.closest('dialog')?.close();
  const write = useWrite(async (values: Values) => {
    const result = await run(values);
    if (typeof done === 'string') {
      close();
      toast(done);
    }
    return result;
  });
  const isShowing = write.isSuccess && typeof done !== 'string';
  return createPortal(
    <dialog ref={showModal} aria-labelledby={titleId} onClose={onClose}>
      <form className="stack" onSubmit={submitting(write.mutate)}>
        <h2 id={titleId}>{title}</h2>
        {isShowing ? done(write.data) : children}
        {write.error && <Failure error={write.error} />}
        <div className="row end">
          <button type="button" onClick={close}>
            {isShowing ? 'Done' : 'Cancel'}
          </button>
          {!isShowing && (
            <button className={danger ? 'danger' : 'primary'} disabled={write.isPending}>
              {label}
            </button>
          )}
        </div>
      </form>
    </dialog>,
    document.body,
  );
}

/** A write, behind a dialog that says what it will do. Only those who may make it see it. */
export function Action<Result>(props: ActionProps<Result>) {
  const [isOpen, setOpen] = useState(false);
  const { role, agentId } = useSession().data ?? {};
  if (role !== 'admin' && (role !== 'agent' || agentId !== props.ownerId)) return null;
  return (
    <>
      <button type="button" onClick={() => setOpen(true)}>
        {props.label}
      </button>
      {isOpen && <ActionDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}
