import { lazy, Suspense } from 'react';
import { Empty, Loading } from '../ui/states.js';
import type { PlotProps } from './plot.js';

// The chart library is half of all the script, so no page waits for it.
const Plot = lazy(() => import('./plot.js'));

export const Chart = ({ empty, ...plot }: PlotProps & { empty: string | false }) => (
  <div className="chart">
    {empty ? (
      <Empty>{empty}</Empty>
    ) : (
      <Suspense fallback={<Loading />}>
        <Plot {...plot} />
      </Suspense>
    )}
  </div>
);
