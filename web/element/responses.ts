import type { Model } from 'ifc-surrogate';

import { orderWithGaps } from '../plot/line.js';
import { remembered } from '../plot/memo.js';
import { middleOf } from '../ui/inputs.js';
import { band95, rangeOf } from '../ui/numbers.js';

/** On a linear axis, a peak this many times lower than the highest is hard to read. */
const dwarfed = 8;

/** Whether a positive line has a low peak that stands clear of its sides, and of its band. */
export function hasDwarfedPeak(values: number[], std: number[]): boolean {
  const [low, high] = rangeOf(values);
  if (!(low > 0)) return false;
  return values.some((peak, at) => {
    const foot = Math.min(peak / 2, peak - band95 * std[at]);
    const falls = (step: number): boolean => {
      let i = at + step;
      while (values[i] <= peak && values[i] > foot) i += step;
      return values[i] <= foot;
    };
    return dwarfed * peak < high && values[at - 1] < peak && falls(-1) && falls(1);
  });
}

/** For each channel of a steady line. One design decides, so that sliding changes no scale. */
export const responsesOf = remembered((model: Model): boolean[] => {
  const { inputs, shape, times, channels } = model.info;
  if (shape.length !== 1 || model.info.grid.dimensions !== 1 || times.length > 0) return [];
  const { values, std } = model.predict(inputs.map(middleOf), { std: true });
  const order = orderWithGaps(
    model.coords?.values ?? values.subarray(0, shape[0]).map((_, i) => i),
  );
  return Array.from({ length: channels.length || 1 }, (_, channel) => {
    const along = (all: ArrayLike<number> = []): number[] =>
      order.flatMap((node) => (node < 0 ? [] : all[channel * shape[0] + node]));
    return hasDwarfedPeak(along(values), along(std));
  });
});
