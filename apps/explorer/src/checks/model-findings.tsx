import {
  hasScore,
  type LaneFindings,
  type QuotedEvidence,
  type TruthFindings,
  type TruthScore,
  type Vote,
} from '#schemas';
import { formatCount, humanize, plural } from '../ui/format.js';
import { Card, Figures } from '../ui/layout.js';
import { Table } from '../ui/table.js';
import { Badge, Meter, Status, type Tone } from '../ui/values.js';

const outOf100 = (label: string, value: number, meaning: string) =>
  [
    label,
    `${value} / 100`,
    <>
      <Meter label={label} value={value} max={100} /> {meaning}
    </>,
  ] as const;

export const TruthFigures = ({ label, score, confidence }: TruthScore) => (
  <Figures
    of={[
      hasScore({ confidence })
        ? outOf100('Truth score', score, 'About the claim: above 50 leans true')
        : ['Truth score', 'None', 'A provider failed'],
      outOf100('Confidence', confidence, 'About the check: how far to trust the score'),
      ['Finding', humanize(label), 'What the two come to'],
    ]}
  />
);

function Quote({ quote, title, url }: QuotedEvidence) {
  const name = <bdi>{title || url}</bdi>;
  return (
    <blockquote>
      <p className="prose">{quote}</p>
      <p className="hint">
        {url && /^https?:\/\//i.test(url) ? (
          <a href={url} rel="noreferrer nofollow">
            {name}
          </a>
        ) : (
          name
        )}
      </p>
    </blockquote>
  );
}

const STANCES: Record<string, [Tone, string]> = {
  support: ['good', 'Supports'],
  refute: ['bad', 'Refutes'],
  mixed: ['warn', 'Mixed'],
};

function Lane({ lane, status, stance, detail, challenge, ...found }: LaneFindings) {
  const [tone, leaning] = (status === 'used' && stance && STANCES[stance]) || [];
  return (
    <li>
      <div className="claim">
        <h3>{humanize(lane)}</h3>
        {tone ? <Badge tone={tone}>{leaning}</Badge> : <Status of={status} />}
      </div>
      <p className="prose">{detail}</p>
      {found.quotes.map((quote, place) => (
        <Quote key={place} {...quote} />
      ))}
      {challenge?.broken && <p className="hint">A challenge broke it: {challenge.reason}</p>}
      {found.discardedQuotes > 0 && (
        <p className="hint">
          Thrown out, as not in the source: {plural(found.discardedQuotes, 'quote')}
        </p>
      )}
    </li>
  );
}

export const Lanes = ({ lanes, subClaims, independentSources }: TruthFindings) => (
  <>
    <Card title="Evidence lanes" hint={plural(independentSources, 'independent source')}>
      <ol className="feed">
        {lanes.map((lane) => (
          <Lane key={lane.lane} {...lane} />
        ))}
      </ol>
    </Card>
    {subClaims.length > 0 && (
      <Card title="Parts of the claim">
        <ol className="feed">
          {subClaims.map(({ text, rating, quote }, place) => (
            <li key={place}>
              <div className="claim">
                <p className="prose">{text}</p>
                <Status of={rating} />
              </div>
              {quote && <Quote {...quote} />}
            </li>
          ))}
        </ol>
      </Card>
    )}
  </>
);

const VOTES: Record<Vote['vote'], [Tone, string]> = {
  TRUE: ['good', 'True'],
  FALSE: ['bad', 'False'],
  UNSURE: ['warn', 'Unsure'],
  NONE: ['plain', 'No vote'],
};

export const Votes = ({ of }: { of: Vote[] }) => (
  <Card title="Votes" hint="It takes two families that agree to decide.">
    <Table
      rows={of}
      keyOf={(vote) => of.indexOf(vote)}
      empty="No model was asked."
      columns={[
        { name: 'Voter', cell: ({ voter }) => voter },
        { name: 'Family', cell: ({ family }) => family },
        {
          name: 'Vote',
          fit: 'wide',
          cell: ({ vote, fault }) => (
            <>
              <Badge tone={VOTES[vote][0]}>{VOTES[vote][1]}</Badge> {fault && humanize(fault)}
            </>
          ),
        },
        { name: 'Took', fit: 'end', cell: ({ latencyMs }) => `${formatCount(latencyMs)} ms` },
      ]}
    />
  </Card>
);
