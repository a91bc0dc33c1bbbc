import { Link, useNavigate, useParams } from 'react-router';
import type { TrackedClaim, TrackedReading } from '#schemas';
import { post } from '../api/http.js';
import { usePage, useRead } from '../api/queries.js';
import { useSession } from '../api/session.js';
import { Chart } from '../charts/charts.js';
import { AgentLink } from '../records/agent-link.js';
import { Action } from '../ui/action.js';
import { formatDuration, shorten } from '../ui/format.js';
import { Field } from '../ui/forms.js';
import { Card, Columns, Facts, Page } from '../ui/layout.js';
import { Loaded, LoadedPage } from '../ui/states.js';
import { byId, PagedTable } from '../ui/table.js';
import { Badge, Id, Status, Time } from '../ui/values.js';
import { CheckSections } from './frame.js';
import { TruthFigures } from './model-findings.js';

const LIVE = { refetchInterval: 5000 };
const PAUSES: Record<string, number> = { daily: 86_400, hourly: 3600, weekly: 604_800 };

function Track() {
  const navigate = useNavigate();
  return (
    <Action
      label="Track a claim"
      title="Track a claim"
      ownerId={useSession().data?.agentId}
      run={async ({ text, every = '' }) => {
        const request = { text, everySeconds: PAUSES[every] };
        const { id } = await post<TrackedClaim>('/v1/tracked-claims', request);
        await navigate(`/checks/tracked/${id}`);
      }}
      done="The claim is tracked."
    >
      <Field name="text" label="Claim" rows={3} required />
      <Field name="every" label="Check it again" options={Object.keys(PAUSES)} required />
    </Action>
  );
}

const nameOf = ({ id, text }: TrackedClaim) => text ?? `Private claim ${shorten(id)}`;

export const TrackedClaimsPage = () => (
  <>
    <CheckSections />
    <Page title="Tracked claims" lead="Checked again on a schedule." actions={<Track />}>
      <Card>
        <PagedTable<TrackedClaim>
          path="/v1/tracked-claims"
          keyOf={byId}
          empty="No claim is tracked yet."
          columns={[
            {
              name: 'Claim',
              fit: 'wide',
              cell: (claim) => (
                <Link className="clamped prose" to={claim.id}>
                  {nameOf(claim)}
                </Link>
              ),
            },
            { name: 'Verdict', cell: ({ latest }) => latest && <Status of={latest.verdict} /> },
            { name: 'Truth', fit: 'end', cell: ({ latest }) => latest?.truth?.score },
            { name: 'Confidence', fit: 'end', cell: ({ latest }) => latest?.truth?.confidence },
            { name: 'Status', cell: ({ status }) => <Status of={status} /> },
            { name: 'Next', fit: 'end', cell: ({ nextCheckAt: at }) => at && <Time at={at} /> },
          ]}
        />
      </Card>
    </Page>
  </>
);

const Plotted = ({ path }: { path: string }) => (
  <Card title="Truth score and confidence" hint="The last 200 checks, but for outages">
    <Loaded query={usePage<TrackedReading>(path, { limit: 200 }, LIVE)}>
      {({ data }) => {
        const points = data
          .flatMap(({ at, truth, outage }) =>
            truth && !outage ? [{ ...truth, at: Date.parse(at) }] : [],
          )
          .sort((one, other) => one.at - other.at);
        return (
          <Chart
            label="Truth score and confidence over time"
            shape="steps"
            max={100}
            points={points}
            series={[
              { key: 'score', name: 'Truth score', colour: 'accent' },
              { key: 'confidence', name: 'Confidence', colour: 'warn' },
            ]}
            empty={points.length === 0 && 'It has no score yet.'}
          />
        );
      }}
    </Loaded>
  </Card>
);

const History = ({ path }: { path: string }) => (
  <Card title="History">
    <PagedTable<TrackedReading>
      {...LIVE}
      path={path}
      keyOf={({ checkId }) => checkId}
      empty="No check has ended yet."
      columns={[
        { name: 'Check', cell: ({ checkId }) => <Id value={checkId} to={`/checks/${checkId}`} /> },
        {
          name: 'Verdict',
          fit: 'wide',
          cell: ({ verdict, changed, outage }) => (
            <>
              <Status of={verdict} /> {changed && <Badge tone="info">Changed</Badge>}
              {outage && <Badge tone="plain">Outage</Badge>}
            </>
          ),
        },
        { name: 'Truth', fit: 'end', cell: ({ truth, outage }) => !outage && truth?.score },
        { name: 'Confidence', fit: 'end', cell: ({ truth }) => truth?.confidence },
        { name: 'Time', fit: 'end', cell: ({ at }) => <Time at={at} /> },
      ]}
    />
  </Card>
);

function Tracked(claim: TrackedClaim) {
  const { id, agentId, status, latest, runningCheckId: running, nextCheckAt } = claim;
  const path = `/v1/tracked-claims/${id}`;
  return (
    <Page
      title="Tracked claim"
      kicker="Tracked claim"
      heading={<bdi>{nameOf(claim)}</bdi>}
      actions={
        status === 'tracked' && (
          <Action
            label="Stop tracking"
            title="Stop tracking this claim?"
            ownerId={agentId}
            run={() => post(`${path}/stop`)}
            done="The claim is no longer tracked."
          >
            <p>Its history stays.</p>
          </Action>
        )
      }
    >
      {latest?.truth && <TruthFigures {...latest.truth} />}
      <Columns
        side={
          <Card title="Details">
            <Facts
              of={[
                ['Status', <Status of={status} />],
                ['Every', formatDuration(claim.everySeconds)],
                ['Since', <Time at={claim.at} />],
                ['Next check', nextCheckAt && <Time at={nextCheckAt} />],
                ['Running now', running && <Id value={running} to={`/checks/${running}`} />],
                ['Claim by', agentId && <AgentLink id={agentId} />],
                ['Receipt', <Id value={id} to={`/receipts/${id}`} />],
              ]}
            />
          </Card>
        }
      >
        <Plotted path={`${path}/history`} />
        <History path={`${path}/history`} />
      </Columns>
    </Page>
  );
}

export function TrackedClaimPage() {
  const { id = '' } = useParams();
  const query = useRead<TrackedClaim>(`/v1/tracked-claims/${encodeURIComponent(id)}`, {}, LIVE);
  return (
    <LoadedPage noun="Tracked claim" query={query}>
      {(claim) => <Tracked {...claim} />}
    </LoadedPage>
  );
}
