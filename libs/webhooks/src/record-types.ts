import { z } from 'zod';
import { fieldProblem } from '#platform';
import { isOfTypes, ledgerEvent, type EventType } from '#schemas';

type RecordSchema = z.ZodObject<{
  type: z.ZodLiteral<string>;
  facts: z.ZodType;
  content: z.ZodType;
}>;

const membersOf = (schema: z.core.$ZodType): RecordSchema[] =>
  schema instanceof z.ZodUnion ? schema.options.flatMap(membersOf) : [schema as RecordSchema];

const shapes = membersOf(ledgerEvent).map(({ shape }) => shape);
const knownTypes = shapes.map(({ type }) => type.value);

const jsonSchemaOf = (schema: z.ZodType) => z.toJSONSchema(schema, { unrepresentable: 'any' });
let catalogue: EventType[] | undefined;

export function eventTypes(): EventType[] {
  return (catalogue ??= shapes.map(({ type, facts, content }) => ({
    type: type.value,
    facts: jsonSchemaOf(facts),
    content: jsonSchemaOf(content),
  })));
}

export const typesMatching = (patterns: readonly string[]) =>
  knownTypes.filter((type) => isOfTypes(patterns, type));

/** A misspelt filter would match nothing, and nobody would know why. */
export function assertKnownTypes(patterns: readonly string[] | null | undefined): void {
  const unknown = patterns?.find((pattern) => typesMatching([pattern]).length === 0);
  if (unknown === undefined) return;
  const family = typesMatching([`${unknown.split('.')[0]}.*`]);
  const hint =
    family.length > 0 ? `its family has ${family.join(', ')}` : 'GET /v1/event-types lists them';
  throw fieldProblem(400, 'invalid_field', 'types', `no record has the type ${unknown}; ${hint}`);
}
