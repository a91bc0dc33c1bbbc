import { useId, useState, type InputHTMLAttributes, type ReactNode, type SubmitEvent } from 'react';
import { useSearchParams } from 'react-router';
import { humanize } from './format.js';
import { Icon } from './icon.js';

export type Values = Partial<Record<string, string>>;

/** A handler for a form's submission that is given its text fields by name. */
export const submitting =
  (handle: (values: Values) => void) => (event: SubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    handle(Object.fromEntries(new FormData(event.currentTarget)) as Values);
  };

export interface FieldProps extends InputHTMLAttributes<HTMLElement> {
  name: string;
  label: string;
  hint?: ReactNode;
  /** Makes it a choice. Unless it is required, "Any" comes first. */
  options?: readonly string[];
  /** Makes it a text area. */
  rows?: number;
}

export function Field({ label, hint, options, rows, ...given }: FieldProps) {
  const id = useId();
  const props = { id, 'aria-describedby': hint ? `${id}hint` : undefined, ...given };
  const typed = { autoComplete: 'off', spellCheck: false, ...props };
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {options ? (
        <select {...props}>
          {!given.required && <option value="">Any</option>}
          {options.map((option) => (
            <option key={option} value={option}>
              {humanize(option)}
            </option>
          ))}
        </select>
      ) : rows ? (
        <textarea rows={rows} {...typed} />
      ) : (
        <input {...typed} />
      )}
      {hint && (
        <p className="hint" id={`${id}hint`}>
          {hint}
        </p>
      )}
    </div>
  );
}

export const PERIOD_FILTERS: FieldProps[] = [
  { name: 'from', label: 'From (UTC)', type: 'date' },
  { name: 'to', label: 'Before (UTC)', type: 'date' },
];

/** Filters live in the page's address, so a filtered list can be linked to. */
export function useFilters(fields: readonly FieldProps[]): Values {
  const [search] = useSearchParams();
  const given = fields.filter(({ name }) => search.get(name));
  return Object.fromEntries(given.map(({ name }) => [name, String(search.get(name))]));
}

export function Filters({ fields }: { fields: readonly FieldProps[] }) {
  const [, setSearch] = useSearchParams();
  const current = useFilters(fields);
  const apply = (values: Values) => {
    const typed = Object.entries(values).map(([name, value = '']) => [name, value.trim()]);
    setSearch(new URLSearchParams(typed.filter(([, value]) => value)));
  };
  return (
    <form className="filters" aria-label="Filters" onSubmit={submitting(apply)}>
      {fields.map((field) => {
        const value = current[field.name] ?? '';
        // A link may filter by a value that is not on offer, and the form must not hide that.
        const options = field.options && [...new Set([...field.options, value])].filter(Boolean);
        const key = `${field.name}=${value}`;
        return <Field key={key} {...field} options={options} defaultValue={value || undefined} />;
      })}
      <div className="row">
        <button>Filter</button>
        {Object.keys(current).length > 0 && (
          <button type="button" onClick={() => apply({})}>
            Clear
          </button>
        )}
      </div>
    </form>
  );
}

interface DropZoneProps {
  label: string;
  hint: string;
  takes?: 'file' | 'files' | 'folder';
  onFiles: (files: File[]) => void;
}

/** The file input covers the whole zone, so the browser itself handles drops, clicks and keys. */
export function DropZone({ label, hint, takes = 'file', onFiles }: DropZoneProps) {
  const [isOver, setOver] = useState(false);
  return (
    <label className={isOver ? 'drop over' : 'drop'}>
      <Icon name="upload" />
      <strong>{label}</strong>
      <span className="hint">{hint}</span>
      <input
        type="file"
        multiple={takes === 'files'}
        {...(takes === 'folder' && { webkitdirectory: '' })}
        onDragEnter={() => setOver(true)}
        onDragLeave={() => setOver(false)}
        onDrop={() => setOver(false)}
        onChange={({ currentTarget: input }) => {
          if (input.files?.length) onFiles([...input.files]);
          // Or choosing the same file again, after editing it, would do nothing.
          input.value = '';
        }}
      />
    </label>
  );
}

export function Download(props: { name: string; text: string; children: ReactNode }) {
  const save = () => {
    const href = URL.createObjectURL(new Blob([props.text], { type: 'application/octet-stream' }));
    Object.assign(document.createElement('a'), { href, download: props.name }).click();
    URL.revokeObjectURL(href);
  };
  return (
    <button type="button" onClick={save}>
      <Icon name="download" /> {props.children}
    </button>
  );
}
