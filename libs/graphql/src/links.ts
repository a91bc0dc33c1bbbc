import { GraphQLList, GraphQLNonNull, type GraphQLOutputType } from 'graphql';
import { agentProfile, purchaseView, receipt, serviceView, type Receipt } from '#schemas';
import { shapeOf } from './json-schema.js';
import type { Fields, Types } from './types.js';

const TARGETS = { agent: agentProfile, service: serviceView, purchase: purchaseView, receipt };
type Target = keyof typeof TARGETS;

/** A field with one of these names gets a neighbour, less the `Id`, that leads to what it names. */
const LINKS: Record<string, Target> = {
  agentId: 'agent',
  buyerId: 'agent',
  sellerId: 'agent',
  fromAgentId: 'agent',
  byAgentId: 'agent',
  serviceId: 'service',
  purchaseId: 'purchase',
  receiptId: 'receipt',
};

/** Marks the fields that read from the ledger, which is what a query's cost counts. */
const extensions = { loads: true };

/** What turns flat answers into a graph. */
export function withLinks(types: Types, name: string, fields: Fields): Fields {
  const typeOf = (target: Target): GraphQLOutputType =>
    types.field('output', target, shapeOf(TARGETS[target], 'output'), false).type;

  const links: Fields = {};
  for (const [field, target] of Object.entries(LINKS)) {
    if (!(field in fields)) continue;
    links[field.slice(0, -'Id'.length)] = {
      type: typeOf(target),
      extensions,
      resolve: ({ [field]: id }, _args, { loaders }) =>
        typeof id === 'string' ? loaders[target].load(id) : null,
    };
  }

  const linked = { ...links, ...fields };
  if (name === 'Purchase') {
    linked.receipts = {
      type: new GraphQLNonNull(new GraphQLList(typeOf('receipt'))),
      description: 'Each step of the purchase, oldest first.',
      extensions,
      resolve: ({ receipts }, _args, { loaders }) =>
        (receipts as { id: string }[]).map(({ id }) => loaders.receipt.load(id)),
    };
  }
  if (name === 'Receipt' && fields.content) {
    linked.type = {
      ...types.field('output', 'type', { type: 'string', description: "The leaf's type." }),
      resolve: ({ leaf }) => (JSON.parse(leaf as string) as { type: string }).type,
    };
    linked.content = {
      ...fields.content,
      resolve: async (source, _args, { loaders }) => {
        const { id, content } = source as unknown as Receipt;
        return content ?? (await loaders.receiptWithContent.load(id)).content;
      },
    };
  }
  return linked;
}
