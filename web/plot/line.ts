import { bisectCenter, range } from 'd3-array';

import { drawChart, type Series } from '../ui/chart.js';
import { band95, rangeOf, type Range } from '../ui/numbers.js';
import { positionOf } from './geometry.js';
import { stdOf, titleOf, type Drawn, type Picture, type Size } from './picture.js';

/** A step between nodes this many times the steps on both sides of it is a gap in the domain. */
const gapRatio = 8;

/** Node indices from left to right, with -1 at each gap. */
export function orderWithGaps(positions: ArrayLike<number>): number[] {
  const order = range(positions.length).sort((a, b) => positions[a] - positions[b]);
  const stepBefore = (i: number): number => positions[order[i]] - positions[order[i - 1]];
  // Two steps on each side, so that one pair of close nodes does not make its neighbour a gap.
  const isGap = (i: number): boolean =>
    [-2, -1, 1, 2].every((offset) => stepBefore(i) > gapRatio * stepBefore(i + offset));
  return order.flatMap((node, i) => (isGap(i) ? [-1, node] : [node]));
}

/** A field of one axis, with its 95% band where it has one. */
export function drawLine(drawing: SVGSVGElement, size: Size, picture: Picture): Drawn {
  const { values, coords, min, max } = picture;
  const std = stdOf(picture);
  const count = values.length;
  const positions = coords ?? range(count).map((node) => positionOf(picture, node)[0]);
  const order = orderWithGaps(positions);
  const xs = order.map((node) => positions[node]);
  const log = picture.scale === 'log';
  const shifted = (deviations: number): number[] =>
    order.map((node) => {
      const [value, shift] = [values[node], deviations * (std ? std[node] : 0)];
      // On a logarithmic scale, a deviation is half the way from value / f to value f.
      return log && std
        ? value * Math.exp(deviations * Math.asinh(std[node] / value))
        : value + shift;
    });
  const [lower, upper] = [shifted(-band95), shifted(band95)];
  const series: Series[] = [{ mark: 'line', x: xs, y: shifted(0) }];
  if (std) series.unshift({ mark: 'band', x: xs, y: upper, lower });

  // Without an x it draws nothing, yet the axis makes room for it.
  if (picture.covers) series.push({ mark: 'band', x: [NaN, NaN], y: picture.covers });

  const fixed = min !== undefined || max !== undefined;
  const yRange: Range = [
    min !== undefined && (min > 0 || !log)
      ? min
      : rangeOf([...lower, ...(picture.covers ?? [])])[0],
    max ?? rangeOf([...upper, ...(picture.covers ?? [])])[1],
  ];
  const across: Range | undefined = coords ? undefined : (picture.extent?.[0] ?? [0, 1]);
  const { x, y, box } = drawChart(drawing, size, {
    x: {
      title: picture.axes?.[0],
      domain: across,
      log: picture.axisScale === 'log' && (across ?? rangeOf(positions))[0] > 0,
    },
    y: {
      title: titleOf(picture),
      domain: fixed ? yRange : undefined,
      log,
    },
    series,
    cursor: picture.marker,
  });

  const nodes = order.filter((node) => node >= 0);
  const sorted = nodes.map((node) => positions[node]);
  return {
    box,
    locate: (node) => [x(positions[node]), y(values[node])],
    axes: [0],
    step: [1 / Math.max(1, count - 1), 0],
    probe(u) {
      const node = nodes[bisectCenter(sorted, x.invert(box.left + u * box.width))];
      const [position, value] = [positions[node], values[node]];
      return {
        probe: { position: [position], value, std: std?.[node] },
        x: x(position),
        y: y(value),
      };
    },
  };
}
