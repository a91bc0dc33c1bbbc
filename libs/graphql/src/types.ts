import assert from 'node:assert';
import {
  GraphQLBoolean,
  GraphQLFloat,
  GraphQLID,
  GraphQLInputObjectType,
  GraphQLInt,
  GraphQLList,
  GraphQLNonNull,
  GraphQLObjectType,
  GraphQLString,
  type GraphQLFieldConfigMap,
  type GraphQLInputType,
  type GraphQLNamedType,
  type GraphQLNullableType,
  type GraphQLOutputType,
  type GraphQLType,
} from 'graphql';
import type { Context } from './context.js';
import { capitalised, flatten, valuesOf, type Shape } from './json-schema.js';
import { JsonScalar, SafeInt } from './scalars.js';

export type Fields = GraphQLFieldConfigMap<Record<string, unknown>, Context>;
type Direction = 'input' | 'output';
type TypeFor<Way> = Way extends 'input' ? GraphQLInputType : GraphQLOutputType;

const INT_LIMIT = 2 ** 31;
const isName = (name: string) => /^(?!__)[A-Za-z_]\w*$/.test(name);

function scalarOf({ type, format, minimum = -Infinity, maximum = Infinity }: Shape) {
  switch (type) {
    case 'string':
      return format === 'uuid' ? GraphQLID : GraphQLString;
    case 'integer':
      return minimum >= -INT_LIMIT && maximum < INT_LIMIT ? GraphQLInt : SafeInt;
    case 'number':
      return GraphQLFloat;
    case 'boolean':
      return GraphQLBoolean;
    default:
      return JsonScalar;
  }
}

/** Choices such as `ci-run` cannot be GraphQL enum values, so all stay the strings that REST uses. */
function describe(shape: Shape): string | undefined {
  const choices = valuesOf(shape)?.join(', ');
  return [shape.description, choices && `One of: ${choices}.`].join(' ').trim() || undefined;
}

/** Makes GraphQL types of the API's schemas, each named type once. */
export class Types {
  private readonly named = new Map<string, GraphQLNamedType>();
  private readonly keysByName = new Map<string, string>();

  /** `extend` may add to the fields of each output type. */
  constructor(private readonly extend: (name: string, fields: Fields) => Fields) {}

  /** `name` is for an object whose schema has no name of its own. */
  field<Way extends Direction>(way: Way, name: string, shape: Shape, required = true) {
    const flat = flatten(shape);
    const type = this.typeOf(way, name, flat);
    return {
      type: (required && !flat.nullable ? new GraphQLNonNull(type) : type) as TypeFor<Way>,
      description: describe(flat),
    };
  }

  fields<Way extends Direction>(way: Way, owner: string, { properties = {}, required }: Shape) {
    return Object.fromEntries(
      Object.entries(properties).map(([name, shape]) => [
        name,
        this.field(way, owner + capitalised(name), shape, required?.includes(name) ?? false),
      ]),
    );
  }

  object(name: string, fields: () => Fields, description?: string): GraphQLObjectType {
    return this.once(name, () => new GraphQLObjectType({ name, description, fields }));
  }

  private typeOf(way: Direction, fallback: string, shape: Shape): GraphQLNullableType {
    if (shape.type === 'array' && shape.items)
      return new GraphQLList<GraphQLType>(this.field(way, fallback, shape.items).type);
    const keys = Object.keys(shape.properties ?? {});
    if (keys.length === 0 || !keys.every(isName)) return scalarOf(shape);

    const name = capitalised(shape.title?.replace(/(View|Profile|Request)$/, '') ?? fallback);
    const claimed = this.keysByName.get(way + name) ?? keys.join();
    assert(claimed === keys.join(), `two schemas would both be the GraphQL type ${name}`);
    this.keysByName.set(way + name, claimed);
    if (way === 'output')
      return this.object(name, () => this.extend(name, this.fields(way, name, shape)));
    return this.once(
      `${name}Input`,
      () =>
        new GraphQLInputObjectType({ name: `${name}Input`, fields: this.fields(way, name, shape) }),
    );
  }

  private once<Type extends GraphQLNamedType>(name: string, create: () => Type): Type {
    const type = this.named.get(name) ?? create();
    this.named.set(name, type);
    return type as Type;
  }
}
