import { useQuery } from '@tanstack/react-query';
import DataLoader from 'dataloader';
import { Link } from 'react-router';
import type { ListedAgent } from '#schemas';
import { read } from '../api/http.js';
import { shorten } from '../ui/format.js';

/** However many agents a page names, their names come in one request. */
const names = new DataLoader<string, string | null>(
  async (ids) => {
    const agents = await read<ListedAgent[]>('/v1/agents', { ids: ids.join(), limit: ids.length });
    return ids.map((id) => agents.find((agent) => agent.id === id)?.name ?? null);
  },
  { cache: false, maxBatchSize: 100 },
);

/** An agent with no name, because it was erased, goes by its id. */
export const NamedAgent = ({ id, name }: { id: string; name: string | null }) => (
  <Link className="name" to={`/agents/${id}`}>
    {name ? <bdi>{name}</bdi> : <code>{shorten(id)}</code>}
  </Link>
);

export function AgentLink({ id }: { id: string }) {
  const queryFn = () => names.load(id);
  const { data = null, isPending } = useQuery({
    queryKey: ['name', id],
    queryFn,
    staleTime: 60_000,
  });
  return (
    <span aria-busy={isPending}>
      <NamedAgent id={id} name={data} />
    </span>
  );
}

const OTHER_ACTORS = new Map([
  ['operator', 'The operator'],
  ['system', 'The ledger'],
  ['anonymous', 'A caller with no key'],
]);

export const Actor = ({ actor }: { actor: string }) =>
  OTHER_ACTORS.get(actor) ?? <AgentLink id={actor} />;
