// Models from one maker share training data and so share mistakes: they are one family.
const FAMILIES = Object.entries({
  gpt: /gpt|(?<![a-z\d])o[1-9](?![a-z\d])/,
  claude: /claude/,
  gemini: /gemini|gemma/,
  llama: /(?<!o)llama/,
  qwen: /qwen|qwq/,
  deepseek: /deepseek/,
  mistral: /(?:mis|mix|minis|magis|codes|devs|pix)tral/,
  grok: /grok/,
  kimi: /kimi|moonshot/,
  glm: /glm/,
  phi: /(?<![a-z])phi(?![a-z])/,
  command: /command-[ar]|(?<![a-z])aya(?![a-z])/,
  granite: /granite/,
  nova: /(?<![a-z])nova-/,
  minimax: /minimax/,
  olmo: /olmo/,
});

/** Every family that a model's name shows. One distilled from another's weights has two. */
export function familiesIn(model: string): string[] {
  // What comes before a slash names the host or the uploader.
  const name = model.toLowerCase().split('/').at(-1) ?? '';
  return FAMILIES.filter(([, pattern]) => pattern.test(name)).map(([family]) => family);
}

type Descended = { model: string; lineage: readonly string[] };

const bare = (model: string) => model.toLowerCase().split('/').at(-1)?.replace(/:.*/, '');

export const areRelated = (one: Descended, other: Descended): boolean =>
  bare(one.model) === bare(other.model) ||
  one.lineage.some((family) => other.lineage.includes(family));

/** The first two, in order, that are not related. */
export function unrelatedPair<One extends Descended>(models: One[]): [One, One] | undefined {
  for (const [at, first] of models.entries()) {
    const second = models.slice(at + 1).find((other) => !areRelated(first, other));
    if (second) return [first, second];
  }
  return undefined;
}
