import { hasScore, type LaneFindings, type TruthFindings } from '#schemas';

const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** Written from the figures and not by a model, so that no page can put words in it. */
export function readoutOf(truth: Omit<TruthFindings, 'readout'>, settleable: boolean): string {
  const { label, score, confidence, independentSources, lanes, subClaims } = truth;
  const said = (verb: string, holds: (lane: LaneFindings) => boolean) => {
    const names = lanes.filter(holds).map(({ lane }) => lane);
    return names.length > 0 ? [`${new Intl.ListFormat('en').format(names)} ${verb}`] : [];
  };
  const took = (stance: string) => (lane: LaneFindings) =>
    lane.status === 'used' && lane.stance === stance;
  const findings = [
    ...said('found support', took('support')),
    ...said('found evidence against', took('refute')),
    ...said('found both', took('mixed')),
    ...said('did not withstand the challenge', ({ challenge }) => challenge?.broken === true),
    ...said('found nothing usable', ({ status }) =>
      ['empty', 'inconclusive', 'unquoted'].includes(status),
    ),
    ...said('failed', ({ status }) => status === 'failed'),
    ...said('sat out for want of a key', ({ status }) => status === 'not_configured'),
  ];
  const parts = (['refuted', 'unsupported'] as const).flatMap((rating) => {
    const { length } = subClaims.filter((subClaim) => subClaim.rating === rating);
    return length > 0 ? [`${length} of ${subClaims.length} ${rating}`] : [];
  });
  const basis =
    independentSources > 0 ? `, on ${counted(independentSources, 'independent source')}` : '';
  const figures = hasScore(truth)
    ? `score ${score}, confidence ${confidence}${basis}`
    : 'no score, since a provider failed';
  return [
    `${label.replace('_', ' ')}: ${figures}.`,
    `Lanes: ${findings.join('; ')}.`,
    ...(parts.length > 0 ? [`Sub-claims: ${parts.join(', ')}.`] : []),
    ...(settleable
      ? []
      : ['Evidence cannot settle a claim of this kind, so it gets a lean at most.']),
  ].join(' ');
}
