import type { ReactNode } from 'react';
import { Icon, type IconName } from './icon.js';
import type { Tone } from './values.js';

const ICONS: Record<Tone, IconName> = {
  good: 'check',
  bad: 'cross',
  warn: 'dash',
  info: 'clock',
  plain: 'dash',
};

export const Dot = ({ tone }: { tone: Tone }) => (
  <span className={`dot ${tone}`}>
    <Icon name={ICONS[tone]} />
  </span>
);

/** One item of an `<ol className="steps">`. Its text must say what its colour does. */
export const StepItem = ({ tone, children }: { tone: Tone; children: ReactNode }) => (
  <li>
    <Dot tone={tone} />
    <div className="stack">{children}</div>
  </li>
);
