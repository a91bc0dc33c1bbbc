import type { ConceptClaim, ConceptReport, OkfMethod, Verdict } from '#schemas';
import { markdown, terminal } from '../check/card.js';

export interface Summary {
  method: OkfMethod;
  verdict: Verdict;
  dry: boolean;
  concepts: ConceptReport[];
}

const labelOf = ({ stamped, verdict }: ConceptReport) =>
  stamped && verdict === 'SUPPORTED' ? 'STAMPED' : (verdict ?? 'SKIPPED');

const isCaught = ({ verdict }: ConceptClaim) => verdict !== 'SUPPORTED';

function placeOf({ line, source, reason, truthScore, confidence }: ConceptClaim): string {
  const score = truthScore !== undefined && `score ${truthScore}, confidence ${confidence ?? 0}`;
  return [`line ${line}`, source && `[^${source}]`, reason, score].filter(Boolean).join(', ');
}

/** For a terminal: the concept, and each claim of it that did not survive. */
export function conceptLines(concept: ConceptReport): string[] {
  const listed = concept.outcome === 'interrupted' ? [] : concept.claims.filter(isCaught);
  return [
    `${labelOf(concept).padEnd(14)}${concept.path}: ${concept.detail}`,
    ...listed.flatMap((claim) => [
      terminal.item(claim.verdict, claim.text),
      terminal.note(`${claim.detail} (${placeOf(claim)})`),
    ]),
  ];
}

export function totalsOf({ concepts, dry }: Summary): string {
  const count = (label: string) => concepts.filter((each) => labelOf(each) === label).length;
  const totals = ['STAMPED', 'SUPPORTED', 'CONTRADICTED', 'NOT_CHECKED', 'SKIPPED']
    .filter((label) => label === 'STAMPED' || count(label) > 0)
    .map((label) => `${count(label)} ${label.toLowerCase().replace('_', ' ')}`);
  return `Concepts: ${totals.join(', ')}.${dry ? ' This was a dry run: no file was changed.' : ''}`;
}

export function markdownReport(summary: Summary): string {
  const literal = (text: string) => markdown.literal(text);
  const rows = summary.concepts.map((concept) => {
    const { path, claims } = concept;
    const caught = claims.filter(isCaught);
    const reasons = [...new Set(caught.map(({ reason }) => reason))].join(', ');
    const counts = [claims.length, claims.length - caught.length, caught.length];
    const cells = [literal(path), labelOf(concept), ...counts, literal(reasons)];
    return `| ${cells.map((cell) => String(cell).replaceAll('|', '\\|')).join(' | ')} |`;
  });
  const sections = summary.concepts.flatMap(({ path, detail, receiptId, claims }) => [
    ...markdown.heading(literal(path)),
    literal(detail) + (receiptId ? ` Receipt ${literal(receiptId)}.` : ''),
    ...(claims.length > 0 ? [''] : []),
    ...claims.flatMap((claim) => [
      markdown.item(claim.verdict, literal(claim.text)),
      markdown.note(literal(`${claim.detail} (${placeOf(claim)})`)),
      ...(claim.sources ?? []).map((source) => markdown.note(literal(source))),
    ]),
  ]);
  return [
    ...[`# counterfoil okf ${summary.method}: ${summary.verdict}`, '', totalsOf(summary), ''],
    '| Concept | Result | Claims | Survived | Caught | Reasons |',
    '| --- | --- | --- | --- | --- | --- |',
    ...rows,
    ...['', '## Concepts', ...sections, ''],
  ].join('\n');
}
