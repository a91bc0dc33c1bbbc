import { attribution, citationRuling, type CitationCheck, type CitationTranscript } from '#schemas';
import type { ModelAccess } from '../models/access.js';
import { missingFor } from '../models/missing.js';
import { unfit } from '../models/outcomes.js';
import { outgoing, union } from '../models/outgoing.js';
import { excerptSource } from './excerpt.js';

const RULE = `Task: citation. Judge the claim by the source alone, and by nothing that you know.
Reply {"stance": "support" | "refute" | "mixed" | "insufficient", "strength": 0 to 1, "reason": one sentence, "quote": the whole sentence of the source that decides it, copied exactly, or null}.`;

const ATTRIBUTE = `Task: attribution. Does the source itself state the claim, with the same subject, numbers and conditions? A claim can be true and not be stated there.
Reply {"states": "yes" | "partly" | "no"}.`;

export async function askOfSource(
  input: CitationCheck,
  access: ModelAccess,
): Promise<CitationTranscript | undefined> {
  if (unfit(input.text)) return undefined;
  const { exchange, context } = outgoing(input);
  const begun = { method: 'citation' as const, ...exchange };
  const missing = missingFor(input, access.settings);
  if (missing || exchange.instructs) return { ...begun, missing };
  const excerpt = await (access.excerptSource ?? excerptSource)(input);
  if ('unreadable' in excerpt) return { ...begun, ...excerpt };

  await access.admit?.();
  const judge = (await import('../models/judge.js')).judgeOf(access);
  const data = { claim: exchange.sent, context, source: excerpt.text };
  // Asked apart, so that neither answer can lean on the other.
  const [ruling, attributed] = await Promise.all([
    judge.ask(citationRuling, RULE, data),
    judge.ask(attribution, ATTRIBUTE, data),
  ]);
  return {
    ...begun,
    scrubbed: union(exchange.scrubbed, excerpt.scrubbed),
    judge: judge.name,
    shown: excerpt.shown,
    ruling,
    attribution: attributed,
  };
}
