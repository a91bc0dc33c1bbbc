import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  Filler,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
  type ChartConfiguration,
} from 'chart.js';
import { useEffect, useRef } from 'react';
import { formatTime } from '../ui/format.js';

Chart.register(BarController, BarElement, LineController, LineElement, PointElement);
Chart.register(CategoryScale, LinearScale, Filler, Legend, Tooltip);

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
const MOST_DOTS = 40;

const exact = new Intl.NumberFormat('en-US', { maximumFractionDigits: 6 });
const valueAt = (point: object, key: string) => Number(Reflect.get(point, key));

function tickFormatFor({ points, shape }: PlotProps): Intl.DateTimeFormatOptions {
  const span = Number(points.at(-1)?.at) - Number(points[0]?.at);
  // A day's bar is a day in UTC, and west of it would be named for the day before.
  if (span > 2 * DAY_MS)
    return { month: 'short', day: 'numeric', timeZone: shape === 'bars' ? 'UTC' : undefined };
  return { timeStyle: span < 300_000 ? 'medium' : 'short' };
}

/** A canvas cannot read the style sheet's variables, so they are looked up for it. */
function configurationOf(props: PlotProps): ChartConfiguration<'bar' | 'line'> {
  const { shape, points, series, max, fractional, unit = '' } = props;
  const style = getComputedStyle(document.body);
  const colourOf = (name: string) => style.getPropertyValue(`--${name}`);
  const isBars = shape === 'bars';
  const ticks = new Intl.DateTimeFormat(undefined, tickFormatFor(props));
  Chart.defaults.color = colourOf('muted');
  Chart.defaults.font.family = style.fontFamily;

  const datasets = series.map(({ key, name, colour }) => {
    const ink = colourOf(`plot-${colour}`);
    const data = points.map((point, place) => ({
      x: isBars ? place : point.at,
      y: valueAt(point, key),
    }));
    const shared = { label: name, data, backgroundColor: ink, borderColor: ink };
    if (isBars) return { ...shared, maxBarThickness: 28, borderRadius: 2 };
    const fill = series.length === 1 && { target: 'origin', above: `${ink}20` };
    const pointRadius = points.length < MOST_DOTS ? 3 : 0;
    return { ...shared, stepped: true, borderWidth: 2, pointRadius, fill, clip: false as const };
  });
  const timeAt = (x: string | number) => (isBars ? Number(points[Number(x)]?.at) : Number(x));
  const axis = { stacked: isBars, border: { display: false } };

  return {
    type: isBars ? 'bar' : 'line',
    data: { labels: isBars ? points.map(({ at }) => at) : undefined, datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: 'index', intersect: false },
      scales: {
        x: {
          ...axis,
          type: isBars ? 'category' : 'linear',
          bounds: 'data',
          // Or a lone point would be given years on either side.
          ...(!isBars &&
            points.length === 1 && {
              min: Number(points[0]?.at) - 60_000,
              max: Number(points[0]?.at) + 60_000,
            }),
          grid: { display: false },
          ticks: {
            maxRotation: 0,
            maxTicksLimit: 5,
            includeBounds: false,
            autoSkipPadding: 24,
            callback: (x) => ticks.format(timeAt(x)),
          },
        },
        y: {
          ...axis,
          min: 0,
          max,
          grid: { color: colourOf('line'), drawTicks: false },
          ticks: { maxTicksLimit: 5, padding: 8, precision: fractional ? undefined : 0 },
        },
      },
      plugins: {
        legend: {
          display: series.length > 1,
          position: 'bottom',
          onClick: () => undefined,
          labels: { usePointStyle: true, boxHeight: 7 },
        },
        tooltip: {
          callbacks: {
            title: ([item]) => formatTime(Number(points[item?.dataIndex ?? 0]?.at)),
            label: ({ dataset, parsed }) =>
              ` ${String(dataset.label)}: ${exact.format(Number(parsed.y))}${unit}`,
          },
        },
      },
    },
  };
}

/** Inside the canvas, for those who cannot see it. */
const Readings = ({ points, series, unit = '' }: PlotProps) => (
  <ul>
    {points.map((point, place) => (
      <li key={place}>
        {formatTime(point.at)}:{' '}
        {series
          .map(({ key, name }) => `${name} ${exact.format(valueAt(point, key))}${unit}`)
          .join(', ')}
      </li>
    ))}
  </ul>
);

export function Plot(props: PlotProps) {
  const canvas = useRef<HTMLCanvasElement>(null);
  // Callers make their arrays anew, and a chart that is drawn again loses its tooltip.
  const described = JSON.stringify(props);
  useEffect(() => {
    const draw = () =>
      new Chart(
        canvas.current as HTMLCanvasElement,
        configurationOf(JSON.parse(described) as PlotProps),
      );
    let chart = draw();
    const theme = matchMedia('(prefers-color-scheme: dark)');
    const redraw = () => {
      chart.destroy();
      chart = draw();
    };
    theme.addEventListener('change', redraw);
    return () => {
      theme.removeEventListener('change', redraw);
      chart.destroy();
    };
  }, [described]);
  return (
    <canvas ref={canvas} role="group" aria-label={props.label}>
      <Readings {...props} />
    </canvas>
  );
}
