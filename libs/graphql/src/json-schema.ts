import { z } from 'zod';
import * as schemas from '#schemas';

/** The part of JSON Schema that decides a GraphQL type. */
export interface Shape {
  type?: string;
  /** The name that the schema is exported under, if it is. */
  title?: string;
  description?: string;
  format?: string;
  minimum?: number;
  maximum?: number;
  enum?: unknown[];
  const?: unknown;
  items?: Shape;
  properties?: Record<string, Shape>;
  required?: string[];
  anyOf?: Shape[];
  oneOf?: Shape[];
}

export const capitalised = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);

// Keyed by definition, which a schema shares with its described copies.
const titles = new Map<object, string>(
  Object.entries<unknown>(schemas).flatMap(([name, schema]) =>
    schema instanceof z.ZodType ? [[schema.def, name] as const] : [],
  ),
);

export function shapeOf(schema: z.ZodType, io: 'input' | 'output'): Shape {
  return z.toJSONSchema(schema, {
    io,
    unrepresentable: 'any',
    override({ zodSchema, jsonSchema }) {
      jsonSchema.title = titles.get(zodSchema._zod.def);
    },
  }) as Shape;
}

function alternativesOf(shape: Shape): Shape[] {
  const types: unknown = shape.type;
  if (Array.isArray(types)) return types.map((type: string) => ({ ...shape, type }));
  return (shape.anyOf ?? shape.oneOf)?.flatMap(alternativesOf) ?? [shape];
}

/**
 * One shape that covers every alternative of a union, and whether it may be null. Objects merge
 * into one, whose fields are required only if all have them: zod still checks which one was meant.
 */
export function flatten(shape: Shape): Shape & { nullable: boolean } {
  const all = alternativesOf(shape);
  const options = all.filter(({ type }) => type !== 'null');
  const [first = {}] = options;
  const common = {
    nullable: options.length < all.length,
    description: shape.description ?? (options.length === 1 ? first.description : undefined),
  };
  if (options.length === 1) return { ...first, ...common };
  const { type } = first;
  if (options.some((option) => option.type !== type)) return common;
  if (type === 'array')
    return { ...common, type, items: { anyOf: options.map(({ items = {} }) => items) } };
  if (type !== 'object') {
    const values = options.map(valuesOf);
    const listed = values.every((some) => some) ? [...new Set(values.flat())] : undefined;
    return { ...first, ...common, const: undefined, enum: listed };
  }
  if (options.some(({ properties }) => !properties)) return common;
  const names = [...new Set(options.flatMap(({ properties = {} }) => Object.keys(properties)))];
  return {
    ...common,
    type,
    title: shape.title,
    properties: Object.fromEntries(
      names.map((name) => [
        name,
        { anyOf: options.flatMap(({ properties }) => properties?.[name] ?? []) },
      ]),
    ),
    required: names.filter((name) => options.every(({ required }) => required?.includes(name))),
  };
}

export const valuesOf = (shape: Shape) => (shape.const === undefined ? shape.enum : [shape.const]);
