import type { ListedCheckpoint } from '#schemas';
import { CheckpointSeal } from '../proof/checkpoint-seal.js';
import { formatCount } from '../ui/format.js';
import { Download, Filters, useFilters, type FieldProps } from '../ui/forms.js';
import { Card, Page } from '../ui/layout.js';
import { Paged, Table, type Column } from '../ui/table.js';
import { Id, OnChain, Time } from '../ui/values.js';

const FILTERS: FieldProps[] = [
  { name: 'covers', label: 'Covers record', inputMode: 'numeric' },
  { name: 'anchored', label: 'Anchored', options: ['true', 'false'] },
];

const COLUMNS: Column<ListedCheckpoint>[] = [
  { name: 'Records', cell: ({ size }) => <strong>{formatCount(size)}</strong> },
  { name: 'Proof', cell: (row) => <CheckpointSeal of={row} /> },
  { name: 'Root', cell: ({ rootHash }) => <Id value={rootHash} /> },
  {
    name: 'Anchor',
    cell: ({ anchor }) => (anchor ? <OnChain value={anchor.txHash} /> : 'Not on chain yet'),
  },
  { name: 'Up to', fit: 'wide', cell: ({ lastRecordAt: at }) => at && <Time at={at} /> },
  {
    name: 'Signed note',
    fit: 'end',
    cell: ({ size, checkpoint }) => (
      <Download name={`checkpoint-${size}.txt`} text={checkpoint}>
        Save
      </Download>
    ),
  },
];

export const CheckpointsPage = () => (
  <Page
    title="Checkpoints"
    lead="The latest signed state of the log, then each one that went on chain. For each, your browser checks the proof that the log has only grown since. It asks no chain node."
  >
    <Card>
      <Filters fields={FILTERS} />
      <Paged<ListedCheckpoint>
        path="/v1/checkpoints"
        params={{ ...useFilters(FILTERS), limit: 10 }}
      >
        {(rows) => (
          <>
            <Table rows={rows} keyOf={({ size }) => size} columns={COLUMNS} empty="None matches." />
            {rows.length > 0 && (
              <div className="row">
                <Download
                  name="checkpoints.jsonl"
                  text={rows.map((row) => `${JSON.stringify(row)}\n`).join('')}
                >
                  Export this page
                </Download>
              </div>
            )}
          </>
        )}
      </Paged>
    </Card>
  </Page>
);
