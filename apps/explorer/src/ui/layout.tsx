import { Fragment, type ReactNode } from 'react';

interface PageProps {
  title: string;
  /** What stands in place of the title on the page itself. */
  heading?: ReactNode;
  kicker?: ReactNode;
  lead?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export const Page = ({ title, heading, kicker, lead, actions, children }: PageProps) => (
  <>
    <title>{`${title} · Counterfoil`}</title>
    <header className="page-head">
      <div>
        {kicker && <p className="kicker">{kicker}</p>}
        <h1>{heading ?? title}</h1>
        {lead && <div className="lead">{lead}</div>}
      </div>
      {actions && <div className="row">{actions}</div>}
    </header>
    {children}
  </>
);

interface CardProps {
  title?: string;
  hint?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export const Card = ({ title, hint, actions, children }: CardProps) => (
  <section className="card" aria-label={title}>
    {title && (
      <header>
        <div>
          <h2>{title}</h2>
          {hint && <p className="hint">{hint}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </header>
    )}
    {children}
  </section>
);

export const Columns = ({ side, children }: { side: ReactNode; children: ReactNode }) => (
  <div className="columns">
    <div className="stack">{children}</div>
    <div className="stack">{side}</div>
  </div>
);

export type Fact = readonly [name: string, value: ReactNode];

/** A fact with no value is left out. */
export const Facts = ({ of }: { of: readonly Fact[] }) => (
  <dl className="facts">
    {of
      .filter(([, value]) => value !== undefined && value !== null && value !== false)
      .map(([name, value]) => (
        <Fragment key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
  </dl>
);

type Figure = readonly [name: string, value: ReactNode, note?: ReactNode];

export const Figures = ({ of }: { of: readonly Figure[] }) => (
  <dl className="figures">
    {of.map(([name, value, note]) => (
      <div key={name}>
        <dt>{name}</dt>
        <dd className="figure">{value}</dd>
        {note && <dd className="hint">{note}</dd>}
      </div>
    ))}
  </dl>
);

export const Bullets = ({ of }: { of: readonly ReactNode[] }) => (
  <ul className="bullets">
    {of.map((item, place) => (
      <li key={place}>{item}</li>
    ))}
  </ul>
);
