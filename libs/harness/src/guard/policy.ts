import type { ToolGrant } from '#schemas';

export type Decision = 'allow' | 'ask' | 'deny';

/** Lists of tool names. One that ends in `*` stands for every name that starts so. */
export type Policy = Record<Decision, string[]>;

export interface Ruling {
  decision: Decision;
  reason: string;
}

export const STRICTEST_FIRST = ['deny', 'ask', 'allow'] as const;

export const TOOL_PATTERN = /^(?:[\w.:/-]{1,200}\*?|\*)$/;

// Letter case is ignored, or a `deny` typed in the wrong case would let the tool through.
function matches(pattern: string, tool: string): boolean {
  const [wanted, name] = [pattern.toLowerCase(), tool.toLowerCase()];
  return wanted.endsWith('*') ? name.startsWith(wanted.slice(0, -1)) : name === wanted;
}

function ruleBy(policy: Policy, source: string, tool: string): Ruling {
  const decision = STRICTEST_FIRST.find((each) => policy[each].some((name) => matches(name, tool)));
  if (!decision) return { decision: 'deny', reason: `${source} does not list ${tool}` };
  return { decision, reason: `${source} says ${decision} for ${tool}` };
}

function ruleByGrant({ status, tools, ask }: Omit<ToolGrant, 'copySeconds'>, tool: string): Ruling {
  if (status !== 'granted') return { decision: 'deny', reason: 'the operator revoked the grant' };
  return ruleBy({ allow: tools, ask, deny: [] }, "the operator's grant", tool);
}

/** Where both a grant and a local policy speak, the stricter wins. Where neither does, nothing is allowed. */
export function decide(
  tool: string,
  { grant, local }: { grant?: Omit<ToolGrant, 'copySeconds'>; local?: Policy },
): Ruling {
  const rulings = [
    ...(grant && grant.status !== 'none' ? [ruleByGrant(grant, tool)] : []),
    ...(local ? [ruleBy(local, 'the local policy', tool)] : []),
  ];
  const [strictest] = STRICTEST_FIRST.flatMap((each) => rulings.filter((r) => r.decision === each));
  return (
    strictest ?? {
      decision: 'deny',
      reason: 'there is no grant and no local policy (see counterfoil guard policy --help)',
    }
  );
}
