import {
  hasScore,
  type CheckInput,
  type CheckResult,
  type Claim,
  type Receipt,
  type RunSummary,
} from '#schemas';

/** How a card's parts are set. All text that is not our own goes through `literal`. */
interface Style {
  heading(text: string): string[];
  item(label: string, text: string): string;
  note(text: string): string;
  literal(text: string): string;
}

const oneLine = (text: string) => text.replace(/\s+/g, ' ').trim();

export const terminal: Style = {
  heading: (text) => ['', text],
  item: (label, text) => `  ${label && label.padEnd(14)}${text}`,
  note: (text) => `${' '.repeat(16)}${text}`,
  literal: oneLine,
};

export const markdown: Style = {
  heading: (text) => ['', `### ${text}`, ''],
  item: (label, text) => `- ${label && `**${label}** `}${text}`,
  note: (text) => `  - ${text}`,
  // In a code span, nothing can become a link, an image, a mention or a verdict of ours.
  literal(text) {
    const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
    const fence = '`'.repeat(longest + 1);
    return oneLine(text) && `${fence} ${oneLine(text)} ${fence}`;
  },
};

function runLines(run: RunSummary, style: Style): string[] {
  const line = (label: string, text: string) => style.item(label, style.literal(text));
  const renamed = run.renamedFrom ? ` (was ${run.renamedFrom})` : '';
  const attempt = run.attempt
    ? `, attempt ${run.attempt} of ${run.latestAttempt ?? run.attempt}`
    : '';
  return [
    line('Run', `${run.repository}${renamed} ${run.id}${attempt}`),
    line('Workflow', `${run.workflow ?? 'unnamed'}, on ${run.event}`),
    line('Commit', `${run.commit}${run.branch ? ` on ${run.branch}` : ''}`),
    line(run.verdict, run.detail),
  ];
}

function claimLines(claims: Claim[], source: string, style: Style): string[] {
  const placeOf = ({ span, evidence }: Claim) => {
    if (span) return `line ${source.slice(0, span.start).split(/\r\n?|\n/).length}, `;
    return typeof evidence?.page === 'number' ? `page ${evidence.page}, ` : '';
  };
  const valuesOf = ({ evidence: { left, right, digest } = {} }: Claim) => {
    if (typeof left === 'string' && typeof right === 'string')
      return ` Left: ${left}. Right: ${right}.`;
    return typeof digest === 'string' ? ` Found: ${digest}.` : '';
  };
  return claims.flatMap((claim) => [
    style.item(claim.verdict, style.literal(claim.text)),
    style.note(
      style.literal(`${claim.detail}${valuesOf(claim)} (${placeOf(claim)}${claim.reason})`),
    ),
  ]);
}

function modelLines({ quorum, truth, citation, scrubbed }: CheckResult, style: Style): string[] {
  const note = (text: string) => style.note(style.literal(text));
  const lines = (quorum?.votes ?? []).map(({ vote, voter, family, fault, latencyMs }) =>
    style.item(
      `Vote ${vote}`,
      style.literal(`${voter} (${family}), ${fault ?? `${latencyMs} ms`}`),
    ),
  );
  if (citation?.quote) lines.push(style.item('Quote', style.literal(citation.quote)));
  if (scrubbed) lines.push(style.item('Withheld', style.literal(scrubbed.join(', '))));
  if (!truth) return lines;
  const { label, score, confidence, lanes, subClaims } = truth;
  const scored = hasScore(truth)
    ? `${score} of 100 (${label}), confidence ${confidence}`
    : 'none, since a provider failed';
  return [
    ...lines,
    style.item('Score', style.literal(scored)),
    ...style.heading('Lanes'),
    ...lanes.flatMap(({ lane, status, stance, detail, quotes }) => [
      style.item(lane, style.literal(`${stance ?? status}: ${detail}`)),
      ...quotes.map(({ quote, url, title, source }) =>
        note(`[${source}] "${quote}" ${url ?? title}`),
      ),
    ]),
    ...(subClaims.length > 0 ? style.heading('Sub-claims') : []),
    ...subClaims.map(({ rating, text }) => style.item(rating, style.literal(text))),
  ];
}

export function cardOf(
  input: CheckInput,
  result: CheckResult,
  receipt: Receipt | undefined,
  style: Style,
): string[] {
  const { verdict, evidenceClass, run, claims, doesNotProve } = result;
  return [
    ...style.heading(`${verdict}: ${input.method} check`).slice(1),
    ...(run ? runLines(run, style) : []),
    style.item('Evidence', evidenceClass),
    ...(receipt
      ? [style.item('Receipt', style.literal(`${receipt.id}, record ${receipt.index}`))]
      : []),
    ...modelLines(result, style),
    ...style.heading('Claims'),
    ...claimLines(claims, 'text' in input ? input.text : '', style),
    ...style.heading('What this does not prove'),
    ...doesNotProve.map((limit) => style.item('', limit)),
  ];
}
