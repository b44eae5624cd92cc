import { format } from 'd3-format';

export type Range = readonly [number, number];

/** Half the width of a 95% band, in standard deviations. */
export const band95 = 1.96;

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

/** The places of the least and the greatest finite value, or -1 when there are none. */
export function extremesOf(given: ArrayLike<number>): [lowest: number, highest: number] {
  // The loop is twice as fast if it only ever sees one kind of array.
  const values = given instanceof Float64Array ? given : new Float64Array(given);
  let [low, high, lowest, highest] = [Infinity, -Infinity, -1, -1];
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (value >= low && value <= high) continue;
    if (value < low && value > -Infinity) {
      low = value;
      lowest = i;
    }
    if (value > high && value < Infinity) {
      high = value;
      highest = i;
    }
  }
  return [lowest, highest];
}

/** The least and greatest finite values, or [0, 0] when there are none. */
export function rangeOf(values: ArrayLike<number>, [lowest, highest] = extremesOf(values)): Range {
  return lowest < 0 ? [0, 0] : [values[lowest], values[highest]];
}

/** Gives an empty range some width, so that a constant can be drawn. */
export function widen([low, high]: Range): Range {
  if (low !== high) return [low, high];
  const margin = Math.abs(low) / 100 || 1;
  return [low - margin, high + margin];
}

const decade = (value: number): number => Math.floor(Math.log10(Math.abs(value)) + 1e-9);

/** Numbers that share a `magnitude` share a notation. */
export function formatNumber(value: number | null, digits = 3, magnitude = value ?? 0): string {
  if (value === null || Number.isNaN(value)) return '–';
  if (!Number.isFinite(value)) return value > 0 ? '∞' : '−∞';
  if (value === 0) return '0';
  if (decade(magnitude) < -3 || decade(magnitude) > 5) {
    return format(`.${digits - 1}~e`)(value).replace('+', '');
  }
  return format(`.${Math.max(digits, decade(value) + 1)}~r`)(value);
}

/** The significant digits that tell apart values `step` apart, as in 101325.02 and 101325.04. */
export function digitsToResolve(value: number, step: number): number {
  return value === 0 || !(step > 0) ? 3 : clamp(decade(value) - decade(step) + 1, 1, 15);
}

/** Formats one value of a quantity that varies over a range, and is known to about `precision`. */
export function formatWithin(value: number, [low, high]: Range, precision = Infinity): string {
  const span = Math.abs(high - low);
  const step = clamp(precision, span / 1e5, span / 100);
  return formatNumber(value, Math.max(3, digitsToResolve(value, step)));
}

/** Follows a value. */
export function bandText(std: number | undefined): string {
  return std === undefined ? '' : ` ± ${formatNumber(band95 * std, 2)} (95%)`;
}

export function formatPercent(fraction: number | null): string {
  return fraction !== null && Number.isFinite(fraction)
    ? `${formatNumber(100 * fraction, fraction < 0.1 ? 2 : 3, Math.min(1e4 * fraction, 1))}%`
    : '–';
}

export function formatDuration(milliseconds: number): string {
  if (milliseconds < 0.995) return `${formatNumber(milliseconds * 1000, 2)} µs`;
  if (milliseconds < 999.5) return `${formatNumber(milliseconds, 2)} ms`;
  return `${formatNumber(milliseconds / 1000, 2)} s`;
}

export function formatCount(count: number, noun: string): string {
  return `${format(',')(count)} ${noun}${count === 1 ? '' : 's'}`;
}
