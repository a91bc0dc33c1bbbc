import { Area, Bar, CartesianGrid, ComposedChart, Legend, Tooltip, XAxis, YAxis } from 'recharts';
import { formatTime } from '../ui/format.js';

export interface Series {
  key: string;
  name: string;
  colour: 'good' | 'bad' | 'warn' | 'accent';
}

export interface PlotProps {
  label: string;
  /** Bars are stacked, one to a point. Steps are spaced by time, and hold a value until the next. */
  shape: 'bars' | 'steps';
  /** Each has its time as `at`, in milliseconds, and a number under each series' key. */
  points: { at: number }[];
  series: Series[];
  max?: number;
  fractional?: boolean;
  unit?: string;
}

const DAY_MS = 86_400_000;

function tickFormatFor({ points, shape }: PlotProps): Intl.DateTimeFormatOptions {
  const span = Number(points.at(-1)?.at) - Number(points[0]?.at);
  // A day's bar is a day in UTC, and west of it would be named for the day before.
  if (span > 2 * DAY_MS)
    return { month: 'short', day: 'numeric', timeZone: shape === 'bars' ? 'UTC' : undefined };
  return { timeStyle: span < 300_000 ? 'medium' : 'short' };
}

const compact = new Intl.NumberFormat('en-US', {
  notation: 'compact',
  maximumSignificantDigits: 3,
});
const exact = new Intl.NumberFormat('en-US', { maximumFractionDigits: 6 });

const AXIS = { tickLine: false, axisLine: false, tick: { fill: 'var(--muted)' } };
const TOOLTIP = { background: 'var(--card)', border: '1px solid var(--edge)', borderRadius: 8 };
const INK = { color: 'var(--ink)' };

export default function Plot(props: PlotProps) {
  const { label, shape, points, series, max, fractional = false, unit = '' } = props;
  const ticks = new Intl.DateTimeFormat(undefined, tickFormatFor(props));
  return (
    <ComposedChart responsive width="100%" height="100%" data={points} aria-label={label}>
      <CartesianGrid vertical={false} stroke="var(--line)" />
      <XAxis
        {...AXIS}
        dataKey="at"
        minTickGap={40}
        tickFormatter={(at: number) => ticks.format(at)}
        {...(shape === 'steps' && { type: 'number', domain: ['dataMin', 'dataMax'] })}
      />
      <YAxis
        {...AXIS}
        width={44}
        allowDecimals={fractional}
        domain={[0, max ?? 'auto']}
        tickFormatter={(value: number) => compact.format(value)}
      />
      <Tooltip
        isAnimationActive={false}
        cursor={{ stroke: 'var(--edge)' }}
        contentStyle={TOOLTIP}
        itemStyle={INK}
        labelFormatter={(at) => formatTime(Number(at))}
        formatter={(value) => exact.format(Number(value)) + unit}
      />
      {series.length > 1 && (
        <Legend iconType="circle" iconSize={8} itemSorter={null} labelStyle={INK} />
      )}
      {series.map(({ key, name, colour }) => {
        const fill = `var(--plot-${colour})`;
        const shared = { dataKey: key, name, fill, isAnimationActive: false };
        return shape === 'bars' ? (
          <Bar key={key} {...shared} stackId="all" maxBarSize={28} />
        ) : (
          <Area
            key={key}
            {...shared}
            type="stepAfter"
            stroke={fill}
            strokeWidth={2}
            fillOpacity={series.length > 1 ? 0 : 0.12}
            dot={points.length < 40 && { r: 3, fill, fillOpacity: 1 }}
          />
        );
      })}
    </ComposedChart>
  );
}
