import type { CitationCheck, CitationFindings, CitationTranscript, Verdict } from '#schemas';
import type { Method } from '../method.js';
import {
  ADDRESSES_MODEL,
  findingsOn,
  notConfigured,
  outage,
  undecided,
  unfit,
} from '../models/outcomes.js';
import { foundIn } from '../models/quoting.js';
import { readSource } from '../quote/source.js';
import { outcomesFrom, type Outcome } from '../result.js';

const MIN_STRENGTH = 0.3;
const DENIES_SUPPORT =
  /(?:\bnot|n['’]t|\bnever|\bfails? to)\s+(?:\w+ly\s+)?(?:state|support|mention|say|said|confirm|contain|address|specif)|\bno (?:\w+ )?(?:evidence|mention|support)|\bunsupported\b|\bcontradicts the claim/i;

const outcome = outcomesFrom({
  supports: ['SUPPORTED', 'The judge found the claim stated in the source, and quoted it.'],
  contradicts: ['CONTRADICTED', 'The judge found the claim denied in the source, and quoted it.'],
  related_only: ['NOT_CHECKED', 'The source bears on the claim, but does not state it.'],
  no_evidence: ['NOT_CHECKED', 'The judge found nothing about the claim in the source.'],
  quote_not_found: ['NOT_CHECKED', 'The judge gave no quote that is in the source.'],
} satisfies Record<string, [Verdict, string]>);

const unverifiable = (why: Outcome): [Outcome, CitationFindings] => [
  why,
  { finding: 'unverifiable' },
];

async function rule(
  input: CitationCheck,
  { missing, instructs, unreadable, ruling, attribution, shown = 'all' }: CitationTranscript,
): Promise<[Outcome, CitationFindings]> {
  if (missing) return unverifiable(notConfigured(missing));
  if (instructs) return unverifiable(ADDRESSES_MODEL);
  if (unreadable) return unverifiable(undecided('unreadable_source', `${unreadable}.`));
  if (!ruling?.reply || !attribution?.reply)
    return unverifiable(outage([ruling, attribution].flatMap((asked) => asked?.failure ?? [])));

  const { stance, strength, reason } = ruling.reply;
  const { states } = attribution.reply;
  if (stance === 'insufficient')
    return [outcome('no_evidence', { shown }), { finding: 'no_evidence', reason }];
  const source = await readSource(input.source);
  const quote = typeof source === 'string' ? undefined : foundIn(source, ruling.reply.quote ?? '');
  if (!quote) return [outcome('quote_not_found', { shown }), { finding: 'no_evidence', reason }];

  let finding: 'supports' | 'contradicts' | 'related_only' = 'related_only';
  if (strength > MIN_STRENGTH) {
    if (stance === 'support' && states === 'yes' && !DENIES_SUPPORT.test(reason))
      finding = 'supports';
    if (stance === 'refute' && states !== 'yes') finding = 'contradicts';
  }
  return [outcome(finding, { quote, shown }), { finding, quote, reason }];
}

export const citation: Method<CitationCheck, never, CitationTranscript> = {
  evidenceClass: 'model-judged',
  doesNotProve: [
    'That the claim is true, or that the source is true or genuine.',
    'That the quote means what the judge took it to mean. Only its presence is computed.',
    'That a long source says nothing else of the claim: the judge reads the most relevant parts.',
  ],

  async check(input, transcript) {
    const { text } = input;
    const why = unfit(text);
    if (why || !transcript)
      return {
        claims: [{ text, ...(why ?? notConfigured()) }],
        citation: { finding: 'unverifiable' },
      };
    const [ruled, found] = await rule(input, transcript);
    const isPartial = transcript.withheld && found.finding === 'supports';
    return {
      ...findingsOn(text, ruled, transcript),
      citation: isPartial ? { ...found, finding: 'unverifiable' } : found,
    };
  },
};
