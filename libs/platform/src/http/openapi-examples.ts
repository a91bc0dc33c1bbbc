import type { z } from 'zod';

type Schema = z.core.JSONSchema.JSONSchema;

const ID = '01993c5e-7a10-7c3d-9b52-4f1e8a6d2c70';
const OTHER_ID = '01993c5e-8b21-7e4a-a063-5d2f9b7e3d81';
const HASH = '5f2c9d0a7b3e41c68d1f0e9a2b7c4d6e3a8f1b5c9e0d2a7f4b6c8e1d3f5a7b9c';
const ADDRESS = '0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed';
const TIME = '2027-01-31T09:00:00.000Z';
const ROOT = Buffer.from(HASH, 'hex').toString('base64');
const CHECKPOINT = `ledger.example.com\n42\n${ROOT}\n\n— ledger.example.com …\n`;

/** Where fields must agree with one another, which no schema says. */
export const BODIES: Partial<Record<string, object>> = {
  registerAgent: { name: 'Abacus', wallet: ADDRESS },
  runCheck: { method: 'arithmetic', text: '17 * 23 = 391' },
  rateAgent: { agentId: ID, rating: 90, comment: 'Quick and correct.' },
  offerService: {
    name: 'Sums',
    type: 'arithmetic',
    price: '10000',
    acceptance: { method: 'arithmetic' },
  },
  orderPurchase: { serviceId: ID, payload: { expression: '17 * 23' } },
  deliverResult: { result: { text: '17 * 23 = 391' } },
  issueKey: { role: 'read-only' },
  graphql: { query: '{ log { origin size } }' },
};

/** By a field's name. The first that its schema allows is taken. */
const BY_NAME: [RegExp, string | number][] = [
  [/^(from|buyer|by).*Id$/, OTHER_ID],
  [/^name$/, 'Abacus'],
  [/^(text|quote|claim)$/, '17 * 23 = 391'],
  [/^(amount|price|award|toSeller|volume|balance|per[A-Z]\w+)$/, '10000'],
  [/^leaf$/, `{"actor":"${OTHER_ID}","at":"${TIME}","commitment":"${HASH}",…}`],
  [/^proof$/, `c2sp.org/tlog-proof@v1\nindex 41\n${ROOT}\n\n${CHECKPOINT}`],
  [/^(checkpoint|note)$/, CHECKPOINT],
  [/^(rootHash|root)$/, ROOT],
  [/^(leafHash|commitment)$/, HASH],
  [/^origin$/, 'ledger.example.com'],
  [/^verifierKey$/, `ledger.example.com+5f2c9d0a+${ROOT}`],
  [/^apiKey$/, 'cf_…'],
  [/^type$/, 'check.recorded'],
  [/^stream$/, `check/${ID}`],
  [/^id$/, ID],
  [/^(actor|subject)$/, OTHER_ID],
  [/url$/i, 'https://example.com/hooks'],
  [/^index$/, 41],
  [/^(size|records)$/, 42],
  [/^score$/, 200],
  [/^rating$/, 90],
  [/^chainId$/, 84532],
];

const BY_FORMAT: Partial<Record<string, string>> = {
  uuid: ID,
  'date-time': TIME,
  date: TIME.slice(0, 10),
  uri: 'https://example.com/',
  base64: ROOT,
};

/** For a pattern, which says what it allows but cannot give an instance. */
const TEXTS = [
  ...['example', ADDRESS, `0x${HASH}`, HASH, HASH.slice(0, 40), '10000', '1', ID, `200_${ID}`],
  ...[
    'check.recorded',
    'owner/repository',
    'ci.yml',
    'https://github.com/owner/repository/actions/runs/1',
  ],
];

function fits(value: unknown, schema: Schema): boolean {
  const { type, pattern, minLength = 0, maxLength = Infinity } = schema;
  if (typeof value === 'number')
    return (
      type !== 'string' &&
      value >= (schema.minimum ?? -Infinity) &&
      value <= (schema.maximum ?? Infinity)
    );
  if (typeof value !== 'string' || type !== 'string') return false;
  if (schema.format === 'uri' && !URL.canParse(value)) return false;
  return (
    value.length >= minLength &&
    value.length <= maxLength &&
    new RegExp(pattern ?? '', 'u').test(value)
  );
}

const asSchema = (schema: unknown): Schema =>
  typeof schema === 'object' && schema ? (schema as Schema) : {};

/** An instance of a JSON Schema, with its required fields. */
export function exampleOf(schema: Schema, name = ''): unknown {
  const given = schema.examples?.[0] ?? schema.const ?? schema.default ?? schema.enum?.[0];
  if (given !== undefined) return given;
  if (name === 'nextCursor') return null;
  const [choice] = schema.oneOf ?? schema.anyOf ?? [];
  if (choice) return exampleOf(choice, name);
  const named = BY_NAME.filter(([pattern]) => pattern.test(name)).map(([, value]) => value);
  const [type] = [schema.type].flat();
  const firstFit = (values: unknown[]) =>
    [...named, ...values].find((value) => fits(value, { ...schema, type }));
  switch (type) {
    case 'string':
      return firstFit([BY_FORMAT[String(schema.format)], ...TEXTS]);
    case 'integer':
    case 'number':
      return firstFit([1, schema.minimum, schema.maximum]);
    case 'boolean':
      return true;
    case 'null':
      return null;
    case 'array':
      return (
        schema.prefixItems?.map((item) => exampleOf(asSchema(item), name)) ??
        Array<unknown>(Math.max(1, schema.minItems ?? 1)).fill(
          exampleOf(asSchema(schema.items), name),
        )
      );
    default:
      return Object.fromEntries(
        (schema.required ?? []).map((key) => [
          key,
          exampleOf(asSchema(schema.properties?.[key]), key),
        ]),
      );
  }
}
