const USDC_DECIMALS = 6;

export const formatCount = (count: number | bigint) => count.toLocaleString('en-US');

/** Exact: amounts pass 2^53, and a millionth is never rounded away. */
export function formatUnits(atomic: string | bigint, decimals: number): string {
  const digits = String(atomic).padStart(decimals + 1, '0');
  const fraction = digits.slice(-decimals).replace(/0+$/, '').padEnd(2, '0');
  return `${formatCount(BigInt(digits.slice(0, -decimals)))}.${fraction}`;
}

export const formatUsdc = (atomic: string | bigint) => `${formatUnits(atomic, USDC_DECIMALS)} USDC`;

/** A comma is refused, since "1,250" is two different sums in two countries. */
export function parseUsdc(typed: string): string {
  const [, whole, fraction = ''] = /^(\d*)(?:\.(\d{0,6}))?(?:\s*USDC)?$/i.exec(typed.trim()) ?? [];
  if (whole === undefined || whole + fraction === '')
    throw new Error('Write the amount like 1250.50: no commas, and at most 6 decimal places.');
  return String(BigInt(whole + fraction.padEnd(USDC_DECIMALS, '0')));
}

export const plural = (count: number, noun: string) =>
  `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

const UNITS = [
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
] as const;

/** In the largest unit that divides it, since a term of sale must not be rounded. */
export function formatDuration(seconds: number): string {
  const [unit, length] = UNITS.find(([, each]) => seconds % each === 0) ?? ['second', 1];
  return plural(seconds / length, unit);
}

const SPELLINGS: Record<string, string> = {
  'ci-run': 'CI run',
  'json-schema': 'JSON schema',
  sha256: 'SHA-256',
  txHash: 'Transaction',
  fundingTxHash: 'Funding transaction',
  minRepid: 'Lowest RepID',
  repid: 'RepID',
  true: 'Yes',
  false: 'No',
};

/** Turns a code, such as NOT_CHECKED or deliverBy, into words. */
export function humanize(code: string): string {
  if (Object.hasOwn(SPELLINGS, code)) return String(SPELLINGS[code]);
  const words = code.replace(/(?<=[a-z])[A-Z]/g, ' $&').replace(/[._-]/g, ' ');
  return words.charAt(0).toUpperCase() + words.slice(1).toLowerCase();
}

/** The same for the middle of a sentence. */
export const inWords = (code: string) =>
  humanize(code).replace(/^[A-Z][a-z]/, (start) => start.toLowerCase());

export const shorten = (id: string) => (id.length > 16 ? `${id.slice(0, 8)}…${id.slice(-6)}` : id);

const dateTime = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

export function formatTime(at: string | number): string {
  const date = new Date(at);
  return Number.isNaN(date.getTime()) ? String(at) : dateTime.format(date);
}
