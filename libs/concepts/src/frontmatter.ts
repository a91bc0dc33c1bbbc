import { isMap, isScalar, parseDocument, visit, type Document, type YAMLMap } from 'yaml';

/** A file that cannot be read as a concept. The message says why. */
export class InvalidConcept extends Error {
  override readonly name = 'InvalidConcept';
}

/** A file cut in three. The parts, joined, are the file. */
export interface Parts {
  opening: string;
  yaml: string;
  /** From the closing fence on. */
  rest: string;
  lineEnd: string;
}

const OPENING = /^\s*---[ \t]*(\r\n|\n|\r)/;
const CLOSING = /(?<=^|[\r\n])(?:---|\.\.\.)[ \t]*(?=[\r\n]|$)/;

export const withLineFeeds = (text: string) => text.replace(/\r\n?/g, '\n');
export const countLines = (text: string) => text.match(/\r\n?|\n/g)?.length ?? 0;
export const hasFrontmatter = (text: string) => OPENING.test(text);

export function split(text: string): Parts {
  const [opening, lineEnd] = OPENING.exec(text) ?? [];
  if (!opening || !lineEnd) throw new InvalidConcept('It has no frontmatter between --- lines.');
  const after = text.slice(opening.length);
  const end = after.search(CLOSING);
  if (end < 0) throw new InvalidConcept('Its frontmatter has no closing --- line.');
  return { opening, yaml: after.slice(0, end), rest: after.slice(end), lineEnd };
}

export interface Frontmatter {
  /** The YAML with the same offsets, in which every line ends in a line feed. */
  source: string;
  map: YAMLMap.Parsed;
  data: Record<string, unknown>;
}

export function parseFrontmatter({ opening, yaml }: Parts): Frontmatter {
  const source = yaml.replace(/\r(?!\n)/g, '\n');
  const fault = (offset: number, message: string) =>
    new InvalidConcept(`Line ${countLines(opening + yaml.slice(0, offset)) + 1}: ${message}.`);
  // The library's own search for repeated keys is quadratic.
  const document = parseDocument(source, { uniqueKeys: false, prettyErrors: false });
  const [error] = document.errors;
  if (error) throw fault(error.pos[0], `the frontmatter is not YAML (${error.message})`);
  const map = document.contents;
  if (!isMap(map) || map.flow) throw fault(0, 'the frontmatter must be "key: value" lines');
  try {
    refuseRepeatedKeys(document, fault);
    keepNumbersAsWritten(document);
    return { source, map, data: JSON.parse(JSON.stringify(document)) as Frontmatter['data'] };
  } catch (error) {
    if (error instanceof InvalidConcept) throw error;
    throw fault(0, 'the frontmatter has an alias that is unknown, circular or used too often');
  }
}

/** As numbers, version 1.10 would be 1.1, and an address or a long id would lose its last digits. */
function keepNumbersAsWritten(document: Document) {
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === 'number' && JSON.stringify(node.value) !== node.source) {
        node.value = node.source;
      }
    },
  });
}

function refuseRepeatedKeys(document: Document, fault: (offset: number, why: string) => Error) {
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      for (const { key } of items) {
        if (!isScalar(key)) continue;
        if (seen.has(key.value)) {
          throw fault(key.range?.[0] ?? 0, `the key "${String(key.value)}" is repeated`);
        }
        seen.add(key.value);
      }
    },
  });
}
