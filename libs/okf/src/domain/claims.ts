import type { SyntaxNode } from '@lezer/common';
import { InvalidConcept, type Concept } from '#concepts';
import { checkLimits, okfLimits, type OkfMethod } from '#schemas';
import { childrenOf, parseMarkdown, withPlainWhiteSpace } from '#verifiers';
import { citedStretches, readPassage, wordsOf, type Passage, type Stretch } from './passage.js';

export interface Statement {
  text: string;
  /** From 1, at the start of the body. */
  line: number;
  /** What it stands under and among, so that "it" can be understood. */
  context: string;
  /** The id that it cites. */
  source?: string;
}

/** Words that end in a colon, which each item of the list after them completes. */
interface LeadIn {
  text: string;
  ids: string[];
  /** The words by themselves, once for each source that they cite. */
  alone: Statement[];
}

const NO_LEAD_IN: LeadIn = { text: '', ids: [], alone: [] };
const FOOTNOTE = /^ {0,3}\[\^([^[\]\s]{1,200})\]:[ \t]*(.*)/gm;
const PROSE = /^(?:Paragraph|Task|HTMLBlock|CommentBlock|TableRow|TableHeader)$|Heading\d$/;
const CONTAINER = /^(?:Blockquote|ListItem|Table)$/;
const FULL_STOP = /[.!。！][*_~"'”’)\]]*$/;
const NEARBY_LENGTH = 400;

const isList = (node: SyntaxNode | null) => node?.name.endsWith('List') ?? false;
const hasWords = (text: string) => /[\p{L}\p{N}]/u.test(text);

/** Cut, it is still too long to check, but a lead-in no longer repeats a whole file in each item. */
const withinReach = (text: string) =>
  text.length > checkLimits.claimLength
    ? `${text.slice(0, checkLimits.claimLength).toWellFormed()}…`
    : text;

export const sourcesNamed = ({ sources }: Concept, id: string) =>
  sources.filter((source) => source.id.toLowerCase() === id.toLowerCase());

/**
 * For `verify`, every sentence and table row; for `cite`, each cited stretch, once for each source.
 * No model picks them, so none can leave out the one that would fail. Throws `InvalidConcept`.
 */
export function statementsOf(concept: Concept, method: OkfMethod): Statement[] {
  const known = new Set(concept.sources.map(({ id }) => id.toLowerCase()));
  const body = withPlainWhiteSpace(concept.body)
    .plain // A source's footnote is only its label. Any other footnote says something.
    .replace(FOOTNOTE, (_, id: string, note: string) =>
      known.has(id.toLowerCase()) ? '' : `- ${note}`,
    );
  const document = parseMarkdown(body);
  if (!document) throw new InvalidConcept('Its lists or quotes are nested more than 32 deep.');
  const reader = new Reader(body, method, concept.title);
  reader.readBlocks(document, NO_LEAD_IN);
  return reader.statements;
}

class Reader {
  readonly statements: Statement[] = [];
  /** The title, then the open heading of each level. */
  private readonly headings: (string | undefined)[];
  private columns = '';
  private counted = { offset: 0, line: 1 };

  constructor(
    private readonly body: string,
    private readonly method: OkfMethod,
    title: string | undefined,
  ) {
    this.headings = [title?.slice(0, 100)];
  }

  readBlocks(container: SyntaxNode, outer: LeadIn): void {
    let forList = outer;
    for (const block of childrenOf(container)) {
      if (isList(block)) this.readList(block, forList);
      else if (CONTAINER.test(block.name)) this.readBlocks(block, outer);
      forList = PROSE.test(block.name) ? this.readProse(block, outer) : outer;
    }
  }

  private readList(list: SyntaxNode, leadIn: LeadIn): void {
    const first = this.statements.length;
    for (const item of childrenOf(list)) this.readBlocks(item, { ...leadIn, alone: [] });
    // If every item cites a source of its own, the lead-in's would go unchecked.
    const asked = new Set(this.statements.slice(first).map(({ source }) => source));
    this.keep(leadIn.alone.filter(({ source }) => !asked.has(source)));
  }

  /** Returns the lead-in for a list that follows. */
  private readProse(block: SyntaxNode, outer: LeadIn): LeadIn {
    const passage = readPassage(this.body, block);
    const words = wordsOf(passage.text);
    const level = Number(/Heading(\d)$/.exec(block.name)?.[1]);
    const isLabel = (level > 0 && !FULL_STOP.test(words)) || block.name === 'TableHeader';
    if (block.name !== 'TableRow') this.columns = '';

    let stretches: (Stretch & { ids?: string[] })[] = [];
    if (this.method === 'cite') stretches = this.cited(passage, outer);
    else if (!isLabel) stretches = passage.sentences();
    const last = stretches.at(-1);
    const leadsIn = /:[*_]*$/.test(words) && this.opensWithWords(block.nextSibling);
    const announces = leadsIn && last?.end === passage.text.length ? stretches.pop() : undefined;
    for (const stretch of stretches) this.keep(this.statementsAt(block, passage, stretch, outer));
    const alone = announces ? this.statementsAt(block, passage, announces, outer) : [];

    if (block.name === 'TableHeader') this.columns = words.slice(0, 300);
    if (level > 0) {
      this.headings.length = level;
      this.headings.push(words.slice(0, 100));
    }
    if (!leadsIn) return outer;
    const { start = 0 } = announces ?? passage.sentences().at(-1) ?? {};
    return {
      text: withinReach(`${outer.text}${wordsOf(passage.text.slice(start))} `),
      ids: announces?.ids ?? [],
      alone,
    };
  }

  private opensWithWords(list: SyntaxNode | null): boolean {
    const first = isList(list) && list?.firstChild?.firstChild?.nextSibling;
    return !!first && first.name === 'Paragraph' && hasWords(readPassage(this.body, first).text);
  }

  /** An item that cites nothing itself rests on what its lead-in cites. */
  private cited(passage: Passage, { ids }: LeadIn) {
    const own = citedStretches(passage);
    const start = own.at(-1)?.end ?? 0;
    const inherits = ids.length > 0 && hasWords(passage.text.slice(start));
    return inherits ? [...own, { start, end: passage.text.length, ids }] : own;
  }

  private statementsAt(
    block: SyntaxNode,
    { text: whole }: Passage,
    { start, end, ids }: Stretch & { ids?: string[] },
    leadIn: LeadIn,
  ): Statement[] {
    const own = whole.slice(start, end);
    if (!ids && !hasWords(own)) return [];
    const nearby = wordsOf(whole.slice(Math.max(0, start - NEARBY_LENGTH), start));
    const headings = this.headings.filter(Boolean).join(' > ');
    const statement = {
      text: withinReach(leadIn.text + wordsOf(own)),
      line: this.lineAt(block.from + start + Math.max(0, own.search(/[^\s\u2060]/))),
      context: [headings, this.columns, nearby].filter(Boolean).join('\n').toWellFormed(),
    };
    return [...new Set(ids ?? [undefined])].map((source) => ({ ...statement, source }));
  }

  private keep(statements: Statement[]): void {
    if (this.statements.length + statements.length > okfLimits.claims) {
      throw new InvalidConcept(`It makes more than the limit of ${okfLimits.claims} claims.`);
    }
    this.statements.push(...statements);
  }

  /** Offsets are asked for in order. */
  private lineAt(offset: number): number {
    const passed = this.body.slice(this.counted.offset, offset).split('\n').length - 1;
    this.counted = { offset, line: this.counted.line + passed };
    return this.counted.line;
  }
}
