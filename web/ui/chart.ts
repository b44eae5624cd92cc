import { scaleLinear, scaleLog, type ScaleContinuousNumeric } from 'd3-scale';

import { bottomAxis, linearTicks, logTicks, sideAxis, widthOf } from './axes.js';
import type { Box, Scale, Tick } from './axes.js';
import { fill, svg } from './dom.js';
import { rangeOf, widen, type Range } from './numbers.js';

export interface Series {
  name?: string;
  /** A band fills between `y` and `lower`, or down to the axis without `lower`. */
  mark: 'line' | 'dashes' | 'dots' | 'band';
  tone?: 'accent' | 'second' | 'muted';
  /** Ascending. A NaN in x or y breaks the line. */
  x: ArrayLike<number>;
  y: ArrayLike<number>;
  lower?: ArrayLike<number>;
}

export interface Axis {
  title?: string | undefined;
  log?: boolean;
  domain?: Range | undefined;
  /** The domain until there is something to draw. */
  fallback?: Range;
  /** Values to tick in place of round ones. */
  ticks?: readonly number[];
  format?: (value: number) => string;
}

export interface ChartSpec {
  x: Axis;
  y: Axis;
  series: Series[];
  /** Dotted vertical lines, at these x. */
  rules?: readonly number[];
  /** A solid vertical line, at this x. */
  cursor?: number | undefined;
  /** A shaded and labelled stretch of the x axis. */
  region?: { from: number; to: number; label: string };
}

type Continuous = ScaleContinuousNumeric<number, number>;

function domainOf(axis: Axis, columns: ArrayLike<number>[], margin: number): Range {
  if (axis.domain) return widen(axis.domain);
  const ends = columns
    .map((column) => Array.from(column, axis.log ? Math.log10 : Number).filter(Number.isFinite))
    .flatMap((column) => (column.length > 0 ? rangeOf(column) : []));
  if (ends.length === 0 && axis.fallback) return axis.fallback;
  const [low, high] = widen(rangeOf(ends));
  const [from, to] = [low - margin * (high - low), high + margin * (high - low)];
  return axis.log ? [10 ** from, 10 ** to] : [from, to];
}

function ticksOf(axis: Axis, domain: Range, count: number): Tick[] {
  const ticks =
    axis.ticks?.map((value) => ({ value, text: String(value) })) ??
    (axis.log ? logTicks : linearTicks)(domain, count);
  return ticks.map(({ value, text }) => ({ value, text: axis.format?.(value) ?? text }));
}

type Point = readonly [x: number, y: number, lower: number];

/** Unbroken stretches in pixels. A pixel column keeps only its extremes, however long the line. */
function stretches(series: Series, x: Scale, y: Scale, floor: number): Point[][] {
  const result: Point[][] = [[]];
  for (let i = 0; i < series.x.length; i++) {
    const lower = series.lower ? y(series.lower[i]) : floor;
    const point: Point = [x(series.x[i]), y(series.y[i]), lower];
    const stretch = result.at(-1) ?? [];
    const [first, second] = stretch.slice(-2);
    if (!point.every(Number.isFinite)) {
      result.push([]);
    } else if (first && second && Math.floor(point[0]) === Math.floor(first[0])) {
      const heights = [first[1], second[1], point[1]];
      const bottom = Math.max(first[2], second[2], lower);
      stretch.splice(-2, 2, [first[0], Math.max(...heights), bottom]);
      stretch.push([point[0], Math.min(...heights), bottom]);
    } else {
      stretch.push(point);
    }
  }
  return result.filter((stretch) => stretch.length > 0);
}

function drawSeries(series: Series, x: Scale, y: Scale, box: Box): SVGElement {
  const pair = (a: number, b: number): string => `${a.toFixed(1)},${b.toFixed(1)}`;
  const paths = stretches(series, x, y, box.top + box.height).map((points) => {
    const upper = points.map((point) => pair(point[0], point[1]));
    if (series.mark === 'dots') return upper.map((point) => `M${point}h0`).join('');
    if (series.mark !== 'band') return `M${upper.join('L')}h0`;
    const lower = points.map((point) => pair(point[0], point[2])).reverse();
    return `M${[...upper, ...lower].join('L')}Z`;
  });
  return svg('path', { class: `${series.mark} ${series.tone ?? 'accent'}`, d: paths.join('') });
}

/** Draws into `target`, and returns the scales from data to pixels. */
export function drawChart(
  target: SVGSVGElement,
  size: { width: number; height: number },
  spec: ChartSpec,
): { x: Continuous; y: Continuous; box: Box } {
  const xColumns = spec.series.map((series) => series.x);
  const yColumns = spec.series.flatMap((series) => [series.y, series.lower ?? []]);
  const xDomain = domainOf(spec.x, xColumns, 0);
  const yDomain = domainOf(spec.y, yColumns, 0.08);
  const height = Math.max(1, size.height - (spec.x.title ? 42 : 28));
  const yTicks = ticksOf(spec.y, yDomain, height / 40);
  const left = Math.max(widthOf(yTicks), 33) + (spec.y.title ? 26 : 10);
  const box = { left, top: 8, width: Math.max(1, size.width - left - 12), height };
  const [right, bottom] = [box.left + box.width, box.top + box.height];
  const x = (spec.x.log ? scaleLog() : scaleLinear()).domain(xDomain).range([left, right]);
  const y = (spec.y.log ? scaleLog() : scaleLinear()).domain(yDomain).range([bottom, box.top]);

  const vertical = (value: number, kind: string): SVGElement =>
    svg('line', { class: kind, x1: x(value), x2: x(value), y1: box.top, y2: bottom });
  const region = ({ from, to, label }: NonNullable<ChartSpec['region']>): SVGElement[] => [
    svg('rect', { class: 'region', x: x(from), y: box.top, width: x(to) - x(from), height }),
    svg('text', { x: (x(from) + x(to)) / 2, y: bottom - 7, 'text-anchor': 'middle' }, label),
  ];
  // A nested svg clips the series to the axes, but for room to draw a dot on one.
  const clip = { x: left - 5, y: box.top - 5, width: box.width + 10, height: height + 10 };
  fill(
    target,
    ...(spec.region ? region(spec.region) : []),
    ...yTicks.map(({ value }) =>
      svg('line', { class: 'grid', x1: left, x2: right, y1: y(value), y2: y(value) }),
    ),
    ...(spec.rules ?? []).map((value) => vertical(value, 'rule')),
    svg('line', { x1: left, x2: right, y1: bottom, y2: bottom }),
    bottomAxis(box, x, ticksOf(spec.x, xDomain, box.width / 60), spec.x.title),
    sideAxis('left', box, y, yTicks, spec.y.title),
    svg(
      'svg',
      { ...clip, viewBox: Object.values(clip).join(' ') },
      spec.cursor !== undefined && vertical(spec.cursor, 'cursor'),
      ...spec.series.map((series) => drawSeries(series, x, y, box)),
    ),
  );
  return { x, y, box };
}
