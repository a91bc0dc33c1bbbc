import type { Claim } from '#schemas';
import { humanize } from '../ui/format.js';
import { Card, Facts } from '../ui/layout.js';
import { Empty } from '../ui/states.js';
import { Status, toneOf } from '../ui/values.js';
import { cutAtClaims } from './marks.js';

export const MarkedText = ({ text, claims }: { text: string; claims: Claim[] }) => (
  <Card title="The text" hint="Each mark has the number of its claim below.">
    <p className="prose marked" tabIndex={0}>
      {cutAtClaims(text, claims).map((piece, place) => {
        const claim = claims[piece.claim ?? -1];
        if (!claim) return piece.text;
        return (
          <mark key={place} className={toneOf(claim.verdict)} title={humanize(claim.verdict)}>
            {piece.text}
            <sup>{claims.indexOf(claim) + 1}</sup>
          </mark>
        );
      })}
    </p>
  </Card>
);

/** Evidence differs from method to method, and may quote anyone. */
export const Evidence = ({ of }: { of: object }) => (
  <Facts
    of={Object.entries(of).map(([name, value]) => [
      humanize(name),
      value !== null && (
        <code className="prose">{typeof value === 'string' ? value : JSON.stringify(value)}</code>
      ),
    ])}
  />
);

export const Claims = ({ of: claims }: { of: Claim[] }) => (
  <Card title="Claims and evidence">
    {claims.length === 0 ? (
      <Empty>No claim was found.</Empty>
    ) : (
      <ol className="feed">
        {claims.map(({ text, verdict, detail, evidence }, place) => (
          <li key={place}>
            <div className="claim">
              <strong className="prose">
                <span className="hint">{place + 1}.</span> <bdi>{text}</bdi>
              </strong>
              <Status of={verdict} />
            </div>
            <p>{detail}</p>
            {evidence && <Evidence of={evidence} />}
          </li>
        ))}
      </ol>
    )}
  </Card>
);
