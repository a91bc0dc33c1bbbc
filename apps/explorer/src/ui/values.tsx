import { useState, type ReactNode } from 'react';
import { Link } from 'react-router';
import { useLog } from '../api/queries.js';
import { formatTime, formatUsdc, humanize, shorten } from './format.js';
import { Icon } from './icon.js';

/** Browsers keep the Clipboard API from plain HTTP, on which a private network often serves. */
async function copyText(text: string): Promise<void> {
  if (isSecureContext) return navigator.clipboard.writeText(text);
  const supply = (event: ClipboardEvent) => {
    event.clipboardData?.setData('text/plain', text);
    event.preventDefault();
  };
  document.addEventListener('copy', supply, { once: true });
  // eslint-disable-next-line @typescript-eslint/no-deprecated
  if (!document.execCommand('copy')) throw new Error('The browser refused to copy.');
}

function Copy({ text, what = shorten(text) }: { text: string; what?: string }) {
  const [outcome, setOutcome] = useState<'Copied' | 'Not copied'>();
  const copy = () =>
    copyText(text).then(
      () => setOutcome('Copied'),
      () => setOutcome('Not copied'),
    );
  return (
    <button
      type="button"
      className="copy"
      aria-label={outcome ?? `Copy ${what}`}
      title={outcome ?? 'Copy'}
      onClick={() => void copy()}
      onBlur={() => setOutcome(undefined)}
    >
      <Icon name={outcome ? (outcome === 'Copied' ? 'check' : 'cross') : 'copy'} />
    </button>
  );
}

export function Id({ value, to, full }: { value: string; to?: string; full?: boolean }) {
  const text = <code title={value}>{full ? value : shorten(value)}</code>;
  return (
    <span className={full ? 'id full' : 'id'}>
      {to ? <Link to={to}>{text}</Link> : text}
      <Copy text={value} />
    </span>
  );
}

/** The local chain shares Base Sepolia's id, so its hashes must never link to that explorer. */
export function OnChain({ value, full }: { value: string; full?: boolean }) {
  const isPublic = useLog().data?.chain.network === 'base-sepolia';
  const kind = value.length === 42 ? 'address' : 'tx';
  const to = isPublic ? `https://sepolia.basescan.org/${kind}/${value}` : undefined;
  return <Id value={value} to={to} full={full} />;
}

export const Time = ({ at }: { at: string }) => (
  <time dateTime={at} title={at}>
    {formatTime(at)}
  </time>
);

export const Usdc = ({ amount }: { amount: string | bigint }) => (
  <span className="amount">{formatUsdc(amount)}</span>
);

export type Tone = 'good' | 'bad' | 'warn' | 'info' | 'plain';

const CODES_BY_TONE: [Tone, string[]][] = [
  ['good', ['supported', 'settled', 'minted', 'listed', 'active', 'succeeded', 'used']],
  ['bad', ['contradicted', 'failed', 'revoked', 'disputed', 'overturned', 'reverted', 'refuted']],
  ['warn', ['not_checked', 'refunded', 'paused']],
  ['info', ['pending', 'escrowed', 'running', 'vouched', 'tracked']],
];

export const toneOf = (code: string): Tone =>
  CODES_BY_TONE.find(([, codes]) => codes.includes(code.toLowerCase()))?.[0] ?? 'plain';

export const Badge = ({ tone, children }: { tone: Tone; children: ReactNode }) => (
  <span className={`badge ${tone}`}>{children}</span>
);

export const Status = ({ of }: { of: string }) => <Badge tone={toneOf(of)}>{humanize(of)}</Badge>;

/** A text longer than this would freeze the page while it is laid out. */
const SHOWN_CHARACTERS = 100_000;

export function Code({ children: text, label }: { children: string; label: string }) {
  const isCut = text.length > SHOWN_CHARACTERS;
  return (
    <div className="code">
      <pre tabIndex={0} role="group" aria-label={label}>
        {isCut ? `${text.slice(0, SHOWN_CHARACTERS)}\n… Copy it to get the rest.` : text}
      </pre>
      <Copy text={text} what={label.toLowerCase()} />
    </div>
  );
}

export const Json = ({ value, label }: { value: unknown; label: string }) => (
  <Code label={label}>{JSON.stringify(value, null, 2)}</Code>
);

export const Meter = ({ value, max, label }: { value: number; max: number; label: string }) => (
  <progress value={value} max={max} aria-label={label} />
);
