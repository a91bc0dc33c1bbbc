export interface Redaction {
  text: string;
  /** What was taken out, each kind once. Empty exactly when the text is unchanged. */
  kinds: string[];
}

interface Shape {
  kind: string;
  /** Each repeat is bounded, or can start only where its run starts, so a scan is linear. */
  pattern: RegExp;
  confirm?: (match: string) => boolean;
}

function passesLuhn(number: string): boolean {
  const digits = Array.from(number.replace(/\D/g, ''), Number).reverse();
  const weighted = digits.map((digit, at) =>
    at % 2 === 0 ? digit : ((digit * 2) % 10) + +(digit > 4),
  );
  return weighted.reduce((sum, digit) => sum + digit, 0) % 10 === 0;
}

function passesIbanCheck(spaced: string): boolean {
  const iban = spaced.replaceAll(' ', '');
  const digits = (iban.slice(4) + iban.slice(0, 4)).replace(/[A-Z]/g, (letter) =>
    String(parseInt(letter, 36)),
  );
  return BigInt(digits) % 97n === 1n;
}

const VENDOR_KEYS = [
  '(?:sk|rk|pk)[-_](?=[\\w-]{0,60}\\d)[\\w-]{16,}',
  '(?:gh[pousr]|github_pat|gsk|hf|npm|whsec|sb_secret|cf)_[\\w+/=-]{20,}',
  '(?:glpat|xai|csk|xox[abeprs])-[\\w-]{16,}',
  '(?:AKIA|ASIA)[A-Z0-9]{16}\\b',
  'AIza[\\w-]{30,}',
];

const SECRET_NAME =
  '(?:password|passwd|passphrase|_pass|_pwd|secret|token|(?:api|access|private|admin|secret)[_ -]?key)';

const SHAPES: Shape[] = [
  {
    kind: 'private-key',
    // A block that was cut short is taken to the end of the text.
    pattern:
      /-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----[^]*?(?:-----END [A-Z ]{1,50}-----|$)/g,
  },
  { kind: 'url-credentials', pattern: /(?<=:\/\/)[^\s/:@[]{0,200}:[^\s/]{1,200}(?=@)/g },
  { kind: 'jwt', pattern: /(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g },
  { kind: 'api-key', pattern: new RegExp(`(?<![\\w-])(?:${VENDOR_KEYS.join('|')})`, 'g') },
  { kind: 'api-key', pattern: /(?<=\bbearer )(?=[\w.~+/-]{0,60}\d)[\w.~+/-]{16,}=*/gi },
  { kind: 'api-key', pattern: /(?<=\bauthorization: (?:basic|token) )[\w+/]{8,}=*/gi },
  {
    kind: 'private-key',
    // A wallet's key looks like any 32-byte hash, so only one that is called a hash is kept.
    pattern:
      /\b(?=0x)(?<!\b(?:tx|transaction|hash|digest|sha-?256|block|root)\b[^\n]{0,12})0x[0-9a-f]{64}\b/gi,
  },
  {
    kind: 'seed-phrase',
    pattern:
      /\b(?:seed phrase|recovery phrase|mnemonic)(?: is:?| ?[:=])\s{1,4}["']?(?:[a-z]{3,8}\s){11,23}[a-z]{3,8}\b/gi,
  },
  {
    kind: 'password',
    pattern: new RegExp(
      `(?<=${SECRET_NAME}["']? {0,3}[:=] {0,3})(?!["']?\\[redacted )(?:"[^"\\n]{4,200}"|'[^'\\n]{4,200}'|[^\\s"']{6,})`,
      'gi',
    ),
  },
  {
    kind: 'password',
    // An option of a command, such as `--api-key abc123`. A plain word after it is taken for prose.
    pattern: new RegExp(
      `(?<=(?<!\\S)--?(?:[a-z-]{0,30}${SECRET_NAME}|pass) {1,3})(?![-<$]|[a-z]+[.,]?(?!\\S)|["']?\\[redacted )(?:"[^"\\n]{4,200}"|[^\\s"]{6,})`,
      'gi',
    ),
  },
  { kind: 'password', pattern: /(?<=\bpassword is )(?=\S{0,40}\d)\S{6,}/gi },
  {
    kind: 'email',
    pattern: /(?<![\p{L}\d._%+-])[\p{L}\d._%+-]+@(?:[\p{L}\d-]{1,63}\.){1,8}\p{L}{2,24}/gu,
  },
  {
    kind: 'iban',
    pattern: /\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b/g,
    confirm: passesIbanCheck,
  },
  {
    kind: 'card-number',
    pattern:
      /(?<!\w|\d[.,])(?:(?:4\d|5[1-5]|2[2-7]|6[05])\d\d(?:[ -]?\d{4}){3}|3[47]\d\d[ -]?\d{6}[ -]?\d{5})(?!\w|[.,]\d)/g,
    confirm: passesLuhn,
  },
  { kind: 'national-id', pattern: /(?<![\w-])\d{3}-\d\d-\d{4}(?![\w-])/g },
  { kind: 'phone', pattern: /(?<![\w)+]|\d )\+[1-9](?:[ .()-]{0,2}\d){8,14}(?!\d)/g },
  {
    kind: 'phone',
    pattern: /(?<![\w.-])(?:\(\d{3}\) ?\d{3}[-. ]|\d{3}-\d{3}-|\d{3}\.\d{3}\.)\d{4}(?![\w-])/g,
  },
];

/**
 * Replaces secrets and personal data of known shapes with `[redacted KIND]`. It does not know names,
 * street addresses, or a secret that looks like any other word.
 */
export function redact(original: string): Redaction {
  const kinds = new Set<string>();
  let text = original;
  for (const { kind, pattern, confirm } of SHAPES) {
    text = text.replace(pattern, (match) => {
      if (confirm && !confirm(match)) return match;
      kinds.add(kind);
      return `[redacted ${kind}]`;
    });
  }
  return { text, kinds: [...kinds] };
}
