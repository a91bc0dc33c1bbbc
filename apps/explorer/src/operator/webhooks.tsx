import { Link } from 'react-router';
import type { Webhook, WebhookWithSecret } from '#schemas';
import { post } from '../api/http.js';
import { AgentLink } from '../records/agent-link.js';
import { Action } from '../ui/action.js';
import { Field, type Values } from '../ui/forms.js';
import { Card, Page } from '../ui/layout.js';
import { byId, PagedTable } from '../ui/table.js';
import { Status, Time } from '../ui/values.js';
import { Secret } from './secret.js';

export const showSecret = ({ secret }: WebhookWithSecret) => (
  <Secret label="Signing secret" value={secret} />
);

export const WebhookFields = ({ url, types, description }: Partial<Webhook>) => (
  <>
    <Field name="url" label="URL" type="url" required defaultValue={url ?? ''} />
    <Field
      name="types"
      label="Record types"
      placeholder="check.recorded, purchase.*"
      hint="Leave it empty for every type."
      defaultValue={types?.join(', ')}
    />
    <Field name="description" label="Description" defaultValue={description} />
  </>
);

export const webhookIn = ({ url, types = '', description }: Values) => ({
  url,
  types: types.match(/[^\s,]+/g),
  description,
});

export const ownerOf = ({ agentId }: Webhook) =>
  agentId ? <AgentLink id={agentId} /> : 'The operator';

export const typesOf = ({ types }: Webhook) => (types ? <code>{types.join(', ')}</code> : 'All');

export const WebhooksPage = () => (
  <Page
    title="Webhooks"
    lead="Endpoints that are sent each new record, with its receipt."
    actions={
      <Action
        label="Add webhook"
        title="Add a webhook"
        run={(values) => post<WebhookWithSecret>('/v1/webhooks', webhookIn(values))}
        done={showSecret}
      >
        <p>The operator&rsquo;s endpoint is sent every party&rsquo;s private content.</p>
        <WebhookFields />
      </Action>
    }
  >
    <Card>
      <PagedTable<Webhook>
        path="/v1/webhooks"
        keyOf={byId}
        empty="There is no webhook yet."
        columns={[
          {
            name: 'Endpoint',
            fit: 'wide',
            cell: ({ id, url }) => <Link to={`/operator/webhooks/${id}`}>{url ?? 'Erased'}</Link>,
          },
          { name: 'Status', cell: ({ status }) => <Status of={status} /> },
          { name: 'Types', fit: 'wide', cell: typesOf },
          { name: 'Owner', cell: ownerOf },
          { name: 'Added', fit: 'end', cell: ({ createdAt }) => <Time at={createdAt} /> },
        ]}
      />
    </Card>
  </Page>
);
