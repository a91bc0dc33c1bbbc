import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { parseVerifierKey, receiptVerifier, savedReceipts } from '#proof';
import { useLog } from '../api/queries.js';
import { examine, unlessMalformed, type Examination } from '../proof/examine.js';
import { MerklePath } from '../proof/merkle-path.js';
import { Ticket } from '../proof/ticket.js';
import { pinKey, usePinnedKey } from '../proof/trusted-key.js';
import { limitsOf } from '../records/limits.js';
import { BytesCard } from '../records/receipt-view.js';
import { textOf } from '../ui/files.js';
import { formatCount } from '../ui/format.js';
import { DropZone, Field } from '../ui/forms.js';
import { Bullets, Card, Page } from '../ui/layout.js';
import { Failure, Loaded } from '../ui/states.js';
import { Json } from '../ui/values.js';

const MAX_FILE_BYTES = 64 * 2 ** 20;
const RECEIPTS_BETWEEN_PAUSES = 500;

interface Outcome {
  /** Of the first receipt that fails or, if none does, of the last. */
  examination: Examination;
  line: number;
  count: number;
}

async function examineFile(file: File, keyText: string, signal: AbortSignal): Promise<Outcome> {
  if (file.size > MAX_FILE_BYTES)
    throw new Error('The file is past the limit of 64 MiB. “counterfoil verify” takes any size.');
  const verify = receiptVerifier(parseVerifierKey(keyText));
  let last = { line: 1, receipt: undefined as unknown };
  let count = 0;
  for await (const saved of savedReceipts((await textOf(file)).split(/\r\n?|\n/))) {
    count++;
    if ('fault' in saved) {
      const reason = `the file holds no receipt here, as ${saved.fault}`;
      return { examination: { ok: false, step: 'signature', reason }, line: saved.line, count };
    }
    last = saved;
    if (!verify(saved.receipt).ok) break;
    if (count % RECEIPTS_BETWEEN_PAUSES === 0) await new Promise((resume) => setTimeout(resume));
    signal.throwIfAborted();
  }
  return { examination: examine(last.receipt, keyText), line: last.line, count };
}

function Findings({ examination, line, count }: Outcome) {
  if (!examination.ok) {
    return (
      <>
        {line > 1 && <p className="notice bad">The fault is on line {formatCount(line)}.</p>}
        <Ticket of={examination} />
      </>
    );
  }
  const { receipt, leaf } = examination;
  return (
    <>
      {count > 1 && (
        <p className="notice good">
          All {formatCount(count)} receipts hold, which does not show that none was left out. The
          last is below.
        </p>
      )}
      <Ticket of={examination} />
      <div className="halves">
        <Card title="What it says">
          <Json label="Record" value={leaf} />
          {receipt.content && <Json label="Content" value={receipt.content.value} />}
        </Card>
        <Card title="What this does not prove">
          <Bullets of={limitsOf(leaf)} />
        </Card>
      </div>
      <MerklePath receipt={receipt} />
      <BytesCard receipt={receipt} />
    </>
  );
}

function Result({ file, serial, keyText }: { file: File; serial: number; keyText: string }) {
  const query = useQuery({
    queryKey: ['file', serial, keyText],
    queryFn: ({ signal }) => examineFile(file, keyText, signal),
    staleTime: Infinity,
    gcTime: 0,
    retry: false,
  });
  return <Loaded query={query}>{(outcome) => <Findings {...outcome} />}</Loaded>;
}

export function VerifyPage() {
  const pinned = usePinnedKey();
  const offered = useLog().data?.verifierKey;
  const [typed, setTyped] = useState(pinned ?? '');
  const [dropped, setDropped] = useState<{ file: File; serial: number }>();
  const keyText = typed.trim();
  const key = unlessMalformed(() => parseVerifierKey(keyText));
  const isKey = !('reason' in key);
  return (
    <Page
      title="Verify a receipt file"
      lead="From this ledger or any other. The file stays in your browser."
    >
      <div className="halves">
        <Card title="1. The key that you trust">
          <Field
            name="key"
            label="Verifier key"
            placeholder="name+id+base64"
            value={typed}
            onChange={({ target }) => setTyped((target as HTMLInputElement).value)}
            hint="Get it from a source other than this server if you can. Once pinned, it is the only key that these pages accept in this browser."
          />
          {keyText && !isKey && <Failure error={new Error(`This is no key: ${key.reason}.`)} />}
          <div className="row">
            {pinned === keyText ? (
              <button onClick={() => pinKey(null)}>Unpin this key</button>
            ) : (
              <button className="primary" disabled={!isKey} onClick={() => pinKey(keyText)}>
                Pin this key
              </button>
            )}
            {offered && offered !== keyText && (
              <button onClick={() => setTyped(offered)}>Use this server&rsquo;s key</button>
            )}
          </div>
        </Card>
        <Card title="2. The receipt">
          <DropZone
            label={dropped?.file.name ?? 'Drop a receipt here, or choose one'}
            hint="A receipt, an answer that holds one, or an export in JSON Lines"
            onFiles={([file]) => file && setDropped({ file, serial: performance.now() })}
          />
        </Card>
      </div>
      {dropped &&
        (isKey ? (
          <Result {...dropped} keyText={keyText} />
        ) : (
          <p className="notice warn">Not checked yet: give a verifier key.</p>
        ))}
    </Page>
  );
}
