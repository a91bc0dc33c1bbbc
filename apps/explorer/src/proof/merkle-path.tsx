import type { Range } from '#proof';
import type { Receipt } from '#schemas';
import { formatCount } from '../ui/format.js';
import { Card } from '../ui/layout.js';
import { climb, unlessMalformed } from './examine.js';

const nameOf = ([start, end]: Range) =>
  end - start === 1
    ? `record ${formatCount(start)}`
    : `records ${formatCount(start)}–${formatCount(end - 1)}`;

const Node = ({ hash, name, side = '' }: { hash: string; name?: string; side?: string }) => (
  <div className={`node ${side}`}>
    <code title={hash}>{hash.slice(0, 10)}</code>
    {name && <span className="hint">{name}</span>}
  </div>
);

export function MerklePath({ receipt }: { receipt: Receipt }) {
  const path = unlessMalformed(() => climb(receipt));
  if (!('levels' in path)) return null;
  const { index, levels, leafHash, reachesRoot, root } = path;
  const top = reachesRoot ? 'the signed root' : `not the signed root, ${root.slice(0, 10)}`;
  // Drawn from the root down, each sibling beside the hash that it is joined with.
  const hashes = [leafHash, ...levels.map(({ hash }) => hash)];
  const rows = hashes.map((hash, level) => ({ hash, level, beside: levels[level] })).reverse();
  return (
    <Card
      title="Merkle path"
      hint="From the bottom up, your browser hashed each coloured node with its grey neighbour."
    >
      <ol className={`merkle ${reachesRoot ? 'good' : 'bad'}`}>
        {rows.map(({ hash, level, beside }) => (
          <li key={level}>
            <Node
              hash={hash}
              name={!beside ? top : level === 0 ? `this record, ${formatCount(index)}` : undefined}
            />
            {beside && (
              <Node hash={beside.sibling} name={nameOf(beside.siblingCovers)} side={beside.side} />
            )}
          </li>
        ))}
      </ol>
    </Card>
  );
}
