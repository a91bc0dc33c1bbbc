import { useQuery } from '@tanstack/react-query';
import { Link, useParams } from 'react-router';
import type { Page as Rows, PurchaseView, RecordSummary } from '#schemas';
import { get, read } from '../api/http.js';
import { PurchaseActions } from '../operator/actions.js';
import { examine, type Examination, type Passed } from '../proof/examine.js';
import { Alarm, Seal, WithKey } from '../proof/examined.js';
import { AgentLink } from '../records/agent-link.js';
import {
  contradictionOf,
  inReadingOrder,
  isDisputed,
  nextStepOf,
} from '../records/purchase-story.js';
import { ReceiptLink } from '../records/record-list.js';
import { Sentence, type KnownRecord } from '../records/sentence.js';
import { formatUsdc, humanize } from '../ui/format.js';
import { Card, Columns, Facts, Page } from '../ui/layout.js';
import { LoadedPage, Withheld } from '../ui/states.js';
import { StepItem } from '../ui/steps.js';
import { Id, Json, OnChain, Status, Time, toneOf, type Tone } from '../ui/values.js';
import { paidWhen } from './marketplace.js';

interface Story {
  view: PurchaseView;
  steps: { id: string; examination: Examination }[];
  fault?: string;
}

const MOST_STEPS = 100;

async function storyOf(id: string, keyText: string): Promise<Story> {
  // The summary comes first, so that the records are at least as new as it.
  const view = await read<PurchaseView>(`/v1/purchases/${encodeURIComponent(id)}`);
  const listed = await get<Rows<RecordSummary>>('/v1/records', { mentions: id, limit: MOST_STEPS });
  const records = inReadingOrder(listed.data.filter(({ facts }) => facts.purchaseId === id));
  const others = view.receipts.filter((own) => !records.some((record) => record.id === own.id));
  const steps = await Promise.all(
    [...others, ...records].map(async (record) => {
      const receipt = await read<unknown>(`/v1/receipts/${record.id}`);
      return { id: record.id, examination: examine(receipt, keyText, record.id) };
    }),
  );
  const passed = steps.flatMap(({ examination }) => (examination.ok ? [examination] : []));
  const fault =
    passed.length < steps.length
      ? 'a receipt of this purchase does not hold'
      : contradictionOf(view, id, passed);
  return { view, steps, fault };
}

const STAGES: [RegExp, string][] = [
  [/drafted/, 'Draft'],
  [/ordered/, 'Order'],
  [/escrowed/, 'Payment'],
  [/delivered|submitted/, 'Delivery'],
  [/^check/, 'Check'],
  [/settled|refunded/, 'Settlement'],
  [/^feedback|rated/, 'Feedback'],
];

function toneOfStep({ type, facts }: KnownRecord): Tone {
  if (type === 'check.recorded') return toneOf(facts.verdict);
  const isSetback = /refund|cancel|disput|declin|withdraw|expire|overturn|revoke/.test(type);
  return isSetback ? 'warn' : 'good';
}

function Step({ leaf, receipt }: Passed) {
  const { type, facts } = leaf;
  const stage = STAGES.find(([types]) => types.test(type))?.[1];
  const { payload, result, reason, comment } = Object(receipt.content?.value) as Record<
    string,
    unknown
  >;
  const words = reason ?? comment;
  return (
    <StepItem tone={toneOfStep(leaf as unknown as KnownRecord)}>
      <div className="row apart">
        <h3>{stage ?? humanize(type.replace('purchase.', ''))}</h3>
        <span className="hint">
          <Time at={leaf.at} />
        </span>
      </div>
      <p>
        <Sentence of={leaf} />{' '}
        {stage === 'Check' && <Link to={`/checks/${leaf.id}`}>See the evidence</Link>}
      </p>
      {payload !== undefined && <Json label="What was ordered" value={payload} />}
      {result !== undefined && <Json label="What was delivered" value={result} />}
      {typeof words === 'string' && <blockquote className="prose">{words}</blockquote>}
      <div className="row links hint">
        <Seal ok /> <ReceiptLink {...leaf} />
        {'txHash' in facts && typeof facts.txHash === 'string' && (
          <span>
            Transaction <OnChain value={facts.txHash} />
          </span>
        )}
      </div>
    </StepItem>
  );
}

