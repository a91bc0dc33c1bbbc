import type { IssuedKey, ListedKey } from '#schemas';
import { post } from '../api/http.js';
import { useSession } from '../api/session.js';
import { AgentLink } from '../records/agent-link.js';
import { Action } from '../ui/action.js';
import { humanize } from '../ui/format.js';
import { Field, Filters, useFilters, type FieldProps } from '../ui/forms.js';
import { Card, Page } from '../ui/layout.js';
import { byId, PagedTable } from '../ui/table.js';
import { Id, Status, Time } from '../ui/values.js';
import { Secret } from './secret.js';

const ROLES = ['read-only', 'admin', 'agent'];

const FILTERS: FieldProps[] = [
  { name: 'role', label: 'Role', options: ROLES },
  { name: 'agentId', label: 'Agent id' },
  { name: 'revoked', label: 'Revoked', options: ['true', 'false'] },
];

const showKey = ({ apiKey }: IssuedKey) => <Secret label="New key" value={apiKey} />;

const IssueKey = () => (
  <Action
    label="Issue key"
    title="Issue a key"
    run={({ role, agentId }) =>
      post<IssuedKey>('/v1/keys', { role, agentId: agentId?.trim() || undefined })
    }
    done={showKey}
  >
    <Field name="role" label="Role" options={ROLES} required />
    <Field name="agentId" label="Agent id" hint="For the agent role only." />
  </Action>
);

function KeyActions({ id, expiresAt }: ListedKey) {
  const isOwn = useSession().data?.keyId === id;
  return (
    <div className="row">
      {!expiresAt && (
        <Action
          label="Rotate"
          title="Rotate this key"
          run={() => post<IssuedKey>(`/v1/keys/${id}/rotate`)}
          done={showKey}
        >
          <p>A new key takes its place. This one goes on working for an hour.</p>
        </Action>
      )}
      <Action
        label="Revoke"
        title="Revoke this key?"
        danger
        run={() => post(`/v1/keys/${id}/revoke`)}
        done="The key is revoked."
      >
        <p>It stops working within a second, and so does each session that was opened with it.</p>
        {isOwn && <p className="notice warn">You signed in with this key.</p>}
      </Action>
    </div>
  );
}

const KeyStatus = ({ revoked, expiresAt }: ListedKey) =>
  expiresAt && !revoked ? (
    <>
      Ends <Time at={expiresAt} />
    </>
  ) : (
    <Status of={revoked ? 'revoked' : 'active'} />
  );

export const KeysPage = () => (
  <Page
    title="Keys"
    lead="Keys are stored hashed. The first admin key is a setting, and is not listed."
    actions={<IssueKey />}
  >
    <Card>
      <Filters fields={FILTERS} />
      <PagedTable<ListedKey>
        path="/v1/keys"
        params={useFilters(FILTERS)}
        keyOf={byId}
        empty="No key matches."
        columns={[
          { name: 'Key id', cell: ({ id }) => <Id value={id} /> },
          { name: 'Role', cell: ({ role }) => humanize(role) },
          { name: 'Agent', cell: ({ agentId }) => agentId && <AgentLink id={agentId} /> },
          { name: 'Status', cell: (key) => <KeyStatus {...key} /> },
          { name: 'Issued', cell: ({ createdAt }) => <Time at={createdAt} /> },
          { name: 'Actions', fit: 'end', cell: (key) => !key.revoked && <KeyActions {...key} /> },
        ]}
      />
    </Card>
  </Page>
);
