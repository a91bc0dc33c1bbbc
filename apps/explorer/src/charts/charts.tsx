import { lazy, Suspense } from 'react';
import { Empty, Loading } from '../ui/states.js';
import type { PlotProps } from './plot.js';

// No page waits for the chart library.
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