function Timeline({ view, steps }: Story) {
  const [waiting, by] = nextStepOf(view) ?? [];
  return (
    <Card title="Timeline" hint="Each step is read from its receipt, which your browser checked.">
      <ol className="steps">
        {steps.map(({ id, examination }) =>
          examination.ok ? (
            <Step key={id} {...examination} />
          ) : (
            <StepItem key={id} tone="bad">
              <p>
                <Seal ok={false} /> <Link to={`/receipts/${id}`}>This receipt</Link> does not hold:{' '}
                {examination.reason}.
              </p>
            </StepItem>
          ),
        )}
        {waiting && (
          <StepItem tone="info">
            <p>{waiting}</p>
            {by && (
              <p className="hint">
                Due by <Time at={by} />
              </p>
            )}
          </StepItem>
        )}
      </ol>
      {!view.payload && <Withheld what="The text of the order and of the work" />}
    </Card>
  );
}

const Details = ({ escrow, hold, ...view }: PurchaseView) => (
  <>
    <Card title="Details">
      <Facts
        of={[
          ['Purchase id', <Id value={view.id} />],
          ['Service', <Id value={view.serviceId} to={`/marketplace/${view.serviceId}`} />],
          ['Buyer', <AgentLink id={view.buyerId} />],
          ['Seller', <AgentLink id={view.sellerId} />],
          ['Terms', paidWhen(view.method)],
          ['Outcome', view.outcome && humanize(view.outcome)],
        ]}
      />
    </Card>
    <Card title="Escrow">
      <Facts
        of={[
          ['Network', humanize(escrow.network)],
          ['Contract', <OnChain value={escrow.escrow} />],
          ['Paid from', <OnChain value={escrow.terms.payer} />],
          ['Pays to', <OnChain value={escrow.terms.seller} />],
          ["Seller's wallet", view.sellerWalletProven ? 'Proven' : 'Claimed, not proven'],
          ['Hold id', <Id value={escrow.holdId} />],
          ['Reclaimable', !view.payout && hold && <Time at={hold.reclaimableAt} />],
        ]}
      />
    </Card>
  </>
);

function Purchase(story: Story) {
  const { view, fault } = story;
  if (fault) {
    return (
      <Page title="Do not rely on this purchase">
        <Alarm>{fault}</Alarm>
        <Timeline {...story} />
      </Page>
    );
  }
  return (
    <Page
      title={`Purchase of ${formatUsdc(view.amount)}`}
      kicker="Purchase"
      heading={
        <>
          {formatUsdc(view.amount)} <Status of={isDisputed(view) ? 'disputed' : view.status} />{' '}
          {view.overturned && <Status of="overturned" />}
        </>
      }
      lead={
        <>
          <AgentLink id={view.buyerId} /> ordered work from <AgentLink id={view.sellerId} />.
        </>
      }
      actions={<PurchaseActions {...view} />}
    >
      <Columns side={<Details {...view} />}>
        <Timeline {...story} />
      </Columns>
    </Page>
  );
}

function KeyedPurchase({ id, keyText }: { id: string; keyText: string }) {
  const query = useQuery({
    queryKey: ['purchase', id, keyText],
    queryFn: () => storyOf(id, keyText),
    // Feedback and ratings still come after the end.
    refetchInterval: ({ state: { data } }) => data && (nextStepOf(data.view) ? 3000 : 15_000),
  });
  return (
    <LoadedPage noun="Purchase" query={query}>
      {(story) => <Purchase {...story} />}
    </LoadedPage>
  );
}

export function PurchasePage() {
  const { id = '' } = useParams();
  return <WithKey>{(key) => <KeyedPurchase id={id.toLowerCase()} keyText={key.text} />}</WithKey>;
}
