import { parseStrictJson } from '#proof';
import type { CheckMethod } from '#schemas';
import { assertFitsInRequest, base64Of, textOf } from '../ui/files.js';
import type { FieldProps, Values } from '../ui/forms.js';

interface MethodForm {
  about: string;
  fields: FieldProps[];
  /** The request, but for its method. By default, the fields as they are. */
  requestOf?: (values: Values, file?: File) => object | Promise<object>;
}

const claim = (placeholder: string): FieldProps => ({
  name: 'text',
  label: 'Text',
  rows: 5,
  required: true,
  placeholder,
});

const source = (label: string): FieldProps[] => [
  { name: 'source', label, rows: 6 },
  { name: 'file', label: 'Or a file', type: 'file' },
];

function assertOneSource(pasted: string | undefined, file: File | undefined): void {
  if (pasted && file) throw new Error('Give either a text or a file, not both.');
  if (file) assertFitsInRequest([file]);
}

async function sourceOf(pasted: string | undefined, file?: File): Promise<object> {
  assertOneSource(pasted, file);
  if (!file) return { text: pasted };
  if (/\.pdf$/i.test(file.name)) return { pdf: await base64Of(file) };
  return { [/\.html?$/i.test(file.name) ? 'html' : 'text']: await textOf(file) };
}

function jsonIn(text: string | undefined, name: string): unknown {
  try {
    return parseStrictJson(text ?? '');
  } catch (cause) {
    throw new Error(`${name}: ${(cause as Error).message}`, { cause });
  }
}

export const METHOD_FORMS: Record<CheckMethod, MethodForm> = {
  arithmetic: {
    about: 'Works out every sum in a text exactly.',
    fields: [claim('17 * 23 = 391. 15% of 80 is 12.')],
  },
  quote: {
    about: 'Looks for a quote in its source: text, HTML or PDF.',
    fields: [{ name: 'quote', label: 'Quote', rows: 2, required: true }, ...source('Source')],
    requestOf: async (values, file) => ({
      quote: values.quote,
      source: await sourceOf(values.source, file),
    }),
  },
  'ci-run': {
    about: 'Compares what a text says of a GitHub Actions run with what GitHub reports.',
    fields: [
      { name: 'runUrl', label: 'Run URL', type: 'url', required: true },
      claim('All jobs passed.'),
    ],
  },
  'json-schema': {
    about: 'Validates a JSON value against a schema.',
    fields: [
      { name: 'schema', label: 'Schema', rows: 5, required: true },
      { name: 'value', label: 'Value', rows: 5, required: true },
    ],
    requestOf: ({ schema, value }) => ({
      schema: jsonIn(schema, 'Schema'),
      value: jsonIn(value, 'Value'),
    }),
  },
  sha256: {
    about: 'Hashes a text or a file, and compares the digest.',
    fields: [{ name: 'sha256', label: 'Digest, in hex', required: true }, ...source('Content')],
    async requestOf({ sha256 = '', source: text }, file) {
      assertOneSource(text, file);
      return { sha256: sha256.trim(), source: file ? { base64: await base64Of(file) } : { text } };
    },
  },
  quorum: {
    about: 'Asks models of different families. It takes two that agree to decide.',
    fields: [claim('Canberra is the capital of Australia.')],
  },
  evidence: {
    about: 'Gathers evidence in several lanes, and gives a truth score and a confidence.',
    fields: [
      claim('One claim, in a sentence or two.'),
      { name: 'where', label: 'Look in', options: ['web', 'documents', 'both'], required: true },
      { name: 'depth', label: 'Depth', options: ['standard', 'deep_research'], required: true },
    ],
    requestOf: ({ text, where, depth }) => ({
      text,
      sources: where === 'both' ? ['web', 'documents'] : [where],
      deep: depth !== 'standard',
    }),
  },
  citation: {
    about: 'Asks a model whether a source states a claim. It must quote the source to say so.',
    fields: [claim('The claim that the source is cited for.'), ...source('Source')],
    requestOf: async (values, file) => ({
      text: values.text,
      source: await sourceOf(values.source, file),
    }),
  },
};

export const METHODS = Object.keys(METHOD_FORMS) as CheckMethod[];
