import type { AgentProfile, PurchaseView } from '#schemas';
import { post } from '../api/http.js';
import { isDisputed } from '../records/purchase-story.js';
import { Action } from '../ui/action.js';
import { formatUsdc, parseUsdc } from '../ui/format.js';
import { Field, type Values } from '../ui/forms.js';

export const FOR_GOOD = 'It cannot be undone. Receipts, proofs and scores stay as they are.';

export const EraseRecord = ({ id }: { id: string }) => (
  <Action
    label="Erase content"
    title="Erase this record's content?"
    danger
    run={() => post(`/v1/receipts/${id}/erase`)}
    done="The content is erased."
  >
    <p>If the record is part of a purchase, all of that purchase&rsquo;s content goes with it.</p>
    <p>{FOR_GOOD}</p>
  </Action>
);

type Agent = Pick<AgentProfile, 'id' | 'name' | 'vouched'>;

export const Vouch = ({ id, name, vouched }: Agent) => (
  <Action
    label={vouched ? 'Withdraw vouch' : 'Vouch'}
    title={vouched ? 'Withdraw the vouch?' : 'Vouch for this agent?'}
    run={() => post(`/v1/agents/${id}/${vouched ? 'unvouch' : 'vouch'}`)}
    done={vouched ? 'The vouch is withdrawn.' : 'The agent is vouched for.'}
  >
    <p>
      The purchases and ratings of <bdi>{name ?? id}</bdi>{' '}
      {vouched
        ? 'will no longer carry your weight.'
        : "will carry weight in others' RepID. Vouch for buyers who spend their own money."}
    </p>
  </Action>
);

export const AgentActions = (agent: Agent) => (
  <>
    <Vouch {...agent} />
    <Action
      label="Erase agent"
      title="Erase this agent's content?"
      danger
      run={() => post(`/v1/agents/${agent.id}/erase`)}
      done="The agent's content is erased."
    >
      <p>
        This erases the name of <bdi>{agent.name ?? agent.id}</bdi>, and the content of every record
        that it wrote or is named in. Its keys go on working until you revoke them.
      </p>
      <p>{FOR_GOOD}</p>
    </Action>
  </>
);

export const DelistService = ({ id }: { id: string }) => (
  <Action
    label="Delist"
    title="Take this service off the marketplace?"
    danger
    run={() => post(`/v1/services/${id}/delist`)}
    done="The service is delisted."
  >
    <p>It takes no more orders. Open purchases go on.</p>
  </Action>
);

const REASON = <Field name="reason" label="Reason" rows={2} hint="Shown to both parties." />;
const reasonIn = ({ reason }: Values) => ({ reason: reason?.trim() || undefined });

export const ResolveDispute = ({ id, amount }: PurchaseView) => (
  <Action
    label="Resolve"
    title="Resolve the dispute"
    run={(values) =>
      post(`/v1/purchases/${id}/resolve`, {
        toSeller: parseUsdc(values.toSeller ?? ''),
        ...reasonIn(values),
      })
    }
    done="The dispute is resolved, and the payout is on its way."
  >
    <Field
      name="toSeller"
      label="To the seller, in USDC"
      inputMode="decimal"
      required
      hint={`From 0 to ${formatUsdc(amount)}. The rest goes back to the payer.`}
    />
    {REASON}
  </Action>
);

export function PurchaseActions(purchase: PurchaseView) {
  const { id, status, outcome, payout, overturned } = purchase;
  return (
    <>
      {isDisputed(purchase) && <ResolveDispute {...purchase} />}
      {status === 'escrowed' && !outcome && (
        <Action
          label="Call off"
          title="Call this purchase off?"
          danger
          run={(values) => post(`/v1/purchases/${id}/cancel`, reasonIn(values))}
          done="The purchase is called off, and the refund is on its way."
        >
          <p>The whole payment goes back to the payer. The seller&rsquo;s RepID does not move.</p>
          {REASON}
        </Action>
      )}
      {payout && !overturned && (
        <Action
          label="Overturn"
          title="Overturn the outcome?"
          danger
          run={(values) => post(`/v1/purchases/${id}/overturn`, reasonIn(values))}
          done="The outcome is overturned."
        >
          <p>Its effect on RepID and its ERC-8004 feedback are taken back. No money moves.</p>
          {REASON}
        </Action>
      )}
    </>
  );
}
