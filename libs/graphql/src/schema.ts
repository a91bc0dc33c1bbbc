import {
  defaultFieldResolver,
  getNamedType,
  GraphQLObjectType,
  GraphQLSchema,
  isLeafType,
} from 'graphql';
import { isWrite, type EndpointSpec } from '#platform';
import { withLinks } from './links.js';
import { isOffered, operationOf } from './operations.js';
import { subscriptionsOf } from './subscriptions.js';
import { Types, type Fields } from './types.js';

function withCounting(fields: Fields): Fields {
  for (const field of Object.values(fields)) {
    if (!isLeafType(getNamedType(field.type))) continue;
    const { resolve = defaultFieldResolver } = field;
    field.resolve = (source, args, context, info) =>
      context.counted(resolve(source, args, context, info));
  }
  return fields;
}

/** The whole schema follows from the REST endpoints, so the two cannot differ. */
export function schemaOf(endpoints: EndpointSpec[]): GraphQLSchema {
  const types: Types = new Types((name, fields) => withCounting(withLinks(types, name, fields)));
  const offered = endpoints.filter(isOffered).sort((a, b) => a.name.localeCompare(b.name));
  const root = (name: string, writes: boolean) =>
    new GraphQLObjectType({
      name,
      fields: Object.fromEntries(
        offered
          .filter((spec) => isWrite(spec) === writes)
          .map((spec) => [spec.name, operationOf(types, spec)]),
      ),
    });
  return new GraphQLSchema({
    query: root('Query', false),
    mutation: root('Mutation', true),
    subscription: new GraphQLObjectType({ name: 'Subscription', fields: subscriptionsOf(types) }),
  });
}
