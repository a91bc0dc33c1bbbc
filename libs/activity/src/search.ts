import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { Agents, Roster } from '#agents';
import { LogStore, type Recorded } from '#ledger';
import { Database } from '#platform';
import {
  address,
  id as anId,
  MAX_SEARCH_HITS as limit,
  searchHit,
  streamOf,
  type AgentsQuery,
  type RecordSummary,
  type SearchHit,
} from '#schemas';
import { Records, summaryOf } from './records.js';

export class Search extends Query<SearchHit[]> {
  constructor(readonly text: string) {
    super();
  }
}

/** Nobody means it as part of a name, and reading names is the dearest part of a search. */
const LONG_HEX = /^(0x)?[0-9a-f-]{36,}$/i;

type Matched = SearchHit['matched'];

const hitOf = (
  kind: SearchHit['kind'],
  id: string,
  matched: Matched,
  record: RecordSummary | null,
) => ({ kind, id, matched, name: null, record }) satisfies SearchHit;

const receiptHit = (matched: Matched) => (record: RecordSummary) =>
  hitOf('receipt', record.id, matched, record);

/** The agent, service, purchase or check whose stream holds this record, if it is in one. */
function subjectOf(record: RecordSummary, matched: Matched): SearchHit[] {
  const [prefix, id] = record.stream.split('/');
  const kind = searchHit.shape.kind.safeParse(prefix).data;
  return kind && id ? [hitOf(kind, id, matched, record)] : [];
}

@QueryHandler(Search)
export class SearchHandler implements IQueryHandler<Search> {
  constructor(
    private readonly store: LogStore,
    private readonly records: Records,
    private readonly roster: Roster,
    private readonly agents: Agents,
    private readonly database: Database,
  ) {}

  /** Names come last: anyone can name an agent after another's id or wallet. */
  async execute({ text }: Search): Promise<SearchHit[]> {
    const q = text.trim();
    const exact = await this.byReference(q);
    const named = await this.agentsWith({ name: q }, 'name');
    const alike = exact.length > 0 || LONG_HEX.test(q) ? [] : await this.agentsWith({ q }, 'name');
    const hits = new Map<string, SearchHit>();
    for (const hit of [...exact, ...named, ...alike]) {
      const key = `${hit.kind} ${hit.id}`;
      if (!hits.has(key) && hits.size < limit) hits.set(key, hit);
    }
    return Promise.all(
      [...hits.values()].map(async (hit) =>
        hit.kind === 'agent' ? { ...hit, name: (await this.agents.get(hit.id)).name } : hit,
      ),
    );
  }

  private async byReference(q: string): Promise<SearchHit[]> {
    const index = /^#?(\d{1,15})$/.exec(q)?.[1];
    if (index)
      return (await this.store.at([Number(index)])).map(summaryOf).map(receiptHit('index'));
    const id = anId.safeParse(q).data;
    if (id) return this.byId(id);
    const hex = `0x${q.replace(/^0x/i, '').toLowerCase()}` as const;
    if (/^0x[0-9a-f]{64}$/.test(hex)) return this.byHash(hex);
    if (!address.safeParse(hex).success) return [];
    return [
      ...(await this.agentsWith({ wallet: hex }, 'wallet')),
      // A record may name a wallet that is no longer the agent's, or never was.
      ...(await this.mentionsOf(hex, 'wallet')).filter(({ kind }) => kind !== 'agent'),
    ];
  }

  private async byId(id: string): Promise<SearchHit[]> {
    const [found] = await this.store.proveAll({ ids: [id] });
    if (!found) return this.mentionsOf(id, 'id');
    const record = summaryOf(found.record);
    const opened = subjectOf(record, 'id').filter((subject) => subject.id === id);
    return [...opened, receiptHit('id')(record)];
  }

  private async byHash(hash: `0x${string}`): Promise<SearchHit[]> {
    const [found] = await this.store.proveAll({ leafHash: hash.slice(2) });
    if (found) return [receiptHit('leafHash')(summaryOf(found.record))];
    const anchors = await this.database.query<{ size: number }>(
      'SELECT size FROM anchors WHERE tx_hash = $1',
      [hash],
    );
    return [
      ...anchors.map(({ size }) => hitOf('checkpoint', String(size), 'transaction', null)),
      ...(await this.mentionsOf(hash, 'transaction')),
    ];
  }

  private async mentionsOf(mentions: string, matched: Matched): Promise<SearchHit[]> {
    const { data } = await this.records.page({ mentions, limit });
    return data.flatMap((record) => [...subjectOf(record, matched), receiptHit(matched)(record)]);
  }

  private async agentsWith(filter: Partial<AgentsQuery>, matched: Matched): Promise<SearchHit[]> {
    const { data: ids } = await this.roster.page({ ...filter, limit });
    const streams = await Promise.all(ids.map((id) => this.store.stream(streamOf.agent(id))));
    return streams.flatMap((records: Recorded[]) =>
      records.slice(0, 1).flatMap((first) => subjectOf(summaryOf(first), matched)),
    );
  }
}
