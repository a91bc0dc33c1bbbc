import { useNavigate, useParams } from 'react-router';
import type { WebhookAttempt, WebhookWithBacklog, WebhookWithSecret } from '#schemas';
import { post } from '../api/http.js';
import { useRead } from '../api/queries.js';
import { ReceiptLink } from '../records/record-list.js';
import { Action } from '../ui/action.js';
import { formatCount, humanize } from '../ui/format.js';
import { Field, Filters, useFilters, type FieldProps } from '../ui/forms.js';
import { Card, Facts, Page } from '../ui/layout.js';
import { LoadedPage } from '../ui/states.js';
import { PagedTable } from '../ui/table.js';
import { Id, Status, Time } from '../ui/values.js';
import { ownerOf, showSecret, typesOf, WebhookFields, webhookIn } from './webhooks.js';

const LIVE = { refetchInterval: 2000 };
const FILTERS: FieldProps[] = [
  { name: 'outcome', label: 'Outcome', options: ['succeeded', 'failed'] },
];

const Replay = ({ path }: { path: string }) => (
  <Action
    label="Replay"
    title="Send records again"
    run={({ from, to, only }) =>
      post(`${path}/replay`, {
        from: Number(from),
        to: to ? Number(to) : undefined,
        failedOnly: only === 'only_those_that_failed',
      })
    }
    done="The records are queued."
  >
    <Field name="from" label="From index" type="number" min={0} required />
    <Field name="to" label="To index" type="number" min={0} hint="Leave it empty for the newest." />
    <Field name="only" label="Which" options={['all', 'only_those_that_failed']} required />
  </Action>
);

function WebhookActions({ path, webhook }: { path: string; webhook: WebhookWithBacklog }) {
  const navigate = useNavigate();
  const isActive = webhook.status === 'active';
  return (
    <>
      <Action
        label="Send test"
        title="Send a test event?"
        run={() => post(`${path}/test`)}
        done="The test event is queued."
      >
        <p>Its attempt shows below, with the start of the answer.</p>
      </Action>
      <Replay path={path} />
      <Action
        label={isActive ? 'Pause' : 'Resume'}
        title={isActive ? 'Pause this webhook?' : 'Resume this webhook?'}
        run={() => post(`${path}/${isActive ? 'pause' : 'resume'}`)}
        done={isActive ? 'The webhook is paused.' : 'The webhook is resumed.'}
      >
        <p>{isActive ? 'Nothing is sent until you resume it.' : 'Deliveries start again.'}</p>
      </Action>
      <Action
        label="Edit"
        title="Edit this webhook"
        run={(values) => post(`${path}/change`, webhookIn(values))}
        done="The webhook is changed."
      >
        <WebhookFields {...webhook} />
      </Action>
      <Action
        label="Rotate secret"
        title="Rotate the signing secret"
        run={() => post<WebhookWithSecret>(`${path}/rotate-secret`)}
        done={showSecret}
      >
        <p>For a day, deliveries are signed with both the old secret and the new.</p>
      </Action>
      <Action
        label="Delete"
        title="Delete this webhook?"
        danger
        run={() => post(`${path}/delete`).then(() => navigate('/operator/webhooks'))}
        done="The webhook is deleted."
      >
        <p>What has not arrived yet is never sent.</p>
      </Action>
    </>
  );
}

const Attempts = ({ path }: { path: string }) => (
  <Card title="Attempts">
    <Filters fields={FILTERS} />
    <PagedTable<WebhookAttempt>
      {...LIVE}
      path={`${path}/attempts`}
      params={useFilters(FILTERS)}
      keyOf={({ index, attempt, at }) => `${index} ${attempt} ${at}`}
      empty="No attempt matches."
      columns={[
        { name: 'Receipt', cell: (row) => <ReceiptLink id={row.messageId} index={row.index} /> },
        { name: 'Type', cell: ({ type }) => <code>{type}</code> },
        { name: 'Outcome', cell: ({ outcome }) => <Status of={outcome} /> },
        {
          name: 'Answer',
          fit: 'wide',
          cell: ({ status, error, response }) => (
            <span className="clamped">
              {status ?? error} {response && <code>{response}</code>}
            </span>
          ),
        },
        { name: 'Attempt', fit: 'end', cell: ({ attempt }) => attempt },
        { name: 'Took', fit: 'end', cell: ({ durationMs }) => `${formatCount(durationMs)} ms` },
        { name: 'Time', cell: ({ at }) => <Time at={at} /> },
        {
          name: 'Actions',
          fit: 'end',
          cell: ({ index }) => (
            <Action
              label="Resend"
              title={`Send record ${formatCount(index)} again?`}
              run={() => post(`${path}/replay`, { from: index, to: index })}
              done="The record is queued."
            >
              <p>It keeps its webhook-id, so the endpoint can tell that it is a repeat.</p>
            </Action>
          ),
        },
      ]}
    />
  </Card>
);

export function WebhookPage() {
  const { id = '' } = useParams();
  const path = `/v1/webhooks/${encodeURIComponent(id)}`;
  return (
    <LoadedPage noun="Webhook" query={useRead<WebhookWithBacklog>(path, {}, LIVE)}>
      {(webhook) => (
        <Page
          title="Webhook"
          heading={
            <>
              {webhook.url ?? 'An erased endpoint'} <Status of={webhook.status} />
            </>
          }
          lead={<bdi>{webhook.description}</bdi>}
          actions={webhook.status !== 'deleted' && <WebhookActions path={path} webhook={webhook} />}
        >
          <Card title="Endpoint">
            <Facts
              of={[
                ['Webhook id', <Id value={webhook.id} />],
                ['Owner', ownerOf(webhook)],
                ['Types', typesOf(webhook)],
                ['Paused', webhook.pauseReason && humanize(webhook.pauseReason)],
                ['Pending', formatCount(webhook.pending)],
                ['Given up', formatCount(webhook.failed)],
                ['Failing since', webhook.failingSince && <Time at={webhook.failingSince} />],
              ]}
            />
          </Card>
          <Attempts path={path} />
        </Page>
      )}
    </LoadedPage>
  );
}
