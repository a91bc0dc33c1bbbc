import { useEffect, useState } from 'react';
import type { CheckProgress } from '#schemas';
import { urlOf } from '../api/http.js';
import { humanize } from '../ui/format.js';
import { Card } from '../ui/layout.js';
import { StepItem } from '../ui/steps.js';
import { Time, type Tone } from '../ui/values.js';

const ENDINGS: Record<CheckProgress['status'], [Tone, string]> = {
  done: ['good', 'Done'],
  empty: ['plain', 'Found nothing'],
  failed: ['bad', 'Failed'],
};

/** The steps of a running check, as they end. */
export function Progress({ id, onEnd }: { id: string; onEnd: () => unknown }) {
  const [steps, setSteps] = useState<CheckProgress[]>([]);
  useEffect(() => {
    const events = new EventSource(urlOf(`/v1/checks/${id}/events`));
    events.addEventListener('step', ({ data }: MessageEvent<string>) => {
      const ended = JSON.parse(data) as CheckProgress;
      // A stream that reconnects starts again from the first.
      setSteps((seen) => (seen.some(({ step }) => step === ended.step) ? seen : [...seen, ended]));
    });
    events.addEventListener('verdict', () => {
      events.close();
      onEnd();
    });
    return () => events.close();
  }, [id, onEnd]);
  return (
    <Card title="Evidence lanes" hint="You can leave this page. The check goes on.">
      <ol className="steps" aria-live="polite">
        {steps.map(({ step, status, at }) => (
          <StepItem key={step} tone={ENDINGS[status][0]}>
            <h3>{humanize(step)}</h3>
            <p className="hint">
              {ENDINGS[status][1]} · <Time at={at} />
            </p>
          </StepItem>
        ))}
        <StepItem tone="info">
          <p>Waiting for evidence…</p>
        </StepItem>
      </ol>
    </Card>
  );
}
