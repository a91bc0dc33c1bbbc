// Edits by offset. Writing the document out again would restyle what its author wrote.
import { isCollection, isMap, isPair, isScalar, isSeq, type Pair, type ParsedNode } from 'yaml';
import type { Frontmatter } from './frontmatter.js';

/** Its text has line feeds, which become the file's own line ends. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

type Entry = Pair<ParsedNode, ParsedNode | null>;

const insert = (at: number, text: string): Edit => ({ start: at, end: at, text });
const remove = (start: number, end: number): Edit => ({ start, end, text: '' });

const lineStart = (source: string, at: number) => source.slice(0, at).lastIndexOf('\n') + 1;
const nextLine = (source: string, at: number) => source.indexOf('\n', at - 1) + 1;
const indentAt = (source: string, at: number) =>
  /^ */.exec(source.slice(lineStart(source, at), at))?.[0] ?? '';

/** A block's own range takes in the comments that follow it. */
function contentEnd(node: ParsedNode | Entry): number {
  if (isPair(node)) return contentEnd(node.value ?? node.key);
  const last = isCollection(node) && !node.flow && (node.items.at(-1) as ParsedNode | Entry);
  return last ? contentEnd(last) : node.range[1];
}

const entryOf = ({ map }: Frontmatter, name: string) =>
  map.items.find(({ key }) => isScalar(key) && key.value === name);

const indented = (lines: string, indent: string) => lines.replace(/^(?=.)/gm, indent);

/** Replaces a top-level key and its value with these lines, or adds them at the end. */
export function setEntry(frontmatter: Frontmatter, name: string, lines: string): Edit[] {
  const { source, map } = frontmatter;
  const text = indented(lines, indentAt(source, map.range[0]));
  const entry = entryOf(frontmatter, name);
  if (!entry) return [insert(source.length, text)];
  const start = lineStart(source, entry.key.range[0]);
  return [{ start, end: nextLine(source, contentEnd(entry)), text }];
}

/** Adds items, each one line of YAML, to a list. A bare mapping becomes the list's first item. */
export function appendItems(frontmatter: Frontmatter, name: string, items: string[]): Edit[] {
  const { source } = frontmatter;
  const lines = (indent: string) => items.map((item) => `${indent}- ${item}\n`).join('');
  const entry = entryOf(frontmatter, name);
  if (!entry) return setEntry(frontmatter, name, `${name}:\n${lines('  ')}`);

  const value = entry.value ?? entry.key;
  const [start, end] = value.range;
  const after = nextLine(source, contentEnd(entry));
  if (!isCollection(value)) {
    const indent = `${indentAt(source, entry.key.range[0])}  `;
    return [...(entry.value ? [remove(start, end)] : []), insert(after, lines(indent))];
  }
  if (value.flow) {
    const more = items.join(', ');
    if (isMap(value)) return [insert(start, '['), insert(end, `, ${more}]`)];
    const last = value.items.at(-1);
    return [last ? insert(contentEnd(last), `, ${more}`) : insert(start + 1, more)];
  }
  const added = insert(after, lines(indentAt(source, start)));
  if (isSeq(value)) return [added];
  const laterLines = [...source.slice(start, after).matchAll(/\n(?=.)/g)];
  const deeper = laterLines.map(({ index }) => insert(start + index + 1, '  '));
  return [insert(start, '- '), ...deeper, added];
}

/** Removes the items that are marked, and the key with the last of them. Comments stay. */
export function removeItems(frontmatter: Frontmatter, name: string, marked: boolean[]): Edit[] {
  const { source } = frontmatter;
  const entry = entryOf(frontmatter, name);
  if (!entry?.value || !marked.includes(true)) return [];
  const { key, value } = entry;
  const firstKept = marked.indexOf(false);
  if (!isSeq(value) || (value.flow && firstKept < 0)) {
    return [withoutText(source, key.range[0], contentEnd(entry))];
  }
  const items = value.items;
  const edits = items.flatMap((item, i) => {
    if (!marked[i]) return [];
    const [start, end] = [item.range[0], contentEnd(item)];
    if (!value.flow) return withoutText(source, source.lastIndexOf('-', start), end);
    return i < firstKept
      ? remove(start, items[i + 1]?.range[0] ?? end)
      : remove(contentEnd(items[i - 1] ?? item), end);
  });
  if (firstKept >= 0) return edits;
  return [withoutText(source, key.range[0], source.indexOf(':', key.range[1]) + 1), ...edits];
}

/** Removes a stretch that starts its line, and the line too unless a comment ends it. */
function withoutText(source: string, start: number, end: number): Edit {
  const after = nextLine(source, end);
  const comment = source.slice(end, after).indexOf('#');
  return comment < 0 ? remove(lineStart(source, start), after) : remove(start, end + comment);
}

/** The edits must be in order, and must not overlap. */
export function applyEdits(source: string, edits: Edit[], lineEnd: string): string {
  let edited = '';
  let copied = 0;
  for (const { start, end, text } of edits) {
    edited += source.slice(copied, start) + text.replaceAll('\n', lineEnd);
    copied = end;
  }
  return edited + source.slice(copied);
}
