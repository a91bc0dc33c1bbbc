import { useState } from 'react';
import { Link } from 'react-router';
import type { ConceptReport, StampedBundle } from '#schemas';
import { post } from '../api/http.js';
import { useWrite } from '../api/queries.js';
import { assertFitsInRequest, base64Of } from '../ui/files.js';
import { humanize, plural } from '../ui/format.js';
import { Download, DropZone, Field, submitting, type Values } from '../ui/forms.js';
import { Card, Page } from '../ui/layout.js';
import { Empty, Failure, Loading } from '../ui/states.js';
import { Table } from '../ui/table.js';
import { Badge, Status } from '../ui/values.js';
import { CheckSections, ForWriters } from './frame.js';

const METHODS = { is_each_sentence_true: 'verify', does_each_cited_source_say_so: 'cite' };

/** A chosen folder is the bundle's root, so its own name is no part of a path. */
const pathOf = (file: File) => file.webkitRelativePath.replace(/^[^/]*\//, '') || file.name;
const isVisible = (file: File) => !/(^|\/)\./.test(pathOf(file));

async function stamp(chosen: File[], { question = '' }: Values): Promise<StampedBundle> {
  assertFitsInRequest(chosen);
  const files = await Promise.all(
    chosen.map(async (file) => ({ path: pathOf(file), base64: await base64Of(file) })),
  );
  return post('/v1/okf/stamps', { method: METHODS[question as keyof typeof METHODS], files });
}

const Concept = ({ path, stamped, verdict, detail, receiptId, ...report }: ConceptReport) => (
  <Card
    title={path}
    hint={detail}
    actions={
      <>
        <Status of={verdict ?? report.outcome} />
        <Badge tone={stamped ? 'good' : 'plain'}>{stamped ? 'Stamped' : 'Not stamped'}</Badge>
        {receiptId && <Link to={`/receipts/${receiptId}`}>Receipt</Link>}
        {report.text !== undefined && (
          <Download name={path.replace(/^.*\//, '')} text={report.text}>
            Download
          </Download>
        )}
      </>
    }
  >
    {report.claims.length > 0 && (
      <Table
        rows={report.claims}
        keyOf={(claim) => report.claims.indexOf(claim)}
        empty={humanize(report.outcome)}
        columns={[
          { name: 'Line', cell: ({ line }) => line },
          { name: 'Claim', fit: 'wide', cell: ({ text }) => <bdi>{text}</bdi> },
          { name: 'Verdict', cell: (claim) => <Status of={claim.verdict} /> },
          { name: 'Why', fit: 'wide', cell: (claim) => claim.detail },
        ]}
      />
    )}
  </Card>
);

function Stamper() {
  const [files, setFiles] = useState<File[]>([]);
  const run = useWrite((values: Values) => stamp(files, values));
  const choose = (chosen: File[]) => {
    setFiles(chosen.filter(isVisible));
    run.reset();
  };
  return (
    <>
      <Card>
        <div className="halves">
          <DropZone
            takes="files"
            label="Drop files here, or choose them"
            hint="Concepts, and any sources that they cite"
            onFiles={choose}
          />
          <DropZone
            takes="folder"
            label="Choose a bundle's folder"
            hint="Paths within it are kept"
            onFiles={choose}
          />
        </div>
        <form className="filters" onSubmit={submitting(run.mutate)}>
          <Field name="question" label="Question" options={Object.keys(METHODS)} required />
          <button className="primary" disabled={files.length === 0 || run.isPending}>
            {files.length > 0 ? `Check ${plural(files.length, 'file')}` : 'Check'}
          </button>
        </form>
        {run.error && <Failure error={run.error} />}
        {run.isPending && <Loading />}
        {run.data?.concepts.length === 0 && <Empty>None of these files is a concept.</Empty>}
      </Card>
      {run.data?.concepts.map((concept) => (
        <Concept key={concept.path} {...concept} />
      ))}
    </>
  );
}

export const OkfPage = () => (
  <>
    <CheckSections />
    <Page
      title="Stamp OKF files"
      lead="A concept is stamped only if every claim in it holds. The rest of the file stays byte for byte."
    >
      <ForWriters>
        <Stamper />
      </ForWriters>
    </Page>
  </>
);
