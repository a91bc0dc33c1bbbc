import { Link, useParams } from 'react-router';
import type { CheckEvent, CheckView, EvidenceClass } from '#schemas';
import { useRead } from '../api/queries.js';
import type { Passed } from '../proof/examine.js';
import { Alarm, Examined, Seal } from '../proof/examined.js';
import { AgentLink } from '../records/agent-link.js';
import { Sentence } from '../records/sentence.js';
import { humanize, inWords } from '../ui/format.js';
import { Bullets, Card, Columns, Facts, Page } from '../ui/layout.js';
import { LoadedPage, Withheld } from '../ui/states.js';
import { Id, Json, Status, Time } from '../ui/values.js';
import { Claims, Evidence, MarkedText } from './claims.js';
import { Lanes, TruthFigures, Votes } from './model-findings.js';
import { Progress } from './progress.js';

type Content = CheckEvent['content'];

const EVIDENCE: Record<EvidenceClass, string> = {
  computed: 'Computed: anyone with the content can work it out again',
  'platform-reported': 'Reported by an outside platform',
  'model-judged': 'Judged by a model, which can be wrong',
  'self-reported': "The agent's own word",
};

/** The text that the claims' spans point into. */
function checkedTextOf({ input, delivery }: Content): string | undefined {
  const { text, quote } = Object(input ?? delivery?.result) as Record<string, unknown>;
  const checked = quote ?? text;
  return typeof checked === 'string' ? checked : undefined;
}

function Findings(content: Content) {
  const { claims, run, truth, citation, scrubbed, input, delivery } = content;
  const text = checkedTextOf(content);
  return (
    <>
      {scrubbed && scrubbed.length > 0 && (
        <p className="notice warn">Withheld from the models: {scrubbed.map(inWords).join(', ')}.</p>
      )}
      {text !== undefined && claims.some(({ span }) => span) && (
        <MarkedText text={text} claims={claims} />
      )}
      <Claims of={claims} />
      {truth && !claims.some(({ detail }) => detail.includes(truth.readout)) && (
        <Card title="Readout">
          <p className="prose">{truth.readout}</p>
        </Card>
      )}
      {truth && <Lanes {...truth} />}
      {citation && (
        <Card title="What the source says">
          <Evidence of={citation} />
        </Card>
      )}
      {run && (
        <Card title="The run, as GitHub reports it">
          <Evidence of={run} />
        </Card>
      )}
      <Card>
        <details>
          <summary>All that was sent to be checked</summary>
          <Json label="What was checked" value={input ?? delivery ?? null} />
        </details>
      </Card>
    </>
  );
}

/** It shows only what the verified receipt holds. */
function Verdict({ leaf, receipt }: Passed) {
  const facts = leaf.facts as CheckEvent['facts'];
  const content = receipt.content?.value as Content | undefined;
  const { verdict, method, agentId, purchaseId, trackedId, truth, votes } = facts;
  const side = (
    <>
      <Card title="Details">
        <Facts
          of={[
            ['Receipt', <Id value={leaf.id} to={`/receipts/${leaf.id}`} />],
            ['Its proof', <Seal ok />],
            ['Time', <Time at={leaf.at} />],
            ['Evidence', EVIDENCE[facts.evidenceClass]],
            ['Claim by', agentId && <AgentLink id={agentId} />],
            ['Purchase', purchaseId && <Id value={purchaseId} to={`/purchases/${purchaseId}`} />],
            [
              'Tracked as',
              trackedId && <Id value={trackedId} to={`/checks/tracked/${trackedId}`} />,
            ],
          ]}
        />
      </Card>
      {content && (
        <Card title="What this does not prove">
          <Bullets of={content.doesNotProve} />
        </Card>
      )}
    </>
  );
  return (
    <Page
      title={`${humanize(verdict)}: ${inWords(method)} check`}
      kicker="Check"
      heading={
        <>
          {humanize(method)} check <Status of={verdict} />
        </>
      }
      lead={<Sentence of={leaf} />}
    >
      {truth && <TruthFigures {...truth} />}
      <Columns side={side}>
        {content ? (
          <Findings {...content} />
        ) : (
          <Card title="Claims and evidence">
            <Withheld what="The text that was checked" />
          </Card>
        )}
        {votes && votes.length > 0 && <Votes of={votes} />}
      </Columns>
    </Page>
  );
}

const Refused = ({ id, reason }: { id: string; reason: string }) => (
  <Page title="Do not rely on this verdict" actions={<Link to={`/receipts/${id}`}>See why</Link>}>
    <Alarm>{reason}</Alarm>
  </Page>
);

export function CheckPage() {
  const { id = '' } = useParams();
  const query = useRead<CheckView>(
    `/v1/checks/${encodeURIComponent(id)}`,
    {},
    // For a proxy that holds the stream of progress back.
    { refetchInterval: ({ state }) => state.data?.verdict === null && 5000 },
  );
  return (
    <LoadedPage noun="Check" query={query}>
      {({ verdict }) =>
        verdict === null ? (
          <Page
            title="Evidence check"
            kicker="Check"
            heading={
              <>
                Evidence check <Status of="running" />
              </>
            }
          >
            <Progress key={id} id={id} onEnd={query.refetch} />
          </Page>
        ) : (
          <Examined id={id}>
            {(result) =>
              result.ok && result.leaf.type === 'check.recorded' ? (
                <Verdict {...result} />
              ) : (
                <Refused id={id} reason={result.ok ? 'its receipt is no verdict' : result.reason} />
              )
            }
          </Examined>
        )
      }
    </LoadedPage>
  );
}
