import { optionalAgentId } from './given.js';
import { fields, listed, pagingOf, table, type Context, type Paging, type Shown } from './shown.js';

export async function status({ ledger }: Context): Promise<Shown> {
  const [health, log, { size }] = await Promise.all([
    ledger.health(),
    ledger.log(),
    ledger.checkpoint(),
  ]);
  return {
    value: { data: { ...health, ...log, size } },
    lines: fields({
      Server: ledger.http.url,
      Status: health.detail ?? health.status,
      Records: size,
      'Verifier key': log.verifierKey,
      Network: log.chain.network,
      Escrow: log.chain.escrow,
    }),
    verified: true,
    exitCode: health.status === 'ok' ? 0 : 1,
  };
}

export async function search({ ledger }: Context, text: string): Promise<Shown> {
  const data = await ledger.search(text);
  const rows = data.map(({ kind, id, name, record }) => [kind, id, name ?? record?.type]);
  return { value: { data }, lines: rows.length > 0 ? table(rows) : ['Nothing was found.'] };
}

export async function receipt({ ledger }: Context, reference: string): Promise<Shown> {
  const {
    receipt: data,
    id,
    index,
    type,
    at,
    actor,
    facts,
    content,
  } = await ledger.record(reference.trim());
  return {
    value: { data },
    lines: fields({
      Receipt: id,
      Index: index,
      Type: type,
      At: at,
      By: actor,
      Facts: JSON.stringify(facts),
      Content: content ? JSON.stringify(content) : 'not shown to this key, or erased',
    }),
    verified: true,
  };
}

export async function records({
  ledger,
  options,
}: Context<Paging & { type?: string; agent?: string }>): Promise<Shown> {
  const agentId = await optionalAgentId(ledger, options.agent);
  return listed(ledger.records({ ...pagingOf(options), type: options.type, agentId }), {
    INDEX: ({ index }) => index,
    AT: ({ at }) => at,
    RECEIPT: ({ id }) => id,
    TYPE: ({ type }) => type,
  });
}
