import { Link, useParams } from 'react-router';
import type { Leaf } from '#proof';
import type { ListedCheckpoint, Receipt } from '#schemas';
import { usePage } from '../api/queries.js';
import { EraseRecord } from '../operator/actions.js';
import type { Passed } from '../proof/examine.js';
import { ExaminedAnswer, useReceipt } from '../proof/examined.js';
import { MerklePath } from '../proof/merkle-path.js';
import { Ticket } from '../proof/ticket.js';
import type { TrustedKey } from '../proof/trusted-key.js';
import { BytesCard, LimitsCard, RecordCard } from '../records/receipt-view.js';
import { RecentRecords } from '../records/record-list.js';
import { Sentence } from '../records/sentence.js';
import { formatCount, humanize } from '../ui/format.js';
import { Download } from '../ui/forms.js';
import { Card, Columns, Page } from '../ui/layout.js';
import { Empty, LoadedPage, Withheld } from '../ui/states.js';
import { Json, OnChain, Time } from '../ui/values.js';

const SUBJECT_PAGES = new Map([
  ['purchase', ['/purchases', 'purchase']],
  ['feedback', ['/purchases', 'purchase']],
  ['check', ['/checks', 'check']],
  ['service', ['/marketplace', 'service']],
  ['tracked', ['/checks/tracked', 'tracked claim']],
  ['agent', ['/agents', 'agent']],
  ['ratings', ['/agents', 'agent']],
]);

function SubjectLink({ stream }: Leaf) {
  const [kind = '', id = ''] = stream.split('/');
  const [page, noun] = SUBJECT_PAGES.get(kind) ?? [];
  if (!page) return null;
  return (
    <Link className="button primary" to={`${page}/${id}`}>
      View {noun}
    </Link>
  );
}

function Related({ id, facts, stream }: Leaf) {
  const filter: Record<string, string> =
    'purchaseId' in facts ? { mentions: String(facts.purchaseId) } : { stream };
  return <RecentRecords title="Related receipts" filter={filter} exceptId={id} />;
}

function Anchor({ index }: Leaf) {
  const params = { anchored: true, covers: index, limit: 1 };
  const { data: page, error } = usePage<ListedCheckpoint>('/v1/checkpoints', params);
  const anchor = page?.data[0]?.anchor;
  if (anchor) return <OnChain value={anchor.txHash} />;
  return <span className="hint">{page ? 'Not on chain yet' : error ? 'Not known' : '…'}</span>;
}

function Content({ content }: Receipt) {
  if (!content) return <Withheld what="This record's content" />;
  if (JSON.stringify(content.value) === '{}') return <Empty>This record has none.</Empty>;
  return <Json label="Content" value={content.value} />;
}

function VerifiedReceipt({ of, trusted }: { of: Passed; trusted: TrustedKey }) {
  const { leaf, receipt } = of;
  const title = `Receipt #${formatCount(leaf.index)}`;
  return (
    <Page
      title={title}
      kicker={
        <>
          {title} · {humanize(leaf.type)} · <Time at={leaf.at} />
        </>
      }
      heading={<Sentence of={leaf} />}
      actions={
        <>
          {receipt.content && <EraseRecord id={leaf.id} />}
          <Download name={`receipt-${leaf.id}.json`} text={`${JSON.stringify(receipt, null, 2)}\n`}>
            Download
          </Download>
          <SubjectLink {...leaf} />
        </>
      }
    >
      <Columns
        side={
          <>
            <RecordCard of={of} more={<Anchor {...leaf} />} />
            <Related {...leaf} />
          </>
        }
      >
        <Ticket of={of} trusted={trusted} />
        <MerklePath receipt={receipt} />
        <LimitsCard of={of} />
        <Card title="Content" hint="Kept beside the record, which holds only a hash of it.">
          <Content {...receipt} />
        </Card>
        <BytesCard receipt={receipt} />
      </Columns>
    </Page>
  );
}

export function ReceiptPage() {
  const { id = '' } = useParams();
  return (
    <LoadedPage noun="Receipt" query={useReceipt(id)}>
      {(answer) => (
        <ExaminedAnswer id={id} answer={answer}>
          {(examination, trusted) =>
            examination.ok ? (
              <VerifiedReceipt of={examination} trusted={trusted} />
            ) : (
              <Page
                title="Do not rely on this receipt"
                lead="What the server sent does not hold, so what it claims is not shown as fact."
              >
                <Ticket of={examination} trusted={trusted} />
                <MerklePath receipt={answer as Receipt} />
                <BytesCard receipt={answer} />
              </Page>
            )
          }
        </ExaminedAnswer>
      )}
    </LoadedPage>
  );
}
