import { range } from 'd3-array';
import { scaleLinear } from 'd3-scale';

import { svg } from './dom.js';
import { digitsToResolve, formatNumber, type Range } from './numbers.js';

export interface Box {
  left: number;
  top: number;
  width: number;
  height: number;
}

export interface Tick {
  value: number;
  text: string;
}

export type Scale = (value: number) => number;

/** The width of a digit at the axes' font size. Measuring text would force a layout per frame. */
const digitWidth = 7;

export function widthOf(ticks: Tick[]): number {
  return digitWidth * Math.max(0, ...ticks.map((tick) => tick.text.length));
}

export function linearTicks(domain: Range, count: number): Tick[] {
  const values = scaleLinear().domain(domain).ticks(Math.max(2, count));
  const step = Math.abs(values.length > 1 ? values[1] - values[0] : domain[1] - domain[0]);
  const largest = Math.max(...values.map(Math.abs));
  const magnitude = largest < 0.01 ? step : largest;
  return values.map((value) => ({
    value,
    text: formatNumber(value, digitsToResolve(value, step), magnitude),
  }));
}

/** Powers of ten, with 2 and 5 between them where there is room. */
export function logTicks([low, high]: Range, count: number): Tick[] {
  const decades = Math.log10(high / low);
  if (decades < 0.7) return linearTicks([low, high], count);
  const multiples = decades * 3 <= count + 2 || decades < 1.5 ? [1, 2, 5] : [1];
  return range(Math.floor(Math.log10(low)), Math.log10(high) + 1, Math.ceil(decades / (count + 1)))
    .flatMap((power) => multiples.map((multiple) => multiple * 10 ** power))
    .filter((value) => value >= low * 0.999 && value <= high * 1.001)
    .map((value) => ({ value, text: formatNumber(value) }));
}

/** Keeps, from the left, the ticks whose labels do not run into each other. */
export function thin(ticks: Tick[], scale: Scale): Tick[] {
  let edge = -Infinity;
  return [...ticks]
    .sort((a, b) => scale(a.value) - scale(b.value))
    .filter((tick) => {
      const half = widthOf([tick]) / 2 + 3;
      if (scale(tick.value) - half < edge) return false;
      edge = scale(tick.value) + half;
      return true;
    });
}

export function bottomAxis(box: Box, scale: Scale, ticks: Tick[], title?: string): SVGGElement {
  const y = box.top + box.height;
  const centre = box.left + box.width / 2;
  return svg(
    'g',
    { class: 'axis', 'text-anchor': 'middle' },
    ...thin(ticks, scale).flatMap(({ value, text }) => [
      svg('line', { x1: scale(value), x2: scale(value), y1: y, y2: y + 4 }),
      svg('text', { x: scale(value), y: y + 16 }, text),
    ]),
    !!title && svg('text', { class: 'title', x: centre, y: y + 31 }, title),
  );
}

export function sideAxis(
  side: 'left' | 'right',
  box: Box,
  scale: Scale,
  ticks: Tick[],
  title?: string,
): SVGGElement {
  const [x, outward] = side === 'left' ? [box.left, -1] : [box.left + box.width, 1];
  const titleAt = [
    x + outward * (widthOf(ticks) + (side === 'left' ? 13 : 21)),
    box.top + box.height / 2,
  ];
  const transform = `translate(${titleAt.join()}) rotate(-90)`;
  return svg(
    'g',
    { class: 'axis', 'text-anchor': side === 'left' ? 'end' : 'start' },
    ...ticks.flatMap(({ value, text }) => [
      svg('line', { x1: x, x2: x + outward * 4, y1: scale(value), y2: scale(value) }),
      svg('text', { x: x + outward * 7, y: scale(value) + 4 }, text),
    ]),
    !!title && svg('text', { class: 'title', 'text-anchor': 'middle', transform }, title),
  );
}
