import { GraphQLList, GraphQLNonNull, type GraphQLOutputType } from 'graphql';
import {
  agentProfile,
  checkView,
  purchaseView,
  receipt,
  serviceView,
  type Receipt,
} from '#schemas';
import { shapeOf } from './json-schema.js';
import type { Fields, Types } from './types.js';

const TARGETS = {
  agent: agentProfile,
  service: serviceView,
  purchase: purchaseView,
  check: checkView,
  receipt,
};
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
  checkId: 'check',
  receiptId: 'receipt',
};

/** Marks the fields that read from the ledger, which is what a query's cost counts. */
const extensions = { loads: true };

/** What turns flat answers into a graph. */
export function withLinks(types: Types, name: string, fields: Fields): Fields {
  const typeOf = (target: Target): GraphQLOutputType =>
    types.field('output', target, shapeOf(TARGETS[target], 'output'), false).type;

  const linkTo = (target: Target, idField: string): Fields[string] => ({
    type: typeOf(target),
    extensions,
    resolve: ({ [idField]: id }, _args, { loaders }) =>
      typeof id === 'string' ? loaders[target].load(id) : null,
  });

  const links: Fields = {};
  for (const [field, target] of Object.entries(LINKS))
    if (field in fields) links[field.slice(0, -'Id'.length)] = linkTo(target, field);
  if (name === 'PurchaseCheck') links.details = linkTo('check', 'id');
  if (name === 'RecordSummary') links.receipt = linkTo('receipt', 'id');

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
