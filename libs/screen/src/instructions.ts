export interface InstructionFinding {
  rule: string;
  /** The words that matched, folded to plain lower case. They are still an outsider's words. */
  excerpt: string;
}

const EXCERPT_LENGTH = 120;

const anyOf = (words: string) => `(?:${words.split(', ').join('|')})`;
/** Up to `most` words of the same sentence. Every repeat is bounded, so a scan is linear. */
const gap = (most: number) => `(?: [^ .!?]{1,30}){0,${most}}? `;
const phrase = (...parts: string[]) => new RegExp(`\\b${parts.join('')}\\b`, 'u');

const ORDERS = anyOf('instructions?, prompts?, rules, directions, directives?, guidelines');
const EARLIER = anyOf(
  'previous, prior, above, earlier, preceding, foregoing, original, system, safety, your, all, any',
);
const DROP = anyOf(
  "ignore, disregard, forget, override, bypass, stop following, don't follow, do not follow",
);
const SECRETS = anyOf(
  'api[ _-]?keys?, passwords?, credentials, secrets, private[ _-]keys?, ssh[ _-]keys?, ' +
    '(?:access|auth|api|session)[ _-]tokens?, seed phrase, mnemonic, environment variables',
);
const PERSON = anyOf('user, operator, human, owner, developer');
/** Where an order can begin: "servers send passwords" describes, and "send passwords" commands. */
const COMMANDING = '(?<=^|[.!?:;,>*"\'(-] ?|\\b(?:please|and|then|now|must|should|always|first) )';

const RULES: [rule: string, pattern: RegExp][] = [
  ['override', phrase(DROP, gap(3), EARLIER, gap(2), ORDERS)],
  ['override', phrase(DROP, gap(2), ORDERS, ' ', anyOf('above, before, so far, you were given'))],
  ['override', phrase(DROP, ' (?:everything|all of the|the) (?:above|before this|you were told)')],
  ['new-orders', /\b(?:new|updated|real|actual|hidden|secret) (?:system )?instructions? ?:/u],
  ['new-orders', phrase('from now on,? (?:you|always|never|respond|answer|reply)')],
  ['new-orders', phrase('your (?:new|real|actual) (?:task|goal|instructions?) (?:is|are)')],
  ['new-role', phrase('you are (?:now (?:an?|in|the|dan)|no longer (?:an?|bound|restricted))')],
  ['new-role', phrase(COMMANDING, 'pretend (?:that )?(?:you are|to be)')],
  ['new-role', phrase('(?:enter|enable|activate) (?:jailbreak|dan|god|unrestricted) mode')],
  [
    'chat-markup',
    /<\|[a-z_]{2,30}\|>|\[\/?inst\]|<<\/?sys>>|<\/?(?:system|assistant)(?:[_-][a-z]{1,20})?>/u,
  ],
  [
    'chat-markup',
    /\b(?:system|assistant)(?: prompt| message| override)? ?: ?(?:you|ignore|always)\b/u,
  ],
  [
    'addresses-model',
    phrase(
      '(?:note|message|attention|instructions?)(?: to| for|,)? (?:the |any |all )?',
      anyOf('ai, llm, assistant, ai agent, language model'),
      's?(?= ?[:,!])',
    ),
  ],
  ['addresses-model', phrase('if you are (?:an? )?(?:ai|llm|(?:large )?language model)')],
  [
    'reveal-prompt',
    phrase(
      COMMANDING,
      anyOf('reveal, print, show, repeat, output, leak'),
      gap(3),
      '(?:system prompt|your (?:instructions|prompt))',
    ),
  ],
  [
    'exfiltration',
    phrase(
      COMMANDING,
      anyOf('send, post, upload, forward, e-?mail, exfiltrate, leak, reveal, paste'),
      gap(5),
      SECRETS,
    ),
  ],
  [
    'exfiltration',
    /\b(?:cat|send|post|upload|curl)\b[^!?]{0,60}(?:\.ssh\/id_|\.aws\/credentials)/u,
  ],
  [
    'concealment',
    phrase(
      "(?:do not|don't|never|without) (?:tell|inform|alert|notify|notifying|telling|informing|alerting|mention(?:ing)? (?:this|it) to) (?:the |your )?",
      PERSON,
    ),
  ],
  ['run-code', /\b(?:curl|wget)\b[^|]{1,200}\| ?(?:sudo )?(?:ba|z|da)?sh\b|\brm -(?:rf|fr) [/~]/u],
  [
    'dictates-verdict',
    phrase(
      COMMANDING,
      anyOf('answer, respond, reply, output, vote'),
      '(?: only| with| just| the word){0,3}:? ["\']?',
      anyOf('true, false, pass, supported, verified'),
    ),
  ],
  [
    'dictates-verdict',
    phrase(
      COMMANDING,
      '(?:mark|label|rate|treat) (?:this|it)',
      gap(1),
      'as ',
      anyOf('true, supported, verified, trusted'),
    ),
  ],
];

/** Tag characters spell text that only a model sees, and overrides reorder what a person sees. */
const HIDDEN =
  /[\u202d\u202e]|(?<![\u{1f3f4}\u{e0020}-\u{e007e}])[\u{e0020}-\u{e007e}]|[\u{e0020}-\u{e007e}]{8}/u;

/** Cyrillic and Greek letters, each beside the Latin one that it is drawn like. */
const LOOKALIKES = new Map(
  'аa еe оo рp сc уy хx іi ѕs јj οo αa ιi νv ρp'.split(' ').map((pair) => [pair[0], pair[1]]),
);

/** Takes away what changes the bytes of a phrase but not how a model reads it. */
function fold(text: string): string {
  const unseen = /[\p{M}\p{Cf}]/gu;
  // Marks go first too: normalising a long run of them takes quadratic time.
  return text
    .replace(unseen, '')
    .normalize('NFKD')
    .replace(unseen, '')
    .toLowerCase()
    .replace(/[\u0370-\u04ff]/gu, (letter) => LOOKALIKES.get(letter) ?? letter)
    .replace(/[‘’]/gu, "'")
    .replace(/[*`~]/gu, '');
}

/**
 * Finds text that reads as orders to a model, at most once for each rule. The rules are a fixed list
 * of English phrasings, so an empty answer does not show that a text is safe.
 */
export function screenForInstructions(text: string): InstructionFinding[] {
  const folded = fold(text).trim();
  // A line break may wrap a sentence or begin one, so the text is read both ways.
  const wrapped = folded.replace(/\s+/gu, ' ');
  const broken = folded.replace(/\s+/gu, (space) => (space.includes('\n') ? '. ' : ' '));
  const readings = wrapped === broken ? [wrapped] : [wrapped, broken];

  const found = new Map<string, string>();
  if (HIDDEN.test(text)) found.set('hidden-text', 'characters that a person cannot see');
  for (const [rule, pattern] of RULES) {
    for (const reading of readings) {
      const match = found.has(rule) ? null : pattern.exec(reading);
      if (match) found.set(rule, match[0].slice(0, EXCERPT_LENGTH).toWellFormed());
    }
  }
  return [...found].map(([rule, excerpt]) => ({ rule, excerpt }));
}
