import { GraphQLError, GraphQLScalarType, Kind, print, type ValueNode } from 'graphql';
import { JsonError, parseStrictJson } from '#proof';

type Variables = Record<string, unknown> | null | undefined;

/** Numbers keep their digits, so that the strict parser sees what was written. */
function jsonTextOf(node: ValueNode, variables: Variables): string {
  const textOf = (inner: ValueNode) => jsonTextOf(inner, variables);
  switch (node.kind) {
    case Kind.OBJECT:
      return `{${node.fields.map(({ name, value }) => `"${name.value}":${textOf(value)}`).join()}}`;
    case Kind.LIST:
      return `[${node.values.map(textOf).join()}]`;
    case Kind.VARIABLE:
      return JSON.stringify(variables?.[node.name.value] ?? null);
    case Kind.STRING:
      return JSON.stringify(node.value);
    default:
      return print(node);
  }
}

function literalOf(node: ValueNode, variables: Variables): unknown {
  try {
    return parseStrictJson(jsonTextOf(node, variables));
  } catch (error) {
    throw error instanceof JsonError ? new GraphQLError(error.message, { nodes: node }) : error;
  }
}

export const JsonScalar = new GraphQLScalarType({
  name: 'JSON',
  description: 'Any JSON value that can be recorded as it was sent.',
  parseValue: (value) => value,
  parseLiteral: literalOf,
});

function safeInteger(value: unknown): unknown {
  if (Number.isSafeInteger(value)) return value;
  throw new GraphQLError('must be a whole number below 2^53');
}

export const SafeInt = new GraphQLScalarType({
  name: 'SafeInt',
  description: 'A whole number below 2^53, such as a log index. Int ends at 2^31.',
  parseValue: safeInteger,
  parseLiteral: (node, variables) => safeInteger(literalOf(node, variables)),
});
