import { useQuery } from '@tanstack/react-query';
import { Empty, Loaded } from '../ui/states.js';
import type { PlotProps } from './plot.js';

/** Only pages with a chart load its library. Suspense would hold the chart back for 300 ms. */
function LazyPlot(props: PlotProps) {
  const queryFn = async () => (await import('./plot.js')).Plot;
  const query = useQuery({ queryKey: ['plot'], queryFn, staleTime: 'static' });
  return <Loaded query={query}>{(Plot) => <Plot {...props} />}</Loaded>;
}

export const Chart = ({ empty, ...plot }: PlotProps & { empty: string | false }) => (
  <div className="chart">{empty ? <Empty>{empty}</Empty> : <LazyPlot {...plot} />}</div>
);
